import shutil

import pytest

from rl_robot import compare, train
from rl_robot.bandits.config import read_bandit_configs, robot_part
from rl_robot.config import node_settings
from rl_robot.errors import UserError
from support.maps import ROOT, write_grid, write_slow_corridor
from support.mocked import QUICK, Graph
from support.mocked_bandit import BanditNodes

ALL_NODES = ("sim_base", "guard", "robot", "learner")


def test_the_nodes_avoid_a_slow_corridor_by_default(mock_ros):
    graph = Graph(mock_ros, **write_slow_corridor(), episodes=3, **QUICK)
    result = graph.finish()
    assert (result["agent"], result["reward"]) == ("map-dyna", "seconds")
    assert result["greedy_steps"] == 11  # The slow corridor takes 7 moves.
    assert result["greedy_cost"] == pytest.approx(result["optimal_cost"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "seconds"),
        ({"agent": "map-dyna", "base": "sim"}, "seconds"),
        ({"reward": "steps"}, "steps"),
        ({"agent": "q-learning"}, "steps"),
        ({"agent": "monte_carlo:MonteCarlo"}, "steps"),
        ({"features": "tiles"}, "steps"),
        ({"state": "cell"}, "steps"),
        ({"actions": "ahead 0.2 0, spin 0 1"}, "steps"),
    ],
)
def test_only_map_dyna_on_the_default_task_learns_seconds(given, expected):
    assert node_settings(given).reward == expected


def test_train_and_a_bandits_robot_keep_steps():
    assert train("corridor", prior="corridor").settings.reward == "steps"
    assert node_settings(robot_part(read_bandit_configs("routes", {}))).reward == "steps"


@pytest.mark.parametrize("policy", ["stored", "stored/checkpoint.npz"])
@pytest.mark.parametrize("reward", ["steps", "seconds"])
def test_a_policy_supplies_its_reward(mock_ros, policy, reward):
    train("corridor", prior="corridor", reward=reward, out="stored")
    task = {"world": "corridor", "policy": policy, "episodes": 1}
    assert Graph(mock_ros, **task, **QUICK).finish()["reward"] == reward
    assert train(**task).settings.reward == reward


def test_a_study_does_not_replace_an_explicit_reward_by_the_policys():
    train("corridor", reward="seconds", out="stored")
    with pytest.raises(UserError, match="the policy in stored is for another state"):
        compare("corridor", policy="stored", reward="steps", seeds=1)


def test_nodes_started_without_resume_agree_with_a_resumed_learner(mock_ros):
    task = {"world": write_grid("S..G"), **QUICK}
    first = Graph(mock_ros, **task, reward="steps", episodes=1)
    first.finish()
    for name in ALL_NODES:
        first.kill(name)
    del first.settings["reward"]
    for name in ALL_NODES:
        first.start(name, **({"resume": True, "episodes": 2} if name == "learner" else {}))
    result = first.finish()
    assert (result["reward"], result["episodes"]) == ("steps", 2)


def test_a_format_1_run_keeps_its_reward():
    shutil.copytree(ROOT / "test/experiments/format_1/robot", "run")
    assert node_settings({"out": "run", "resume": True}).reward == "steps"
    assert node_settings({"policy": "run", "agent": "map-dyna"}).reward == "steps"


def test_a_learner_names_the_reward_on_which_the_nodes_differ(mock_ros):
    graph = Graph(mock_ros, ["learner"], world="corridor")
    for name in ALL_NODES[:-1]:
        graph.start(name, reward="steps")
    with pytest.raises(UserError, match="another reward: it has steps, and this run seconds"):
        mock_ros.spin(2)


def test_route_arms_accept_a_robot_node_that_was_started_separately(mock_ros):
    task = {"world": write_grid("S.G"), "base": "sim", **QUICK}
    arms = ["first via 1,0", "direct"]
    nodes = BanditNodes(mock_ros, ["bandit", "bandit_routes"], arms=arms, steps=2, **task)
    nodes.settings = task
    for name in ALL_NODES[:-1]:
        nodes.start(name)
    nodes.play_out("bandit_routes")
    assert (nodes.state["world"]["reward"], nodes.rewards) == ("seconds", 2)
