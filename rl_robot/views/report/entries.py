"""From a folder of any kind to what the page says of it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.config import INPUT_FILES, RUN_CONFIG
from rl_robot.errors import UserError
from rl_robot.experiments.records.bandits import CURVES, is_bandit_log, read_curves, read_pulls
from rl_robot.experiments.records.lines import read_json
from rl_robot.experiments.records.markov import markov_test
from rl_robot.experiments.records.record import FINISHED, UNDER_WAY, Record
from rl_robot.experiments.records.steps import Log
from rl_robot.experiments.records.stops import find_truncated_lines, read_stops
from rl_robot.experiments.records.studies import read_figures
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.run_folder import EPISODES, RESULT
from rl_robot.experiments.scores import COST_PARTS, has_penalty
from rl_robot.experiments.studies.findings import FIGURES
from rl_robot.settings import FIELDS
from rl_robot.views.bandit_results import curve_figures
from rl_robot.views.numbers import counted
from rl_robot.views.report import findings
from rl_robot.views.report.charts import Chart, thinned
from rl_robot.views.report.curves import progress
from rl_robot.views.report.parts import Entry, Finding, Listing
from rl_robot.views.report.scene import Scene
from rl_robot.views.summaries import route_verdict
from rl_robot.worlds.world import World

_ARMS_DRAWN = 10
_COMPARED = [key for key in FIELDS if key not in (*INPUT_FILES, "start", "goal")]
_SAID_ELSEWHERE = {"out", "scored", "finished", "reward", "robot_seconds", "settings"}


def is_run(path: Path) -> bool:
    return _kind_of(path) is not None


def read_entry(path: Path, name: str, earlier: Entry | None = None) -> Entry:
    if (read := _kind_of(path)) is None:
        inner = sorted(map(str, filter(is_run, path.iterdir()))) if path.is_dir() else []
        hint = f"; did you mean {inner[-1]}?" if inner else ""
        what = "is not a run folder" if path.exists() else "does not exist"
        raise UserError(f"{path} {what}{hint}")
    entry: Entry
    if read is _learning_run and earlier:
        entry = _learning_run(path, name, earlier.log)
    else:
        entry = read(path, name)
    entry.charts += map(Chart, read_figures(path))
    if line_numbers := find_truncated_lines(path):
        entry.notes.append(findings.describe_truncated_stops(line_numbers))
        entry.summary["truncated_stop_lines"] = line_numbers
    return entry


def _kind_of(path: Path) -> Any:
    if (path / RUN_CONFIG).is_file() and (path / EPISODES).is_file():
        return _learning_run
    if (path / FIGURES).is_file():
        return _study
    if (path / CURVES).is_file() and (path / RESULT).is_file():
        return _bandit_comparison
    return _bandit_node if is_bandit_log(path) else None


def _learning_run(path: Path, name: str, earlier_log: Log | None = None) -> Entry:
    record = Record.read(path, earlier_log)
    settings, result = record.settings, record.result
    stops = read_stops(path, record.log)
    test = markov_test(record.log.learned) if record.log else None
    scene = Scene.of(record, stops)
    facts = {
        "status": record.status,
        "world": "an open area" if settings.area else Path(settings.world).name,
        "agent": settings.agent if settings.learn else "fixed policy",
        "seed": settings.seed,
        "episodes": record.episodes,
        "steps": record.steps,
        **({"robot_minutes": record.robot_seconds / 60} if record.robot_seconds else {}),
    }
    facts |= {key: value for key, value in _scalars(result).items() if key not in facts}
    if all(facts.get(f"{p}_cost") == facts.get(f"{p}_steps") for p in ("greedy", "optimal")):
        facts = {key: facts[key] for key in facts if key not in ("greedy_cost", "optimal_cost")}
    if not has_penalty(facts):
        facts = {key: facts[key] for key in facts if key not in COST_PARTS}
    if "seconds" in facts:
        facts["computing_seconds"] = facts.pop("seconds")
    entry = Entry(name, path, facts, record.status == FINISHED, scene=scene)
    entry.notes += _notes(record)
    entry.settings = {key: getattr(settings, key) for key in _COMPARED}
    entry.progress, entry.log = progress(record), record.log
    if scene and isinstance(record.world, World) and record.world.is_grid:
        entry.findings.append(findings.differences_finding(scene))
    if record.q is not None and not (
        scene and scene.best is not None and scene.sheet.ways is not None
    ):
        entry.findings.append(findings.q_finding(record))
    if record.log:
        facts |= {"safety_stops": len(stops), "markov_test": findings.markov_verdict(test)}
        entry.findings.append(findings.stops_finding(stops, scene))
        entry.summary["too_coarse"] = test and test.too_coarse
    entry.findings += [findings.markov_finding(record, test, scene), *_tables(result)]
    if scene and scene.differences is not None:
        entry.summary["differences"] = [one.kind for one in scene.differences]
    return entry


def _notes(record: Record) -> Iterator[str]:
    result = record.result
    if result.get("scored") and result.keys() & {"greedy_cost", "greedy_value"}:
        yield route_verdict(result)
    if result and (step_count := record.saved("length")):
        yield (
            f"Episode {record.episodes + 1:,} was incomplete after {counted(step_count, 'step')}, "
            "so the curves leave it out."
        )
    if record.world is None:
        yield f"No plan and no optimum can be shown: {record.why_no_world}."
    elif record.status == UNDER_WAY:
        yield (
            f"What it has learned is shown as of its last checkpoint, at step "
            f"{record.saved('steps'):,} of {record.steps:,}."
        )
    if record.world and record.log and record.settings.base == "hardware":
        yield "The optimum is the map's: the real floor may allow less."


def _study(path: Path, name: str) -> Entry:
    result = read_json(path / RESULT, dict)
    is_over = bool(result.get("finished", bool(result)))
    facts = {"status": FINISHED if is_over else UNDER_WAY, **_scalars(result)}
    return Entry(name, path, facts, is_over, findings=list(_tables(result)))


def _bandit_comparison(path: Path, name: str) -> Entry:
    entry = _study(path, name)
    curves, runs = read_curves(path, read_json(path / RESULT, dict))
    entry.charts += map(Chart, curve_figures(curves, runs))
    return entry


def _bandit_node(path: Path, name: str) -> Entry:
    agent, names, arms, rewards, waiting = read_pulls(path)
    is_over = read_json(path / RESULT, dict).get("rewards") == len(rewards)
    status = "ended" if is_over else UNDER_WAY
    facts = {"status": status, "agent": agent, "rewards": len(rewards), "open_pulls": waiting}
    counts, earned = (np.bincount(arms, part, len(names)) for part in (None, rewards))
    order = [arm for arm in np.argsort(-counts, kind="stable").tolist() if counts[arm]]
    rows = [(names[arm], int(counts[arm]), float(earned[arm] / counts[arm])) for arm in order]
    listing = Listing.of(("Arm", "Rewards", "Mean reward"), rows)
    entry = Entry(name, path, facts, is_over, findings=[Finding("Arms", listings=[listing])])
    if order:
        pulls, drawn = (
            np.arange(1, len(arms) + 1),
            {names[a]: arms == a for a in order[:_ARMS_DRAWN]},
        )
        paid = {name: (pulls[its], rewards[its]) for name, its in drawn.items()}
        shares = {
            name: (thinned(pulls), thinned(its.cumsum() / pulls)) for name, its in drawn.items()
        }
        mean = {agent: (pulls, rewards.cumsum() / pulls)}
        entry.charts += [
            Chart(Figure("rewards", "What each arm paid", "Pull", "Reward", paid), as_dots=True),
            Chart(Figure("shares", "Which arms it chose", "Pull", "Share so far", shares)),
            Chart(Figure("earned", "What it earned", "Pull", "Mean reward so far", mean)),
        ]
    if stops := read_stops(path):
        entry.facts["safety_stops"] = len(stops)
        entry.findings.append(findings.stops_finding(stops, None))
    return entry


def _scalars(result: Mapping[str, Any]) -> dict[str, Any]:
    shown = {key: value for key, value in result.items() if key not in _SAID_ELSEWHERE}
    return {key: value for key, value in shown.items() if not isinstance(value, list | dict)}


def _tables(result: Mapping[str, Any]) -> Iterator[Finding]:
    """The rest of a result, such as a study's rows or an agent's weights by name."""
    for key, value in result.items():
        if key in _SAID_ELSEWHERE or not (value and isinstance(value, list | dict)):
            continue
        if isinstance(value, dict) and all(isinstance(row, dict) for row in value.values()):
            value = [{"": name, **row} for name, row in value.items()]
        if isinstance(value, dict):
            listing = Listing.of(("Name", "Value"), list(value.items()))
        elif all(isinstance(row, dict) for row in value):
            columns = list(dict.fromkeys(column for row in value for column in row))
            rows = [[row.get(column) for column in columns] for row in value]
            listing = Listing.of(map(heading, columns), rows)
        else:
            listing = Listing.of((), [[row] for row in value])
        yield Finding(heading(key), listings=[listing])


def heading(key: str) -> str:
    return (key[:1].upper() + key[1:]).replace("_", " ").replace("Robot min", "Robot-min")
