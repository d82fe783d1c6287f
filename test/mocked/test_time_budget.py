import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, compare, train
from rl_robot.cli.main import main
from rl_robot.config import read_configs
from support.episode_rows import assert_rows_cover_steps
from support.mocked import QUICK, Graph


def get_budget(settings):
    return settings.episodes, settings.steps, settings.robot_minutes


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"agent": "q-learning"}, (None, None, 45)),
        ({}, (10, None, 45)),
        ({"episodes": 500}, (500, None, None)),
        ({"robot_minutes": 5}, (None, None, 5)),
        ({"agent": "q-learning", "base": "sim"}, (6970, None, None)),
    ],
)
def test_the_default_budget_on_hardware_is_in_robot_time(mock_ros, given, expected):
    task = read_configs(["demo"]) | {"base": "hardware"}
    del task["episodes"], task["changes"]
    settings = Graph(mock_ros, ["learner"], **task | given).run.settings
    assert get_budget(settings) == expected
    assert 60 * (settings.robot_minutes or 0) < settings.max_run_time


def test_the_nodes_stop_within_one_move_of_the_budget_and_resume(mock_ros):
    graph = Graph(mock_ros, world="corridor", reset="drive", robot_minutes=0.5, **QUICK)
    result = graph.finish()
    assert result["finished"]
    assert result["homing_steps"] > 0
    assert 30 <= result["robot_seconds"] < 30 + graph.outcomes[-1]["duration"]
    assert graph.logged(" of 0.5")
    assert_rows_cover_steps(result["steps"])
    graph.kill("learner")
    assert graph.start("learner", resume=True).done
    graph.kill("learner")
    with pytest.raises(UserError, match=r"already has 0\.5 robot-minutes"):
        graph.start("learner", resume=True, robot_minutes=0.25)
    graph.start("learner", resume=True, robot_minutes=1)
    result = graph.finish()
    assert 60 <= result["robot_seconds"] < 65
    assert_rows_cover_steps(result["steps"])


def test_train_stops_at_the_first_step_that_spends_the_budget():
    task = {"reward": "seconds", "agent": "q-learning"}
    timed = train("maze", **task, robot_minutes=100, out="run")
    for steps, is_spent in (timed.steps - 1, False), (timed.steps, True):
        counted = train("maze", **task, steps=steps, out=f"by-{steps}")
        result = json.loads(Path(f"by-{steps}/result.json").read_text())
        assert (result["robot_seconds"] >= 6000) == is_spent
    assert np.array_equal(counted.q, timed.q)
    assert train("maze", **task, robot_minutes=100, episodes=1).episodes == 1
    resumed = train("maze", out="run", resume=True, steps=2 * timed.steps)
    assert resumed.steps == 2 * timed.steps


def test_train_shows_progress_through_the_time_budget(capsys):
    assert main(["train", "maze", "--reward", "seconds", "--robot-minutes", "100"]) == 0
    output = capsys.readouterr().out
    assert all(f"{percent}%  episode" in output for percent in (50, 100))


def test_train_times_a_sensed_task():
    task = read_configs(["avoid"]) | {"episodes": None}
    train(**task, robot_minutes=0.2, out="run")
    assert 12 <= json.loads(Path("run/result.json").read_text())["robot_seconds"] < 13


@pytest.mark.parametrize("world", ["maze", "cliff", "pacman"])
def test_train_refuses_the_budget_where_moves_are_not_timed(world):
    with pytest.raises(UserError, match="robot_minutes needs timed moves"):
        train(world, robot_minutes=1, out="run")
    assert not Path("run").exists()


def test_a_study_with_a_time_budget_has_curves_by_step():
    curves = compare("maze", reward="seconds", robot_minutes=200, seeds=3, workers=1).curves
    assert curves
    assert all("step" in row for row in curves)
