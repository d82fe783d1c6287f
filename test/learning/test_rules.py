"""Each update, against values worked by hand. Every test runs compiled and as plain Python."""

import numpy as np
import pytest

from rl_robot.learning.agents import Compiled, sweeping_agent
from rl_robot.learning.double_q import DoubleQ
from rl_robot.learning.dyna_q import DynaQ
from rl_robot.learning.dyna_q_plus import DynaQPlus
from rl_robot.learning.expected_sarsa import ExpectedSarsa
from rl_robot.learning.explorers import EpsilonGreedy, Falling, Softmax
from rl_robot.learning.model import Model
from rl_robot.learning.q_learning import QLearning
from rl_robot.learning.sarsa import NO_STATE, Sarsa
from rl_robot.learning.sarsa_lambda import TRACE, SarsaLambda
from rl_robot.learning.schedule import Schedule
from rl_robot.learning.step_size import StepSize
from rl_robot.settings import DECAYS
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.simulator import Transition

pytestmark = pytest.mark.parametrize("form", [Compiled, lambda agent: agent], ids=["jit", "plain"])


def q_learning(q, alpha=0.5, half_life=0.0, gamma=0.9, epsilon=0.0, explorer=None):
    q = np.array(q, float)
    step_size = StepSize(Schedule(alpha, half_life), np.zeros(q.shape))
    explorer = explorer or EpsilonGreedy(Falling.create(Schedule(epsilon)))
    return QLearning(q, step_size, gamma, explorer, new_dice(0, Stream.AGENT))


@pytest.mark.parametrize(
    ("ending", "expected"),
    [({}, 1.8), ({"truncated": True}, 1.8), ({"terminated": True}, 0)],
)
def test_q_learning(form, ending, expected):
    agent = q_learning([[1, 0], [2, 4]])
    form(agent).learn(Transition(0, 0, -1.0, 1, **ending))
    assert agent.q[0, 0] == pytest.approx(expected)  # 1 + 0.5 (-1 + 0.9 * 4 - 1)


def test_sarsa_learns_from_the_action_that_it_then_takes(form):
    agent = Sarsa(*q_learning([[1, 0], [2, 4]], epsilon=1.0), np.full(2, NO_STATE))
    pairs = set()
    for _ in range(20):
        agent.q[0, 0] = 1
        form(agent).learn(Transition(0, 0, -1.0, 1))
        pairs.add((form(agent).choose(1), round(agent.q[0, 0], 9)))
    assert pairs == {(0, 0.9), (1, 1.8)}


@pytest.mark.parametrize(
    ("explorer", "future"),
    [
        (EpsilonGreedy(Falling.create(Schedule(0.5))), 0.25 * 2 + 0.75 * 4),
        (Softmax(Falling.create(Schedule(2 / np.log(4))), np.zeros(3)), 0.2 * 2 + 0.8 * 4),
    ],
)
def test_expected_sarsa_weighs_the_legal_actions_by_their_chances(form, explorer, future):
    agent = ExpectedSarsa(*q_learning([[1, 0, 0], [2, 4, -np.inf]], explorer=explorer))
    form(agent).learn(Transition(0, 0, -1.0, 1))
    assert agent.q[0, 0] == pytest.approx(1 + 0.5 * (-1 + 0.9 * future - 1))


def test_double_q_lets_one_table_choose_and_the_other_value(form):
    first = np.array([[[0, 0], [9, 1]], [[0, 0], [2, 6]]], float)
    agent, seen = DoubleQ(*q_learning(first.mean(axis=0), gamma=1.0), first.copy()), set()
    for _ in range(20):
        agent.tables[:] = first
        form(agent).learn(Transition(0, 0, 0.0, 1))
        seen.add((*agent.tables[:, 0, 0], agent.q[0, 0]))
    assert seen == {(0.5 * 2, 0, 0.5), (0, 0.5 * 1, 0.25)}


def test_sarsa_lambda_passes_the_error_back_along_replacing_traces(form):
    sarsa = Sarsa(*q_learning(np.zeros((4, 1)), gamma=0.5), np.full(2, NO_STATE))
    agent = SarsaLambda(sarsa, 0.8, np.zeros(4, TRACE), np.zeros(1, np.int64))
    for state, after, reward in (0, 1, 0.0), (1, 1, 0.0), (1, 2, 0.0), (2, 3, 10.0):
        form(agent).learn(Transition(state, form(agent).choose(state), reward, after, after == 3))
    assert agent.q[:, 0] == pytest.approx([5 * 0.4**3, 5 * 0.4, 5, 0])
    form(agent).learn(Transition(0, form(agent).choose(0), 1.0, 3, terminated=True))
    assert agent.q[1:, 0] == pytest.approx([2, 5, 0])  # A new episode has no traces.


