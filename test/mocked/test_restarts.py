import errno
import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import train
from rl_robot.errors import UserError
from rl_robot.experiments.run_folder import RunFolder
from rl_robot.settings import AGENT_NAMES
from support.maps import write_grid
from support.mocked import QUICK, Graph


@pytest.fixture
def task():
    return {"world": write_grid("S...", ".##.", "...G"), "agent": "dyna-q", "steps": 40, "seed": 1}


def run_until(graph, steps):
    graph.ros.spin_until(lambda: graph.run.steps >= steps, 300)


def learned_outcomes():
    lines = map(json.loads, Path("run/transitions.jsonl").read_text().splitlines())
    return [line["outcome"] for line in lines if "outcome" in line]


@pytest.mark.parametrize("agent", [*AGENT_NAMES, "monte_carlo:MonteCarlo"])
def test_a_killed_learner_resumes_to_the_same_table(mock_ros, task, agent):
    task |= {"agent": agent, "prior": task["world"], "sight": 0, "reward": "steps"}
    graph = Graph(mock_ros, **task, **QUICK)
    for steps in (7, 19, 30):
        run_until(graph, steps)
        if steps == 19:
            assert mock_ros.call("rl/save").success
        graph.kill("learner")
        graph.start("learner", resume=True)
    graph.finish()
    expected = train(**task)
    assert np.array_equal(graph.run.agent.q, expected.q)
    rows = np.loadtxt("run/episodes.csv", delimiter=",", skiprows=1, usecols=range(5), ndmin=2)
    incomplete = [] if expected.incomplete_episode is None else [expected.incomplete_episode]
    assert rows.tolist() == [list(episode)[:5] for episode in [*expected.history, *incomplete]]


def test_a_move_survives_the_death_of_both_nodes(mock_ros, task):
    graph = Graph(mock_ros, **task, **QUICK)
    run_until(graph, 5)
    mock_ros.cut("rl/state")
    mock_ros.spin(1)
    graph.kill("robot")
    graph.kill("learner")
    mock_ros.mend("rl/state")
    graph.start("robot")
    graph.start("learner", resume=True)
    first_run = learned_outcomes()[0]["run"]
    graph.finish()
    assert [o["step"] for o in learned_outcomes() if o["run"] == first_run][-1] >= 6


def test_a_full_disk_loses_no_step(mock_ros, task, monkeypatch):
    def write_half(folder, line):
        with (folder.path / "transitions.jsonl").open("a") as file:
            file.write(line[:40])
        raise OSError(errno.ENOSPC, "No space left on device")

    graph = Graph(mock_ros, **task, **QUICK)
    run_until(graph, 9)
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "add_transition", write_half)
        with pytest.raises(OSError, match="No space"):
            graph.finish()
    graph.kill("learner")
    graph.start("learner", resume=True)
    graph.finish()
    assert np.array_equal(graph.run.agent.q, train(**task).q)


def test_a_finished_run_goes_on_with_a_larger_budget(mock_ros, task):
    graph = Graph(mock_ros, **task | {"steps": 13}, **QUICK)
    graph.finish()
    graph.kill("learner")
    graph.start("learner", resume=True, steps=40)
    graph.finish()
    assert np.array_equal(graph.run.agent.q, train(**task).q)


def test_a_paused_move_is_not_learned(mock_ros, task):
    graph = Graph(mock_ros, **task, clock_speed=1)
    mock_ros.spin_until(lambda: graph.base.velocity.forward > 0.1, 30)
    steps, q = graph.run.steps, graph.run.agent.q.copy()
    mock_ros.call("rl/pause")
    mock_ros.spin(5)
    assert graph.outcomes[-1]["aborted"]
    assert graph.run.steps == steps
    assert np.array_equal(graph.run.agent.q, q)
    graph.arm()
    run_until(graph, steps + 3)


def test_a_second_learner_is_refused_the_robot(mock_ros, task):
    graph = Graph(mock_ros, **task, clock_speed=1)
    run_until(graph, 1)
    first = graph.run
    graph.start("learner", out="other")
    with pytest.raises(UserError, match="another learner is driving"):
        mock_ros.spin(30)
    assert (first.steps > 1, graph.run.steps) == (True, 0)


def test_a_second_learner_is_refused_the_folder(mock_ros, task):
    graph = Graph(mock_ros, ["learner"], **task)
    with pytest.raises(UserError, match="another learner is using run"):
        graph.start("learner", resume=True)


def test_a_second_robot_node_is_refused(mock_ros, task):
    with pytest.raises(UserError, match="another robot node"):
        Graph(mock_ros, ["robot", "robot"], **task)


def test_a_learner_refuses_a_robot_on_another_task(mock_ros, task):
    graph = Graph(mock_ros, ["sim_base", "guard", "robot"], **task)
    graph.start("learner", goal="3,0")
    with pytest.raises(UserError, match="robot node is for another goal"):
        mock_ros.spin(2)


@pytest.mark.parametrize(
    "change", [{"state": 10**9}, {"state": -1}, {"state": "a"}, {"edges": [[99, 1, 0]]}]
)
def test_the_learner_drops_a_state_that_cannot_be(mock_ros, task, change):
    graph = Graph(mock_ros, **task, **QUICK)
    run_until(graph, 3)
    mock_ros.publish(
        "rl/state", graph.std.String(data=json.dumps(graph.state | change | {"step": 99}))
    )
    graph.finish()
    assert graph.logged("learner: ignored on rl/state: malformed State message")
    assert np.array_equal(graph.run.agent.q, train(**task).q)


@pytest.mark.parametrize("names", [["robot"], ["learner"], ["robot", "learner"]], ids="+".join)
def test_hardware_needs_a_new_start_after_a_restart(mock_ros, task, names):
    graph = Graph(mock_ros, **task, base="hardware", clock_speed=1, **QUICK)
    graph.arm()
    run_until(graph, 3)
    for name in names:
        graph.kill(name)
    mock_ros.spin(3)
    where = graph.base.pose
    for name in names:
        graph.start(name, resume=True)
    mock_ros.spin(5)
    assert graph.base.pose == where
    graph.arm()
    run_until(graph, graph.run.steps + 3)


def test_a_learner_can_be_replaced_while_the_robot_is_paused(mock_ros, task):
    graph = Graph(mock_ros, **task, clock_speed=1, **QUICK)
    run_until(graph, 3)
    mock_ros.call("rl/pause")
    mock_ros.spin(1)
    graph.kill("learner")
    graph.start("learner", resume=True)
    graph.arm()
    mock_ros.spin_until(lambda: graph.run.steps > 6, timeout=30)


def test_a_pause_inside_the_goal_cell_keeps_the_episode(mock_ros):
    graph = Graph(mock_ros, world=write_grid("SG"), episodes=1, clock_speed=1)
    mock_ros.spin_until(lambda: graph.base.pose.position.real > 0.6, timeout=30)
    mock_ros.call("rl/pause")
    assert graph.finish(timeout=5)["episodes"] == 1
