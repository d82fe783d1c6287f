import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import rl_robot.envs
from rl_robot import Settings, train
from rl_robot.learning.agents import callable_form, make_agent
from rl_robot.learning.gym_loop import run_on_gymnasium
from rl_robot.settings import AGENT_NAMES
from rl_robot.worlds.plans import BUILT_IN
from support.maps import ROOT, public_routes, route_settings
from support.measures import FIRST_AGENTS, seeds_that_learn

every_agent = pytest.mark.parametrize("agent", AGENT_NAMES)


@every_agent
@pytest.mark.parametrize("world", BUILT_IN)
def test_the_defaults_learn_an_optimal_route(world, agent):
    assert seeds_that_learn(world, agent, 0, range(100)) >= 95


@every_agent
def test_the_defaults_cope_with_slip_in_the_office(agent):
    assert seeds_that_learn("office", agent, 0.2, range(20)) >= 19


@pytest.mark.slow
@every_agent
@pytest.mark.parametrize("slip", [0.1, 0.2])
@pytest.mark.parametrize("world", BUILT_IN)
def test_the_defaults_come_within_five_per_cent_under_slip(world, agent, slip):
    is_quick = agent in FIRST_AGENTS or world in ("corridor", "routes")
    seeds = 100 if is_quick else 10  # The other agents take up to 30 times as long.
    assert seeds_that_learn(world, agent, slip, range(seeds)) >= 0.95 * seeds


@pytest.mark.skipif(not public_routes(), reason="the public maps are absent")
@every_agent
def test_the_defaults_learn_a_real_floor(agent):
    trained = train(**route_settings("bwi-gdc-3ne-real"), agent=agent)
    detour = 2 if agent in ("double-q", "sarsa-lambda") else 0  # Of 180; docs/algorithms.md.
    assert trained.greedy_steps <= trained.optimal_steps + detour


def test_planning_saves_real_steps():
    def mean_steps(agent):
        return np.mean([train("maze", agent=agent, episodes=10, seed=s).steps for s in range(20)])

    assert mean_steps("dyna-q") < 0.6 * mean_steps("q-learning")


@every_agent
@pytest.mark.parametrize("slip", [0, 0.2])
def test_gymnasium_gives_the_same_table_as_the_compiled_loop(agent, slip):
    trained = train("maze", agent=agent, slip=slip, seed=7, episodes=8, sight=0)
    env = gymnasium.make("rl_robot/Maze-v0", slip=slip)
    learner = make_agent(Settings(agent=agent, slip=slip, seed=7), env.unwrapped.world)
    caller = callable_form(learner, env.unwrapped.world.outline.legal)
    history = run_on_gymnasium(caller, env, episodes=8, seed=7)
    assert np.array_equal(learner.q, trained.q)
    assert np.array_equal(history, trained.history)


def python(code, **environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)


def test_plain_python_gives_the_same_tables():
    runs = [{"agent": agent, "slip": 0.2, "steps": 300} for agent in AGENT_NAMES]
    code = (
        f"import numpy, rl_robot; numpy.save('q', [rl_robot.train('maze', **r).q for r in {runs}])"
    )
    python(code, NUMBA_DISABLE_JIT="1", PYTHONPATH=os.pathsep.join([str(ROOT), *sys.path]))
    assert np.array_equal(np.load("q.npy"), [train("maze", **run).q for run in runs])


@pytest.mark.slow
def test_an_edit_to_a_rule_is_not_hidden_by_the_compile_cache():
    shutil.copytree(Path(rl_robot.__file__).parent, "rl_robot")
    code = "import rl_robot; print(rl_robot.train('maze', agent='q-learning', steps=1).q.min())"
    assert float(python(code).stdout) == -1
    rule = Path("rl_robot/learning/q_learning.py")
    rule.write_text(rule.read_text().replace("step.reward,", "10 * step.reward,"))
    assert float(python(code).stdout) == -10
