import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, compare, train
from rl_robot.cli.main import main
from rl_robot.config import read_configs
from rl_robot.learning.agents import Compiled
from rl_robot.learning.explorers import EpsilonGreedy, Falling
from rl_robot.learning.linear.building import Given
from rl_robot.learning.linear.function import Function, blank_encoding
from rl_robot.learning.linear.q_learning import LinearQ
from rl_robot.learning.linear.sarsa import NO_ACTION, LinearSarsa, Traces
from rl_robot.learning.linear.tiles import Tiles
from rl_robot.learning.schedule import Schedule
from rl_robot.settings import LINEAR_AGENTS
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.simulator import Transition

both_forms = pytest.mark.parametrize("form", [Compiled, lambda a: a], ids=["jit", "plain"])
both_agents = pytest.mark.parametrize("agent", LINEAR_AGENTS)


def linear_q(w):
    features = Given(np.zeros((2, len(w))))
    function = Function.create(np.array(w, float), features, blank_encoding(2, len(w)), 10.0)
    greedy = EpsilonGreedy(Falling.create(Schedule(0.0)))
    return LinearQ(function, Falling.create(Schedule(0.5)), 0.5, greedy, new_dice(0, Stream.AGENT))


@both_forms
@pytest.mark.parametrize(("terminated", "delta"), [(False, 1 + 0.5 * 6 - 5), (True, 1 - 5)])
def test_q_learning_moves_the_weights_along_the_features(form, terminated, delta):
    agent = linear_q([1, 2])
    agent.function.features.values[:] = [1, 0], [1, 2]
    assert form(agent).choose(0) == 1
    agent.function.features.values[:] = [0, 3], [1, 0]
    form(agent).learn(Transition(0, 1, 1.0, 0, terminated))
    assert agent.function.w.tolist() == [1 + 0.5 * delta * 1, 2 + 0.5 * delta * 2]


@both_forms
@pytest.mark.parametrize(("replace", "first"), [(False, 0.4**2 + 0.4), (True, 0.4)])
def test_sarsa_credits_earlier_features_by_their_traces(form, replace, first):
    agent = LinearSarsa(*linear_q([0, 0]), 0.8, Traces.create(2, replace), np.full(1, NO_ACTION))
    seen, caller = agent.function.features.values, form(agent)
    if replace:  # As tiles do, each state names just its own weight.
        x = blank_encoding(2, 1)
        function = Function.create(agent.function.w, Given(np.ones((2, 1))), x, 10.0)
        seen, caller = x.place, form(agent._replace(function=function))
    states = [0, 0, 1] if replace else [[1, 0], [1, 0], [0, 1]]
    seen[:] = states[0]
    for following, reward in (states[1], 0.0), (states[2], 0.0), (states[0], 8.0):
        action = caller.choose(0)
        seen[:] = following
        caller.learn(Transition(0, action, reward, 0, terminated=reward > 0))
    assert agent.function.w == pytest.approx([0.5 * 8 * first, 0.5 * 8])


def test_points_share_tiles_by_how_near_they_are():
    tiles, x = (
        Tiles(np.zeros(2), np.array([1.0, 10.0]), np.zeros(1009, np.int64)),
        blank_encoding(2, 8),
    )

    def active(*point):
        tiles.observation[:] = point
        tiles.encode(x)
        assert not set(x.place[0]) & set(x.place[1])
        return set(x.place[0].tolist())

    for a, b in np.random.default_rng(0).uniform(-50, 50, (10, 2)):
        here = active(a, b)
        shared = [
            len(here & active(a + dx, b + dy)) for dx, dy in [(0, 0), (0.25, 0), (0, 5), (1, 0)]
        ]
        assert shared == [8, 6, 4, 0]
    assert len(active(1e300, -1e300)) == 8


@both_agents
def test_pacman_is_won_by_features_and_not_by_a_table(agent):
    runs = [train("pacman", agent=agent, seed=seed) for seed in range(20)]
    assert np.mean([run.win_rate for run in runs]) >= 0.85
    assert all(run.weights["a ghost within 1 step"] < 0 for run in runs)
    assert train("pacman", agent=agent, features="table").win_rate < 0.05


def test_a_table_does_learn_a_tiny_maze():
    Path("tiny.txt").write_text("P--.\n-##-\n.--G")
    runs = [
        train("pacman", maze="tiny.txt", ghosts=1, features="table", agent="linear-q", seed=seed)
        for seed in range(3)
    ]
    assert np.mean([run.win_rate for run in runs]) > 0.8


@pytest.mark.slow
def test_tile_coded_sarsa_climbs_the_mountain():
    assert np.mean([train("gym:MountainCar-v0", seed=s).test_reward for s in range(8)]) >= -115


@both_agents
def test_tiles_of_the_pose_learn_a_floor(agent):
    runs = [train("maze", agent=agent, episodes=200, seed=seed) for seed in range(5)]
    assert np.mean([run.greedy_steps for run in runs]) <= 1.15 * runs[0].optimal_steps


