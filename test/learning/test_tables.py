"""Solving, evaluating and learning finite MDPs."""

import dataclasses

import gymnasium
import numpy as np
import pytest

from rl_robot import UserError, evaluate, solve, train
from rl_robot.settings import AGENT_NAMES
from rl_robot.worlds.plans import TABLES
from rl_robot.worlds.tables.gym import is_toy_text
from support.tables import values_by_linear_programming, write_table

both_methods = pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
TAXI = next(name for name in ("Taxi-v4", "Taxi-v3") if name in gymnasium.registry)
CLIFF = next(name for name in ("CliffWalking-v1", "CliffWalking-v0") if name in gymnasium.registry)
every_gym = pytest.mark.parametrize("name", ["FrozenLake-v1", CLIFF, TAXI])


@both_methods
@pytest.mark.parametrize("seed", range(25))
def test_random_mdps_agree_with_linear_programming(seed, method):
    random = np.random.default_rng(seed)
    states, gamma, rows = int(random.integers(1, 15)), random.choice([0.5, 0.9, 0.999, 1]), []
    for state in range(states):
        for action in random.permutation(4)[: random.integers(1, 5)]:
            afters = random.integers(states, size=random.integers(1, 4)).tolist()
            afters += [None] * bool(gamma == 1 or random.random() < 0.2 or not rows)
            chances = random.dirichlet(np.ones(len(afters))).tolist()
            rows += [
                (state, action, a, random.normal(), p) for a, p in zip(afters, chances, strict=True)
            ]
    lines = "".join(f"\n- [{s}, a{a}, {after}, {r!r}, {p!r}]" for s, a, after, r, p in rows)
    solved = solve(write_table(f"terminal: [None]\ntransitions:{lines}"), method, gamma=gamma)
    expected = values_by_linear_programming(rows, states, gamma)
    assert solved.values[:states] == pytest.approx(expected, rel=1e-6, abs=1e-6)


@both_methods
@every_gym
def test_gymnasiums_tables_agree_with_linear_programming(name, method):
    table, solved = gymnasium.make(name).unwrapped.P, solve(f"gym:{name}", method)
    rows = [
        (state, action, None if ends else after, reward, chance)
        for state in table
        for action in table[state]
        for chance, after, reward, ends in table[state][action]
    ]
    live = ~solved.world.mdp.terminal[: len(table)]
    expected = values_by_linear_programming(rows, len(table), 0.99)
    assert solved.values[: len(table)][live] == pytest.approx(expected[live], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "agent"),
    [
        (f"gymnasium:{CLIFF}", "dyna-q"),
        *((name, "q-learning") for name in ("FrozenLake-v1", CLIFF, TAXI)),
        *(
            pytest.param(f"gymnasium:{name}", agent, marks=pytest.mark.slow)
            for name in ("FrozenLake-v1", CLIFF, TAXI)
            for agent in ("q-learning", "prioritized-sweeping")
        ),
    ],
)
def test_learners_reach_the_optimum_on_gymnasium(name, agent):
    trained = train(f"gym:{name}", agent=agent)
    assert trained.greedy_value == pytest.approx(trained.optimal_value)


@every_gym
def test_drawing_from_gymnasiums_table_is_like_stepping_it(name):
    options = {"agent": "q-learning", "epsilon": 1, "episodes": 30 if name == CLIFF else 200}
    drawn, stepped = (train(f"gym:{how}{name}", **options).history for how in ("", "gymnasium:"))
    for column in ("steps", "reward", "terminated"):
        error = np.hypot(drawn[column].std(), stepped[column].std()) / len(drawn) ** 0.5
        assert abs(drawn[column].mean() - stepped[column].mean()) <= 4 * error


def test_only_an_environment_that_is_just_its_table_is_drawn_from(monkeypatch):
    spec = gymnasium.spec(TAXI)
    fickle = dataclasses.replace(spec, id="Fickle-v0", kwargs={"fickle_passenger": True})
    monkeypatch.setitem(gymnasium.registry, fickle.id, fickle)
    names = TAXI, f"gymnasium:{TAXI}", fickle.id, "CartPole-v1"
    assert [is_toy_text(f"gym:{name}") for name in names] == [True, False, False, False]


def test_an_environment_with_secret_rules_is_learned_but_not_solved():
    trained = train("gym:Blackjack-v1", agent="q-learning", steps=3000)
    assert trained.optimal_value is None
    assert trained.q[np.ravel_multi_index((20, 10, 0), (32, 11, 2))].argmax() == 0  # Stick.
    with pytest.raises(UserError, match="does not expose"):
        solve("gym:Blackjack-v1")


