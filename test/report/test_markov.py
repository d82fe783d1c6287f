import numpy as np
import pytest

from rl_robot import load_world, report
from rl_robot.experiments.records.markov import markov_test
from rl_robot.worlds.simulator import Simulator
from support.logs import steps_of
from support.maps import write_grid
from support.mocked import QUICK, Graph

ROOM = ("S..", "...", "..G")


def walk(seed, keeps_heading, steps=300, **settings):
    """At random, on a slippery floor with noisy timings."""
    world = load_world(write_grid(*ROOM), reward="seconds", slip=0.1, **settings)
    simulator, dice = Simulator.create(world.mdp, 1000, seed), np.random.default_rng(seed)
    rows, state, lost = [], simulator.reset(), 1 if keeps_heading else 4
    for action in dice.integers(4, size=steps).tolist():
        step = simulator.step(state, action)
        rows.append(
            (state // lost, action, step.next_state // lost, step.reward * dice.normal(1, 0.1))
        )
        state = simulator.reset() if step.terminated else step.next_state
    return steps_of(rows)


def test_it_fires_without_the_heading_and_is_quiet_with_it():
    without, with_it = (
        [markov_test(walk(seed, keeps, steps=600)).too_coarse for seed in range(20)]
        for keeps in (False, True)
    )
    assert without.count(True) >= 19 and with_it.count(True) <= 1
    assert with_it.count(False) >= 15


def test_its_p_values_are_even_where_the_state_is_markov():
    tests = [markov_test(walk(seed, keeps_heading=True)) for seed in range(30)]
    assert 0.35 < np.mean([test.reward.p for test in tests]) < 0.65
    assert np.mean([test.next_state.p for test in tests]) > 0.35


def meetings(after_1, after_2):
    """State 0 is reached 20 times each from 1 and from 2. Each gives its next state and reward."""
    return steps_of([(1, 0, 0, -1), (0, 0, *after_1), (2, 0, 0, -1), (0, 0, *after_2)] * 20)


def test_a_reward_that_the_step_before_decides():
    test = markov_test(meetings((3, -1), (3, -3)))
    # Each reward is 1 from the mean of -2, and chance explains 1/39 of that variance.
    assert test.reward.gain == pytest.approx((38 / 39) ** 0.5 / 2, abs=0.005)
    assert (test.steps, test.comparable, test.reward.p) == (40, 40, 1 / 200)
    assert test.example == (0, 0, [(2, 0, -3), (1, 0, -1)])
    assert test.too_coarse and test.next_state == (0, 1, False)


def test_a_next_state_that_the_step_before_decides():
    test = markov_test(meetings((3, -1), (4, -1)))
    # A coin's Brier score is 1/2, and certainty's is 0.
    assert test.next_state.gain == pytest.approx(38 / 39 / 2, abs=0.005)
    assert test.too_coarse and not test.reward.matters


def test_a_sure_but_tiny_effect_is_no_alarm():
    test = markov_test(meetings((3, -2), (3, -2.1)))
    assert test.reward.p == 1 / 200 and test.too_coarse is False


def test_a_turn_shows_though_no_state_is_met_more_than_twice():
    rows = []
    for state in range(0, 60, 3):
        rows += [(state + 1, 0, state, -1), (state, 0, 99, -1)]
        rows += [(state + 2, 1, state, -1), (state, 0, 99, -2)]
    assert markov_test(steps_of(rows)).too_coarse


def test_one_route_driven_again_and_again_proves_nothing():
    test = markov_test(steps_of([(0, 0, 1, -1), (1, 0, 2, -2), (2, 0, 3, -1)] * 50))
    assert (test.steps, test.comparable, test.too_coarse) == (100, 0, None)
    assert markov_test(steps_of([])).too_coarse is None


@pytest.mark.slow
@pytest.mark.parametrize(("state", "verdict"), [("cell", True), ("cell,heading", False)])
def test_the_nodes_own_log_shows_whether_the_heading_is_needed(mock_ros, state, verdict):
    task = {"world": write_grid("S..", "..G"), "reward": "seconds", "state": state, "steps": 250}
    noisy = {"agent": "q-learning", "epsilon": 1, "motion_noise": 0.03, "laser_beams": "60,60"}
    Graph(mock_ros, **task | noisy | QUICK).finish(timeout=2000)
    assert report("run")["runs"][0]["too_coarse"] is verdict
    with open("report.html", encoding="utf-8") as page:
        assert ("Try state: [cell, heading]" in page.read()) is verdict