def test_dyna_q_plus_pays_for_an_action_left_untried(form):
    dyna = DynaQ(q_learning(np.zeros((2, 2)), alpha=1.0, gamma=1e-12), Model.create(2, 2, 1), 40)
    agent = DynaQPlus(dyna, 0.5, np.zeros((2, 2), np.int64), np.zeros(1, np.int64))
    for _ in range(9):
        form(agent).learn(Transition(0, 0, 1.0, 1, terminated=True))
    assert agent.q[0] == pytest.approx([1, 0.5 * 9**0.5])


@pytest.mark.parametrize(
    ("decay", "rates"),
    [
        ("harmonic", [0.8, 0.4, 0.8 / 3, 0.2]),
        ("exponential", [0.8, 0.4, 0.2, 0.15]),
        ("linear", [0.8, 0.4, 0.15, 0.15]),
    ],
)
def test_each_decay_halves_a_rate_in_its_half_life_and_keeps_to_its_floor(form, decay, rates):
    step_size = StepSize(Schedule(0.8, 1.0, DECAYS.index(decay), 0.15), np.zeros((1, 1)))
    agent = q_learning([[0]])._replace(step_size=step_size)
    for rate in rates:
        agent.q[0, 0] = 0
        form(agent).learn(Transition(0, 0, 1.0, 0, terminated=True))
        assert agent.q[0, 0] == pytest.approx(rate)


def test_epsilon_falls_with_each_choice(form):
    falling = Falling.create(Schedule(1.0, 100.0, DECAYS.index("linear"), 0.0))
    agent = form(q_learning([[1, 0]], explorer=EpsilonGreedy(falling)))
    choices = [agent.choose(0) for _ in range(400)]
    assert (sum(choices[:200]), sum(choices[200:])) == (pytest.approx(50, abs=15), 0)


def test_a_half_life_of_one_gives_the_sample_average(form):
    agent = q_learning([[0, 0]], alpha=1.0, half_life=1.0)
    for reward in (2.0, 4.0, 9.0):
        form(agent).learn(Transition(0, 0, reward, 0, terminated=True))
    assert agent.q[0, 0] == pytest.approx(5)


def test_dyna_plans_value_back_along_the_route(form):
    agent = DynaQ(q_learning(np.zeros((3, 2)), alpha=1.0), Model.create(3, 2, slots=2), 30)
    form(agent).learn(Transition(0, 0, 0.0, 1))
    form(agent).learn(Transition(1, 0, 10.0, 2, terminated=True))
    assert agent.q[:, 0].tolist() == [9, 10, 0]


@pytest.mark.parametrize(
    ("arrivals", "expected"),
    [([1, 1, 1, 2], 5), ([1, 1, 1, 2, 3], 3)],  # 3/4 * 4 + 1/4 * 8; then 3 takes the slot of 2.
)
def test_dyna_plans_with_the_odds_and_not_the_last_outcome(form, arrivals, expected):
    direct = q_learning([[0, 0], [4, 0], [8, 0], [0, 0]], alpha=1.0, gamma=1.0)
    agent = DynaQ(direct, Model.create(4, 2, slots=2), 1)
    for next_state in arrivals:
        form(agent).learn(Transition(0, 0, 0.0, next_state))
    assert agent.q[0, 0] == expected


def test_prioritized_sweeping_works_back_from_the_surprise(form):
    agent = sweeping_agent(q_learning(np.zeros((4, 2)), alpha=1.0), Model.create(4, 2, slots=1), 2)
    for state in (0, 1):
        form(agent).learn(Transition(state, 0, 0.0, state + 1))
    form(agent).learn(Transition(2, 0, 10.0, 3, terminated=True))
    assert (agent.q[:, 0].tolist(), agent.updates[0]) == ([0, 9, 10, 0], 2)
    form(agent).learn(Transition(1, 0, 0.0, 3))  # Its one slot passes to the new outcome.
    assert agent.q[:, 0].tolist() == [0, 0, 10, 0]


@pytest.mark.parametrize(
    ("values", "epsilon", "shares"),
    [
        ([0, 0, 1, 0], 0.4, [0.1, 0.1, 0.7, 0.1]),
        ([1, 0, 1, 1], 0.0, [1 / 3, 0, 1 / 3, 1 / 3]),
        ([0, -np.inf, 1], 0.5, [0.25, 0, 0.75]),
    ],
)
def test_exploration_and_ties(form, values, epsilon, shares):
    agent = form(q_learning([values], epsilon=epsilon))
    counts = np.bincount([agent.choose(0) for _ in range(4000)], minlength=len(values))
    assert counts / 4000 == pytest.approx(shares, abs=0.025)
