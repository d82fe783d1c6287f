"""The nodes with map-dyna, in a sim_base whose world differs from their map."""

import numpy as np
import pytest

from rl_robot import train
from rl_robot.config import read_configs
from rl_robot.errors import RobotError, UserError
from support.maps import two_rooms, write_changes, write_grid, write_map
from support.mocked import QUICK, Graph
from support.scenarios import imitation_of

RING = ("S.....G", ".#####.", ".......")
SHUT = {"area": [5, 0, 5, 0], "open": 0}
BY_HAND = ("sim_base", "guard", "robot")


def on_the_ring(ros, *changes, **settings):
    return Graph(ros, world=write_grid(*RING), changes=write_changes(*changes), **QUICK | settings)


def lengths():
    return np.loadtxt("run/episodes.csv", delimiter=",", skiprows=1, ndmin=2)[:, 1].tolist()


def test_the_laser_turns_the_robot_back_before_it_reaches_the_door(mock_ros):
    graph = on_the_ring(mock_ros, SHUT, episodes=2)
    assert graph.finish()["greedy_steps"] == 10
    assert lengths()[0] <= 14 and lengths()[1] == 10
    assert all(outcome["state"] != outcome["next_state"] for outcome in graph.outcomes)


def test_a_passer_by_is_not_reported_as_a_wall(mock_ros):
    graph = on_the_ring(mock_ros, episodes=1, clock_speed=1)
    mock_ros.spin_until(lambda: graph.base.velocity.forward > 0.1)
    graph.place_discs((2.75, 1.25, 0.2))
    mock_ros.spin(0.8)
    graph.place_discs()
    assert graph.finish()["steps"] == 6
    assert not [edge for state in graph.states for edge in state.get("edges", ()) if not edge[2]]


@pytest.mark.parametrize("profile", ["turtlebot3", "turtlebot4"])
def test_noise_makes_no_mapped_doorway_look_shut(mock_ros, profile):
    task = {"world": write_map(two_rooms(0.65, 1.3)), "start": "0.3,0.3", "goal": "3.7,1.7"}
    graph = Graph(mock_ros, **imitation_of(profile) | task | {"base": "sim", "episodes": 2})
    graph.finish()
    verdicts = [edge[2] for state in graph.states for edge in state.get("edges", ())]
    assert len(verdicts) > 40 and all(verdicts)


@pytest.mark.parametrize(
    "settings", [QUICK, read_configs(["turtlebot3"]), {}], ids=["quick", "tb3", "default"]
)
def test_sim_base_and_train_agree_on_seconds_and_hazards(mock_ros, settings):
    changes = write_changes({"area": [2, 0, 3, 0], "slow": 3}, {"area": [1, 2, 1, 2], "hazard": 9})
    world = write_grid("S...#", "###.#", "G...#")
    task = {"world": world, "prior": world, "changes": changes, "reward": "seconds", "episodes": 1}
    graph = Graph(mock_ros, **task | settings)
    graph.finish()
    total = sum(outcome["reward"] for outcome in graph.outcomes)
    assert total == pytest.approx(train(**task | settings).history["reward"][0], rel=0.1)
    assert total + sum(outcome["duration"] for outcome in graph.outcomes) == pytest.approx(-9)


def test_sim_base_keeps_the_schedule_across_a_resume(mock_ros):
    graph = on_the_ring(mock_ros, SHUT | {"from_episode": 2, "to_episode": 2}, episodes=1)
    graph.finish()
    for name in list(graph.nodes):
        graph.kill(name)
    graph = on_the_ring(
        mock_ros, SHUT | {"from_episode": 2, "to_episode": 2}, episodes=3, resume=True
    )
    graph.finish()
    assert lengths()[0] == 6 and lengths()[1] >= 10
    assert graph.base.floor.free[0].all()


def test_a_robot_that_is_cut_off_tries_the_doors_then_stops_and_says_so(mock_ros):
    graph = on_the_ring(mock_ros, SHUT, {"area": [6, 1, 6, 1], "open": 0}, patience=60)
    with pytest.raises(RobotError, match="every way to the goal stays shut"):
        graph.finish()
    assert len({o["state"] for o in graph.outcomes if o["state"] == o["next_state"]}) == 2
    mock_ros.spin_until(lambda: graph.kill("robot") or True)
    mock_ros.spin(1)
    assert (graph.base.velocity, graph.base.collisions) == ((0, 0), 0)


def click(graph, x, y):
    message = graph.geometry.PoseStamped()
    message.header.frame_id, message.pose.position.x, message.pose.position.y = "map", x, y
    graph.ros.publish("goal_pose", message)


def test_a_new_goal_reuses_the_model_and_survives_a_restart(mock_ros):
    graph = on_the_ring(mock_ros, SHUT, episodes=4, sight=0)
    mock_ros.spin_until(lambda: graph.run.episodes == 1, 60)
    click(graph, 3.25, 0.75)  # 7 moves by the shut door, and 9 round the bottom.
    mock_ros.spin_until(lambda: graph.run.episodes == 2, 60)
    graph.kill("learner")
    graph.start("learner", resume=True)
    assert graph.finish()["greedy_steps"] == 9
    assert lengths()[1:] == [9, 9, 9]
    assert read_configs(["run/config.yaml"])["goal"] == (6, 1)


def test_a_restarted_robot_node_is_not_followed_back_to_the_old_goal(mock_ros):
    graph = on_the_ring(mock_ros, episodes=9)
    mock_ros.spin_until(lambda: graph.run.steps, 60)
    click(graph, 3.25, 0.75)
    mock_ros.spin_until(lambda: graph.run.episodes == 1, 60)
    graph.kill("robot")
    graph.start("robot")
    with pytest.raises(UserError, match="another goal: it has column 6, row 0, and this run"):
        mock_ros.spin(3)


def test_a_learner_that_starts_late_follows_a_goal_that_was_clicked(mock_ros):
    graph = Graph(mock_ros, BY_HAND, world=write_grid(*RING), episodes=1, **QUICK)
    mock_ros.spin_until(lambda: graph.state)
    click(graph, 1.25, 1.25)
    graph.act("reset")
    graph.start("learner")
    assert graph.finish()["greedy_steps"] == 2


def test_a_textbook_agent_keeps_its_goal(mock_ros):
    graph = on_the_ring(mock_ros, agent="dyna-q", steps=30)
    mock_ros.spin_until(lambda: graph.run.steps, 60)
    click(graph, 3.25, 0.75)
    assert graph.finish()["optimal_steps"] == 6
    assert graph.logged("only map-dyna")


def test_a_killed_learner_keeps_what_the_laser_showed(mock_ros):
    graph = on_the_ring(mock_ros, SHUT, reward="seconds", reset="drive", episodes=2)
    mock_ros.spin_until(lambda: graph.run.episodes == 1, 60)
    before = graph.run.q
    graph.kill("learner")
    assert np.array_equal(graph.start("learner", resume=True).learning.run.q, before)
