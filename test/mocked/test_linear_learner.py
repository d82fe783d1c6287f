import numpy as np
import pytest

from rl_robot import UserError, train
from rl_robot.config import read_configs
from rl_robot.settings import LINEAR_AGENTS
from support.maps import write_grid
from support.mocked import QUICK, Graph


@pytest.mark.parametrize("agent", LINEAR_AGENTS)
def test_a_killed_learner_resumes_to_the_same_weights(mock_ros, agent):
    graph = Graph(mock_ros, world=write_grid("S..", "..G"), agent=agent, steps=40, **QUICK)
    for steps in (7, 19, 30):
        mock_ros.spin_until(lambda steps=steps: graph.run.steps >= steps, 300)
        if steps == 19:
            assert mock_ros.call("rl/save").success
        w = graph.run.agent.function.w.copy()
        graph.kill("learner")
        graph.start("learner", resume=True)
        assert w.any()
        assert np.array_equal(graph.run.agent.function.w, w)
    assert graph.finish()["steps"] == 40


def test_tiles_of_the_laser_learned_in_one_world_drive_the_nodes_in_another(mock_ros):
    avoid = read_configs(["avoid"]) | {"agent": "linear-sarsa"}
    assert train(**avoid, out="policy").history["reward"][-10:].mean() > 3
    elsewhere = {"world": "lab", "policy": "policy", "learn": False, "episodes": 2}
    graph = Graph(mock_ros, **avoid | elsewhere)
    assert graph.finish()["collisions"] == 0
    assert sum(outcome.get("reward", 0) for outcome in graph.outcomes) > 2 * 4


class Large:
    names = ("large",)

    def __init__(self, settings):
        pass

    def values(self, observation, action):
        return [100]


def test_divergence_ends_the_learner_and_leaves_its_checkpoint(mock_ros):
    graph = Graph(mock_ros, world="corridor", features=f"{__name__}:Large", **QUICK)
    with pytest.raises(UserError, match="diverged"):
        graph.finish()
    graph.nodes["learner"].learning.save()
    assert np.load("run/checkpoint.npz")["function.w"].tolist() == [0]
