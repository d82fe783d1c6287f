import numpy as np
import pytest

from rl_robot import load_world, solve
from rl_robot.learning.evaluation import expected_steps
from support.maps import write_grid


def test_values_by_hand():
    solved = solve(write_grid("S..G"), gamma=0.5)
    assert solved.q.max(axis=1).tolist() == [-1.75, -1.5, -1, 0]
    assert solved.optimal_steps == 3


def test_slip_in_a_corridor_stretches_each_move():
    assert solve("corridor", slip=0.2).optimal_steps == pytest.approx(5 / 0.8)


def test_a_cut_off_cell_has_no_finite_value():
    assert solve(write_grid("SG#.")).q.max(axis=1).tolist() == [-1, 0, -np.inf]


@pytest.mark.parametrize("seed", range(8))
def test_values_agree_with_dense_value_iteration(seed):
    random = np.random.default_rng(seed)
    squares = np.where(random.random((5, 6)) < 0.25, "#", ".")
    squares[0], squares[:, -1] = ".", "."
    slip, gamma = random.uniform(0, 0.8), random.choice([0.8, 1])
    solved = solve(
        write_grid(*map("".join, squares)), start="0,0", goal="5,4", slip=slip, gamma=gamma
    )
    leads_to, values = solved.world.cells.neighbour, np.zeros(len(solved.q))
    for _ in range(3000):
        after = -1 + gamma * values[leads_to]
        sideways = (after[:, [1, 2, 3, 0]] + after[:, [3, 0, 1, 2]]) / 2
        values = ((1 - slip) * after + slip * sideways).max(axis=1)
        values[solved.world.goal] = 0
    reachable = np.isfinite(solved.q.max(axis=1))
    assert solved.q.max(axis=1)[reachable] == pytest.approx(values[reachable], abs=1e-6)


def test_an_untrained_table_scores_as_a_random_walk():
    mdp = load_world("maze").mdp
    # The exact mean for Sutton and Barto's maze, computed independently.
    assert expected_steps(mdp, np.zeros((mdp.states, 4))) == pytest.approx(868.7, abs=0.05)


def test_a_policy_that_may_loop_has_no_score():
    mdp = load_world(write_grid(".SG")).mdp
    q = np.array([[0, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]], float)
    assert expected_steps(mdp, q) is None
    q[0] = 0, 1, 0, 0
    assert expected_steps(mdp, q) == 3  # T = 1 + (1 + T) / 2
