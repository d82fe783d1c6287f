"""From the values of states to those of actions, by the Bellman equation."""

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, inlined
from rl_robot.learning.exploration import QTable
from rl_robot.worlds.mdp import Mdp, outcomes
from rl_robot.worlds.reachability import Mask

Values = NDArray[np.float64]

ROUNDING = 1e-9  # Values that differ by less than this share are tied.


@inlined
def action_value(mdp: Mdp, gamma: float, values: Values, state: int, action: int) -> float:
    """The sum over s' and r of p(s', r | s, a) [r + gamma V(s')]."""
    first, end = outcomes(mdp, state, action)
    total = 0.0
    for i in range(first, end):
        total += mdp.probability[i] * (mdp.reward[i] + gamma * values[mdp.next_state[i]])
    return total


def action_values(mdp: Mdp, gamma: float, values: Values) -> QTable:
    """They are 0 in a terminal state, and minus infinity for an illegal action."""
    q = np.where(mdp.legal, 0.0, -np.inf)
    _fill(mdp, gamma, values, q)
    return q


@compiled
def _fill(mdp: Mdp, gamma: float, values: Values, q: QTable) -> None:
    for state in range(len(q)):
        for action in range(q.shape[1]):
            if mdp.legal[state, action] and not mdp.terminal[state]:
                q[state, action] = action_value(mdp, gamma, values, state, action)


def nearly_best(q: QTable) -> Mask:
    """For every state, the actions that are best but for rounding."""
    best = q.max(axis=1, keepdims=True)
    return np.asarray(q >= best - ROUNDING * np.abs(best))


def first_policy(mdp: Mdp, gamma: float) -> Mask:
    """It acts at random, but idles where that can go on for ever at no cost and others cost.

    Undiscounted, no backup shows that such a loop is worth 0, so a solver must begin in it.
    """
    if gamma < 1 or mdp.reward.min() >= 0:
        return mdp.legal.copy()
    pair = np.repeat(np.arange(mdp.legal.size), np.diff(mdp.first))
    idles, spoils = mdp.legal.copy(), mdp.reward != 0
    while (spoils & idles.flat[pair]).any():
        idles.flat[pair[spoils]] = False
        spoils = ~(idles.any(axis=1) | mdp.terminal)[mdp.next_state]
    return np.where(idles.any(axis=1, keepdims=True), idles, mdp.legal)
