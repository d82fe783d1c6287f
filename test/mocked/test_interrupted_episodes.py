import json
import random
from pathlib import Path

import pytest

from rl_robot.errors import RobotError
from rl_robot.experiments.records.record import Record
from support.episode_rows import assert_rows_cover_steps, read_rows
from support.maps import write_changes, write_grid
from support.mocked import QUICK, Graph
from support.mocked_bandit import BanditNodes


def run_until(graph, step_count):
    graph.ros.spin_until(lambda: graph.run.steps >= step_count, 300)


def restart_robot(graph):
    graph.kill("robot")
    graph.start("robot")


def kill_learner(graph):
    """As SIGKILL does, with no chance to append a row."""
    learner = graph.nodes.pop("learner")
    learner.destroy_node()
    learner.learning.run.close()


@pytest.mark.parametrize(
    ("seed", "agent"), [(0, "dyna-q"), (1, "map-dyna"), (2, "monte_carlo:MonteCarlo")]
)
def test_rows_cover_every_step_across_random_interruptions(mock_ros, seed, agent):
    generator = random.Random(seed)
    graph = Graph(mock_ros, world=write_grid("S...", "...G"), agent=agent, steps=61, **QUICK)
    for step_count in sorted(generator.sample(range(1, 55), 12)):
        run_until(graph, step_count)
        mock_ros.spin(generator.uniform(0, 0.01))
        cause = generator.choice(["signal", "kill", "checkpoint and kill", "robot"])
        if cause == "signal":
            graph.nodes["learner"].finish()
            assert_rows_cover_steps(graph.nodes["learner"].result["steps"])
        elif cause == "checkpoint and kill":
            assert mock_ros.call("rl/save").success
        if cause == "robot" or generator.random() < 0.5:
            restart_robot(graph)
        if cause != "robot":
            kill_learner(graph)
            graph.start("learner", resume=True)
    result = graph.finish()
    assert_rows_cover_steps(result["steps"])
    rows = read_rows()
    assert len(rows) > result["episodes"] + 1  # At least one episode was restarted.
    assert sum(row["terminated"] for row in rows) == result["episodes"]


def test_an_interrupted_episode_uses_neither_the_budget_nor_the_schedule(mock_ros):
    hazard = write_changes({"area": [4, 0, 4, 0], "hazard": 100, "to_episode": 1})
    task = {"world": write_grid("S....G"), "changes": hazard, "reward": "steps", "episodes": 2}
    graph = Graph(mock_ros, **task, **QUICK)
    run_until(graph, 2)
    restart_robot(graph)
    mock_ros.spin_until(lambda: graph.run.steps > 3, 300)
    assert Record.read(Path("run")).episodes == 0
    assert graph.finish()["episodes"] == 2
    rows = [(row["episode"], row["terminated"], row["reward"]) for row in read_rows()]
    assert rows == [(1, 0, -2), (1, 1, -105), (2, 1, -5)]
    assert graph.logged("episode 1: interrupted after 2 moves")
    assert Record.read(Path("run")).points["steps"].tolist() == [7, 5]


def test_a_learner_that_times_out_writes_the_row(mock_ros):
    graph = Graph(mock_ros, world="corridor", patience=2, **QUICK)
    run_until(graph, 2)
    for name in ("robot", "guard", "sim_base"):
        graph.kill(name)
    with pytest.raises(RobotError, match="gave up"):
        mock_ros.spin(60)
    graph.nodes["learner"].wind_down()
    assert_rows_cover_steps(2)
    assert len(Record.read(Path("run")).points) == 0


def test_a_route_that_reaches_the_step_limit_is_not_published_as_terminated(mock_ros):
    task = {
        "base": "sim",
        "world": write_grid("S.G", ".#.", "..."),
        "changes": write_changes({"area": [1, 0, 1, 0], "open": 0}),
        "max_episode_steps": 3,
    }
    episodes = mock_ros.record(mock_ros.load("std_msgs.msg").String, "rl/episode")
    names = "sim_base", "guard", "robot", "bandit", "bandit_routes"
    nodes = BanditNodes(mock_ros, names, arms="a, b via 1,0", steps=1, **task, **QUICK)
    nodes.play_out("bandit_routes")
    mock_ros.spin_until(lambda: json.loads(episodes[-1].data)["episode"] == 1)
    episode = json.loads(episodes[-1].data)
    assert (episode["steps"], episode["terminated"]) == (3, False)
