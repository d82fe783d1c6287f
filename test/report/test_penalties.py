"""A hazard's penalty is never shown as time.

On S.G, each move takes 2.06 s at the default speeds, so the trip takes 4.1 s.
"""

import json
import re
from pathlib import Path

import pytest

from rl_robot import report, train
from rl_robot.cli.main import main
from rl_robot.experiments.records.differences import differences
from rl_robot.experiments.records.record import Record
from rl_robot.views.report.curves import progress
from support.logs import logged_run
from support.maps import write_changes, write_grid
from support.mocked import QUICK, Graph

TRIP_SECONDS = pytest.approx(4.12, abs=0.02)
TRIP_COST = pytest.approx(304.12, abs=0.02)


@pytest.fixture
def task():
    changes = write_changes({"area": [1, 0, 1, 0], "hazard": 300})
    return {"world": write_grid("S.G"), "changes": changes, "reward": "seconds"}


def run_command(capsys, command, task, *options):
    arguments = task["world"], "--changes", task["changes"], "--reward", task["reward"]
    assert main([command, *arguments, *options]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "options"),
    [("train", ["--agent", "map-dyna"]), ("solve", []), ("evaluate", ["--policy", "optimal"])],
)
@pytest.mark.parametrize(("reward", "time_text"), [("seconds", " and 4.1 s"), ("steps", "")])
def test_commands_print_time_and_penalty_separately(
    capsys, task, command, options, reward, time_text
):
    output = run_command(capsys, command, task | {"reward": reward}, *options)
    assert re.search(f"takes 2 (moves|steps){time_text}, with a penalty of 300[,.]", output)


def test_json_keeps_the_cost_and_adds_its_parts(capsys, task):
    trained = json.loads(run_command(capsys, "train", task, "--agent", "map-dyna", "--json"))
    solved = json.loads(run_command(capsys, "solve", task, "--json"))
    for result, prefix in (trained, "greedy"), (trained, "optimal"), (solved, "optimal"):
        values = [result[f"{prefix}_{name}"] for name in ("cost", "seconds", "penalty")]
        assert values == [TRIP_COST, TRIP_SECONDS, 300]


def test_evaluate_counts_every_expected_entry(capsys, task):
    """From the hazard, a random walk leaves to S or G with equal probability: two entries."""
    result = json.loads(run_command(capsys, "evaluate", task | {"reward": "steps"}, "--json"))
    assert (result["expected_penalty"], result["expected_seconds"]) == (600, None)


def test_compare_lists_the_parts_of_a_cost_with_a_penalty(capsys, task):
    options = "--agent", "map-dyna", "--seeds", "1", "--workers", "1", "--json"
    (row,) = json.loads(run_command(capsys, "compare", task, *options))["runs"]
    assert (row["greedy_seconds"], row["greedy_penalty"]) == (TRIP_SECONDS, 300)


@pytest.mark.parametrize("has_log", [False, True])
def test_the_report_plots_seconds_apart_from_cost(task, has_log):
    (logged_run if has_log else train)(**task, agent="map-dyna", episodes=3, out="run")
    measures = progress(Record.read(Path("run"))).measures
    assert [curve[-1] for curve in measures["Seconds per episode"]] == [TRIP_SECONDS] * 2
    cost_curves = measures["Cost (seconds + penalty) per episode"]
    assert [curve[-1] for curve in cost_curves] == [TRIP_COST] * 2
    report("run")
    assert "takes 2 moves and 4.1 s, with a penalty of 300" in Path("report.html").read_text()


def test_a_stored_cost_without_its_parts_has_no_unit(task):
    train(**task, agent="map-dyna", episodes=3, out="run")
    path = Path("run/result.json")
    fields = json.loads(path.read_text()).items()
    parts = re.compile("(greedy|optimal)_(seconds|penalty)")
    path.write_text(json.dumps({key: value for key, value in fields if not parts.match(key)}))
    report("run")
    assert "takes 2 moves and costs 304.1" in Path("report.html").read_text()


@pytest.mark.parametrize("has_log", [False, True])
def test_the_report_finds_a_hazard_costly_and_not_slow(task, has_log):
    (logged_run if has_log else train)(**task, agent="dyna-q", episodes=5, out="run")
    found = {one.kind: one.size for one in differences(Record.read(Path("run")))}
    assert found == {"costly": pytest.approx(300)}


@pytest.mark.parametrize(("reward", "time_text"), [("seconds", " and [234] s"), ("steps", "")])
def test_the_learner_logs_time_and_penalty_across_a_restart(mock_ros, task, reward, time_text):
    graph = Graph(mock_ros, **task | QUICK | {"reward": reward, "episodes": 2, "reset": "drive"})
    mock_ros.spin_until(lambda: graph.run.steps == 3, 60)
    assert mock_ros.call("rl/save").success
    graph.kill("learner")
    graph.start("learner", resume=True)
    graph.finish()
    expected = f"reached the goal in 2 moves{time_text}, with a penalty of 300, at"
    assert len(re.findall(expected, "\n".join(mock_ros.log))) == 2
