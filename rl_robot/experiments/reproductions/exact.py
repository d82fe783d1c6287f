"""The results that a solver gives, or that learning reaches exactly."""

from typing import Any

import numpy as np

from rl_robot import evaluate, solve, train
from rl_robot.experiments.reproductions.results import Figure, Reproduction, Result

_ONE_DECIMAL = 0.051
_BOARD_Q = {
    "S1": {"right": 25, "down": 25},
    "S2": {"right": 50, "down": 50, "left": 12.5},
    "S3": {"down": 100, "left": 25},
    "S4": {"right": 50, "up": 12.5},
    "S5": {"right": 100, "left": 25, "up": 25},
}
_RANDOM_VALUES = [
    [3.3, 8.8, 4.4, 5.3, 1.5],
    [1.5, 3.0, 2.3, 1.9, 0.5],
    [0.1, 0.7, 0.7, 0.4, -0.4],
    [-1.0, -0.4, -0.4, -0.6, -1.2],
    [-1.9, -1.3, -1.2, -1.4, -2.0],
]
_OPTIMAL_VALUES = [
    [22.0, 24.4, 22.0, 19.4, 17.5],
    [19.8, 22.0, 19.8, 17.8, 16.0],
    [17.8, 19.8, 17.8, 16.0, 14.4],
    [16.0, 17.8, 16.0, 14.4, 13.0],
    [14.4, 16.0, 14.4, 13.0, 11.7],
]
_MAZE_STEPS = [  # In reading order, row by row.
    *(14, 13, 12, 11, 10, 9),
    *(16, 15, 12, 8),
    *(16, 17, 6, 7),
    *(18, 19, 5),
    *(24, 20, 4, 3),
    *(23, 22, 21, 22, 2, 1),
]


def recycling_robot() -> Reproduction:
    """Example 3.3: search when the battery is high, and recharge when it is low."""
    solved = solve("recycling-robot")
    yield Result.near("v*(high) and v*(low)", [16.949, 15.254], solved.values, 5e-4, "recomputed")
    policy = [solved.world.action_names[action] for action in solved.q.argmax(axis=1)]
    yield Result.equal("the best actions", ["search", "recharge"], policy, "recomputed")


def gridworld() -> Reproduction:
    """Examples 3.5 and 3.8: the values of the random policy and of the best one."""
    random = evaluate("gridworld").values.reshape(5, 5)
    yield Result.near("random policy", _RANDOM_VALUES, random, _ONE_DECIMAL, "published")
    for method in "value-iteration", "policy-iteration":
        best = solve("gridworld", method).values.reshape(5, 5)
        yield Result.near(f"v* by {method}", _OPTIMAL_VALUES, best, _ONE_DECIMAL, "published")
    yield Result.near("v*(A), 10 / (1 - 0.9^5)", 24.4194, best[0, 1], 1e-4, "recomputed")
    sweeps = range(31)
    swept = np.array([evaluate("gridworld", sweeps=count).values for count in sweeps])
    curves = {"A": (sweeps, swept[:, 1]), "B": (sweeps, swept[:, 3]), "A'": (sweeps, swept[:, 21])}
    title = "Evaluating the random policy"
    yield Figure("gridworld", title, "Sweeps", "Value", curves, y_limits=(-2, 13))


def board() -> Reproduction:
    """COMP 138: Q-learning on the six-state board."""
    learned = _by_name(train("board", agent="q-learning", alpha=1))
    yield Result.equal("the final Q-table", _BOARD_Q, learned, "published")
    yield Result.equal(
        "the same by value iteration", _BOARD_Q, _by_name(solve("board")), "published"
    )


def lecture_maze() -> Reproduction:
    """CS 378: the maze in which every step pays -1."""
    values, trained = [-steps for steps in _MAZE_STEPS], train("lecture-maze", agent="dyna-q")
    yield Result.near("the 27 values", values, solve("lecture-maze").values[:-1], 0, "published")
    assert trained.q is not None
    yield Result.near(
        "those that Dyna-Q learns", values, trained.q.max(axis=1)[:-1], 0, "published"
    )


def _by_name(outcome: Any) -> dict[str, dict[str, float]]:
    world = outcome.world
    return {
        state: {a: v for a, v in zip(world.action_names, row, strict=True) if v > -np.inf}
        for state, row in zip(world.state_names[:-1], outcome.q.tolist(), strict=False)
    }


RESULTS = {
    "recycling-robot": recycling_robot,
    "gridworld": gridworld,
    "board": board,
    "lecture-maze": lecture_maze,
}