def test_a_users_features_are_learned_and_named():
    own = {"agent": "linear-q", "features": "laser_features:Clearance", "episodes": 6}
    runs = [train(**read_configs(["avoid"]) | own, seed=seed) for seed in range(2)]
    assert all(run.weights["drives at something near"] < 0 < run.weights["speed"] for run in runs)
    assert np.mean([run.history["reward"][-2:] for run in runs]) > 3  # At random it is below 0.


class Pills:
    names = ("bias", "pills left")

    def __init__(self, settings):
        pass

    def values(self, planes, action):
        return 1, planes[1].mean()


class Large(Pills):
    def values(self, observation, action):
        return 1, 100


class Short(Pills):
    def values(self, observation, action):
        return [1]


def test_a_users_features_see_pacmans_planes():
    trained = train("pacman", features=f"{__name__}:Pills", episodes=3, test_episodes=0)
    assert trained.weights["pills left"] != 0


def test_a_folder_never_chooses_the_code_of_its_features():
    train("maze", features=f"{__name__}:Large", alpha=1e-6, steps=5, out="run")
    with pytest.raises(UserError, match="give features"):
        train("maze", out="run", resume=True, steps=9)
    with pytest.raises(UserError, match="other features"):
        train("maze", policy="run")


@both_agents
def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(agent, capsys, monkeypatch):
    monkeypatch.setattr("rl_robot.experiments.run._CHECKPOINT_PERIOD", 0)
    options = ["--agent", agent, "--features", f"{__name__}:Large", "--alpha", "0.01"]
    assert main(["train", "maze", "--gamma", "0.5", *options, "--steps", "19", "--out", "run"]) == 2
    error, stored = capsys.readouterr().err, np.load("run/checkpoint.npz")
    steps = stored["tally"]["steps"][0]
    assert f"diverged at step {steps}, so run keeps its checkpoint of step {steps};" in error
    assert steps > 0
    assert np.abs(stored["function.w"]).max() < 1e4


@both_agents
@pytest.mark.parametrize("world", ["pacman", "maze"])
def test_a_resumed_run_equals_an_unbroken_one(world, agent):
    train(world, agent=agent, steps=333, out="run")
    resumed, whole = (
        train(world, steps=700, out="run", resume=True),
        train(world, agent=agent, steps=700),
    )
    assert np.array_equal(resumed.agent.function.w, whole.agent.function.w)


def test_a_resume_on_another_maze_is_refused():
    Path("maze.txt").write_text("P..-G")
    train("pacman", maze="maze.txt", episodes=2, out="run")
    Path("maze.txt").write_text("P.--G")
    with pytest.raises(UserError, match="another maze"):
        train("pacman", episodes=4, out="run", resume=True)


def test_a_run_that_diverges_does_not_end_a_comparison():
    found = compare("pacman", agents=["linear-q"], vary={"alpha": [0.01, 1]}, seeds=2, workers=1)
    assert [row["missing"] for row in found.summary if row["figure"] == "win_rate"] == [0, 2]


def test_a_policy_plays_another_maze_and_its_weights_are_shown(capsys):
    first = train("pacman", out="first")
    assert main(["train", "pacman", "--policy", "first", "--no-learn", "--maze", "palace"]) == 0
    assert "  nearness of a scared ghost\n" in capsys.readouterr().out
    result = json.loads(next(Path("runs").glob("*/result.json")).read_text())
    assert (result["weights"], result["win_rate"] > 0.7) == (first.weights, True)


def test_a_policy_brings_its_tiles_and_refuses_others():
    first = train("maze", agent="linear-q", tilings=4, episodes=20, out="first")
    assert np.array_equal(train("maze", policy="first", learn=False).q, first.q)
    with pytest.raises(UserError, match="other tilings"):
        train("maze", policy="first", tilings=8)


def test_a_lesson_in_plain_python_learns_the_same_weights():
    steps, settings = [], {"steps": 300, "test_episodes": 0}
    assert train("pacman", on_step=steps.append, **settings).weights == pytest.approx(
        train("pacman", **settings).weights
    )
    assert len(steps) == 300


@pytest.mark.parametrize(
    ("world", "settings", "cause"),
    [
        ("pacman", {"agent": "dyna-q"}, "takes no features"),
        ("pacman", {"features": "tiles"}, "must be surroundings"),
        ("maze", {"features": "table"}, "must be tiles"),
        ("board", {"agent": "linear-q"}, "no numbers"),
        ("gym:CartPole-v1", {}, "tile_widths as 4 numbers"),
        ("maze", {"features": f"{__name__}:Short"}, "must return 2 finite numbers"),
        ("maze", {"features": "pathlib:Path"}, "the method values"),
        ("pacman", {"exploration": "ucb"}, "ucb"),
        ("maze", {"agent": "linear-q", "moves": "east"}, "moves can lead only"),
    ],
)
def test_a_mistake_is_named(world, settings, cause):
    with pytest.raises(UserError, match=cause):
        train(world, **settings)
