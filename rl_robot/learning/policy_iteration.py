"""Policy iteration (Sutton and Barto, section 4.3)."""

import itertools
from collections.abc import Callable

import numpy as np

from rl_robot.errors import UserError
from rl_robot.learning.bellman import action_values, first_policy, nearly_best
from rl_robot.learning.chains import Chain
from rl_robot.learning.exploration import QTable
from rl_robot.worlds.mdp import Mdp


def policy_iteration(
    mdp: Mdp, gamma: float, on_round: Callable[[int, float], None] | None = None
) -> QTable:
    """q*(s, a), from `first_policy`. `on_round` gets the states that changed.

    A state keeps its actions unless another is better, so ties cannot trap it in a loop.
    """
    policy = first_policy(mdp, gamma)
    for number in itertools.count(1):
        values = Chain.of(mdp, policy).values(gamma)
        if not (values < np.inf).all():
            raise UserError("some loop of actions pays without limit; give a gamma below 1")
        q = action_values(mdp, gamma, values)
        best = nearly_best(q) & mdp.legal
        improves = (policy & ~best).any(axis=1)
        if on_round:
            on_round(number, int(np.count_nonzero(improves)))
        if not improves.any():
            break
        policy[improves] = best[improves]
    return q
