"""Value iteration (Sutton and Barto, section 4.4): the exact reference for every learner."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rl_robot.compiling import compiled
from rl_robot.learning.bellman import (
    ROUNDING,
    Values,
    action_value,
    action_values,
    first_policy,
    nearly_best,
)
from rl_robot.learning.exploration import QTable
from rl_robot.learning.sweeps import TOLERANCE, settle
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.reachability import States, outward_from_goal

_NUDGE = 2 * ROUNDING
_IN_SIGHT = 1000 * ROUNDING  # Of a value. Where the goal adds that much, no tie is rounding's.
_MOST_SWEEPS = 10_000  # Policy iteration then takes over, and also tells if there is no answer.


def optimal_q(
    mdp: Mdp, gamma: float, on_sweep: Callable[[int, float], None] | None = None
) -> QTable:
    """q*(s, a). Undiscounted, it is minus infinity where the goal is out of reach.

    Sweeps run outward from the goal and start from pessimistic values, so one sweep carries the
    news of the goal everywhere. `on_sweep` gets the sweep's number and its largest change.
    """
    order, values = _beginning(mdp, gamma)
    if settle(partial(_sweep, mdp, gamma, values), order, _MOST_SWEEPS, on_sweep):
        return action_values(mdp, gamma, values)
    from rl_robot.learning.policy_iteration import policy_iteration  # SciPy is slow to import.

    return policy_iteration(mdp, gamma)


def heading_for_the_goal(mdp: Mdp, gamma: float, q: QTable) -> QTable:
    """q* of a floor, with its ties broken by the undiscounted values.

    Far from the goal, discounted values agree but for rounding, and would choose at random.
    """
    if gamma == 1:
        return q
    value = q.max(axis=1, keepdims=True)
    at_best_never_arriving = mdp.reward.max() / (1 - gamma)
    if (value[outward_from_goal(mdp, mdp.legal)] > at_best_never_arriving * (1 - _IN_SIGHT)).all():
        return q
    tied = nearly_best(q)
    chosen = tied & nearly_best(np.where(tied, optimal_q(mdp, 1.0), -np.inf))
    return np.where(chosen, value, np.minimum(q, value - _NUDGE * np.abs(value)))


def _beginning(mdp: Mdp, gamma: float) -> tuple[States, Values]:
    """The states to sweep, and values that are no better than the best."""
    order = outward_from_goal(mdp, mdp.legal)
    values = np.where(mdp.terminal, 0.0, -np.inf)
    if gamma < 1:
        values[order] = 0
        order = np.append(order, np.flatnonzero(values).astype(np.uint32))
        values[order] = min(mdp.reward.min(), 0) * min(len(order), 1 / (1 - gamma))
    elif mdp.reward.max() < 0:
        values[order] = mdp.reward.min() * len(order)
    else:  # A loop that costs nothing would keep any guess, so the first values must be real ones.
        from rl_robot.learning.chains import Chain

        values = Chain.of(mdp, first_policy(mdp, gamma)).values(gamma)
    return order, values


@compiled
def _sweep(mdp: Mdp, gamma: float, values: Values, order: States) -> tuple[float, int]:
    """V(s) <- max_a Q(s, a), in place."""
    change, settled = 0.0, 0
    for state in order:
        best = -np.inf
        for action in range(mdp.legal.shape[1]):
            if mdp.legal[state, action]:
                best = max(best, action_value(mdp, gamma, values, state, action))
        change = max(change, abs(best - values[state]) / max(1.0, abs(best)))
        settled += change <= TOLERANCE / 10
        values[state] = best
    return change, settled
