"""Choosing actions from a Q-table. An illegal action has the value minus infinity."""

import math

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.worlds.dice import Dice, below, uniform

QTable = NDArray[np.float64]  # states x actions


@inlined
def best_value(q: QTable, state: int) -> float:
    """max over a of Q(state, a)."""
    values = q[np.uint64(state)]
    if len(values) == 4:  # Grids: without the loop, planning is twice as fast.
        return max(max(values[0], values[1]), max(values[2], values[3]))
    best = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return best


@inlined
def greedy(q: QTable, state: int, dice: Dice) -> int:
    """An action of the highest value. Ties are broken at random."""
    values, best = q[np.uint64(state)], best_value(q, state)
    if len(values) == 4:  # Grids: finding a lone best action needs no branch.
        tied = values[0] == best, values[1] == best, values[2] == best, values[3] == best
        if 1 * tied[0] + 1 * tied[1] + 1 * tied[2] + 1 * tied[3] == 1:
            return int(1 * tied[1] + 2 * tied[2] + 3 * tied[3])
    ties, chosen = 0, 0
    for action in range(len(values)):
        if values[action] == best:
            ties += 1
            if ties == 1 or below(dice, ties) == 0:
                chosen = action
    return chosen


@inlined
def epsilon_greedy(q: QTable, state: int, epsilon: float, dice: Dice) -> int:
    """With chance epsilon any legal action, the greedy one included; else a greedy one."""
    if uniform(dice) >= epsilon:
        return greedy(q, state, dice)
    while True:
        action = below(dice, q.shape[1])
        if q[state, action] > -np.inf:
            return action


@inlined
def _weight(value: float, best: float, temperature: float) -> float:
    """exp(value / temperature), scaled so that the best has 1 and nothing overflows."""
    return math.exp((float(value) - float(best)) / temperature)


@inlined
def softmax(q: QTable, state: int, temperature: float, dice: Dice) -> int:
    """Action a with a chance in proportion to exp(Q(state, a) / temperature), which is above 0."""
    values, best = q[np.uint64(state)], best_value(q, state)
    total, chosen = 0.0, 0
    for action in range(len(values)):
        weight = _weight(values[action], best, temperature)
        total += weight
        if uniform(dice) * total < weight:  # Each takes over with its share of the weight so far.
            chosen = action
    return chosen


@inlined
def softmax_chances(
    q: QTable, state: int, temperature: float, chances: NDArray[np.float64]
) -> None:
    """Fill in the chance with which `softmax` takes each action."""
    best, total = best_value(q, state), 0.0
    for action in range(len(chances)):
        chances[action] = _weight(q[state, action], best, temperature)
        total += chances[action]
    for action in range(len(chances)):
        chances[action] /= total


@inlined
def ucb(q: QTable, state: int, tries: QTable, confidence: float, dice: Dice) -> int:
    """The highest Q(a) + c sqrt(ln t / N(a)), untried actions first (Sutton and Barto, 2.7).

    `tries` holds N, which the caller counts. Ties are broken at random.
    """
    values, counts, t = q[np.uint64(state)], tries[np.uint64(state)], 1.0
    for action in range(len(values)):
        t += counts[action]
    log_t, best, ties, chosen = math.log(t), -np.inf, 0, 0
    for action in range(len(values)):
        if values[action] == -np.inf:
            continue
        bound = np.inf
        if counts[action] > 0:
            bound = values[action] + confidence * math.sqrt(log_t / counts[action])
        if bound >= best:
            best, ties = bound, ties + 1 if bound == best else 1
            if ties == 1 or below(dice, ties) == 0:
                chosen = action
    return chosen


def greedy_actions(q: QTable) -> NDArray[np.bool_]:
    """For every state, the actions among which `greedy` draws."""
    return np.asarray(q == q.max(axis=1, keepdims=True))
