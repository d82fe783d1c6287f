"""A comparison's results, as tidy tables and a figure."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.scores import COST_PARTS, has_penalty
from rl_robot.experiments.studies.curves import MEASURES
from rl_robot.experiments.studies.statistics import Interval, mean_interval
from rl_robot.experiments.studies.variants import Variant, label_of
from rl_robot.experiments.training import Trained
from rl_robot.settings import as_text

Row = dict[str, Any]

_BUDGETS = {"steps": "steps_budget", "episodes": "episodes_budget"}  # Figures have those names.


class Comparison(NamedTuple):
    """Each row begins with the agent and the varied settings."""

    runs: list[Row]  # Then the seed, and each figure.
    summary: list[Row]  # Then figure, runs, missing, mean, low and high.
    curves: list[Row]  # Then measure, episode or step, runs, missing, mean, low and high.
    figure: Figure


def summed_up(
    variants: list[Variant], seeds: range, results: list[list[Row]], axis: str
) -> Comparison:
    """`results` are by variant, then by seed. `axis` is what the curves run along."""
    found = {name for group in results for result in group for name in result["figures"]}
    if not any(has_penalty(result["figures"]) for group in results for result in group):
        found -= {*COST_PARTS}
    names = [name for name in (*Trained._fields, "episode_reward") if name in found]
    runs, summary, curves, lines = [], [], [], {}
    for variant, group in zip(variants, results, strict=True):
        key = {
            _BUDGETS.get(name, name): as_text(value) if isinstance(value, tuple) else value
            for name, value in variant.choice.items()
        }
        figures = [{name: _number(each["figures"].get(name)) for name in names} for each in group]
        runs += [{**key, "seed": seed, **row} for seed, row in zip(seeds, figures, strict=True)]
        for name in names:
            known = [row[name] for row in figures if row[name] is not None]
            counts = {"runs": len(group), "missing": len(group) - len(known)}
            summary.append({**key, "figure": name, **counts, **_ends(mean_interval(known))})
        if drawn := [each["curve"] for each in group if each["curve"]]:
            line = {name: mean_interval([c[name] for c in drawn]) for name in ("x", *MEASURES)}
            counts = {"runs": len(group), "missing": len(group) - len(drawn)}
            curves += [key | row for row in _curve_rows(line, axis, counts)]
            note = f" ({len(drawn)} of {len(group)} runs)" if counts["missing"] else ""
            lines[label_of(variant.choice) + note] = line
    return Comparison(runs, summary, curves, _figure(lines, axis, len(seeds)))


def _number(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return value if value is not None and math.isfinite(value) else None


def _ends(interval: Sequence[Any]) -> Row:
    return {name: _number(float(x)) for name, x in zip(Interval._fields, interval, strict=True)}


def _curve_rows(line: dict[str, Interval], axis: str, counts: Row) -> Iterator[Row]:
    for measure in MEASURES:
        for x, *interval in zip(line["x"].mean, *line[measure], strict=True):
            yield {"measure": measure, axis: round(x), **counts, **_ends(interval)}


def _figure(lines: dict[str, dict[str, Interval]], axis: str, seeds: int) -> Figure:
    """Where each step costs 1, steps on a log scale show both the early and the late episodes."""
    by_moves = all(np.allclose(v["reward"].mean, -v["steps"].mean) for v in lines.values())
    measure, least = ("steps", 1) if by_moves else ("reward", -np.inf)
    return Figure(
        name="curves",
        title=f"Means of {seeds} seeds, with 95% intervals" if seeds > 1 else "One seed",
        x_label=axis,
        y_label=f"{measure} per episode",
        curves={label: (v["x"].mean, v[measure].mean) for label, v in lines.items()},
        log_y=by_moves and bool(lines),
        bands={k: (np.maximum(v[measure].low, least), v[measure].high) for k, v in lines.items()},
    )