@pytest.mark.parametrize(("name", "cause"), [("Pendulum-v1", "discrete"), ("Nope-v0", "Nope")])
def test_an_unfit_environment_is_refused(name, cause):
    with pytest.raises(UserError, match=cause):
        train(f"gym:{name}")


@pytest.mark.parametrize("world", TABLES)
def test_q_learning_reaches_every_built_in_optimum(world):
    runs = [train(world, agent="q-learning", seed=seed) for seed in range(10)]
    assert [run.greedy_value for run in runs] == pytest.approx([runs[0].optimal_value] * 10)


@pytest.mark.parametrize("agent", AGENT_NAMES)
def test_every_agent_keeps_to_each_states_own_actions(agent):
    trained = train("recycling-robot", agent=agent)
    assert trained.q[0, 2] == -np.inf
    assert trained.greedy_value == pytest.approx(16.949, abs=1e-3)


@pytest.mark.parametrize("exploration", ["softmax", "ucb"])
def test_the_bandits_ways_to_explore_serve_an_mdp(exploration):
    runs = [train("cliff", exploration=exploration, seed=seed) for seed in range(10)]
    assert {run.greedy_steps for run in runs} == {13}


@pytest.mark.parametrize("agent", AGENT_NAMES)
def test_a_resumed_run_equals_an_unbroken_one_across_a_change_of_walls(agent):
    settings = {"agent": agent, "exploration_half_life": 500}
    train("blocking-maze", steps=700, out="run", **settings)
    resumed = train("blocking-maze", steps=1500, out="run", resume=True)
    assert np.array_equal(resumed.q, train("blocking-maze", steps=1500, **settings).q)
    assert resumed.optimal_steps == 16


def test_double_q_goes_on_from_a_policy():
    first = train("board", out="first")
    assert np.array_equal(train("board", agent="double-q", policy="first", steps=50).q, first.q)


@both_methods
def test_a_loop_that_pays_for_ever_is_refused(method):
    table = write_table("terminal: [end]\ntransitions: [[a, stay, a, 1], [a, go, end, 0]]")
    with pytest.raises(UserError, match="without limit"):
        solve(table, method)


def test_a_chain_settles_to_its_stationary_distribution():
    chain = evaluate("weather").chain
    assert chain.after(2) == pytest.approx([0.8 * 0.8 + 0.2 * 0.6, 0.24])
    assert chain.stationary() == pytest.approx([0.75, 0.25])


def test_a_periodic_chain_has_a_stationary_distribution():
    table = write_table("chain: [[in, a, 1], [a, b, 1], [b, a, 1]]")
    assert evaluate(table).chain.stationary() == pytest.approx([0, 0.5, 0.5])


def test_the_gamblers_ruin():
    rows = [[n, n + step, "1/2"] for n in (1, 2, 3) for step in (-1, 1)]
    ruin = evaluate(write_table(f"start: 1\nterminal: [0, 4]\nchain: {rows}"))
    assert ruin.chain.steps_to_end() == pytest.approx([3, 4, 3, 0, 0])  # n (4 - n)
    assert ruin.chain.stationary() == pytest.approx([0, 0, 0, 0.75, 0.25])
    assert ruin.chain.on_policy() == pytest.approx([3 / 6, 2 / 6, 1 / 6, 0, 0])


def test_a_policy_by_names_and_by_sweeps():
    policy = {"HIGH": "wait", "low": "recharge"}
    assert evaluate("recycling-robot", policy).values == pytest.approx([10, 9])
    assert evaluate("recycling-robot", policy, sweeps=2).values == pytest.approx([1.9, 0.9])


def test_a_run_folder_and_the_optimum_are_policies():
    train("maze", out="first")
    assert evaluate("maze", "first").expected_steps == pytest.approx(14)
    assert evaluate("maze", "optimal").start_value == pytest.approx(-14)
    with pytest.raises(UserError, match="the policy in first is for"):
        evaluate("board", "first")


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"full": "wait"}, "'full'"),
        ({"high": "recharge"}, "which has search, wait"),
        (np.ones((2, 3)), "state 'high'"),
        (np.ones(3), "shape"),
    ],
)
def test_an_unsound_policy_is_refused(policy, cause):
    with pytest.raises(UserError, match=cause):
        evaluate("recycling-robot", policy)
