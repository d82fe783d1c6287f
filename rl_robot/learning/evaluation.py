"""What a Q-table's greedy policy costs, computed exactly and not by sampling."""

from functools import partial

import numpy as np

from rl_robot.compiling import compiled
from rl_robot.learning.bellman import Values
from rl_robot.learning.exploration import QTable, greedy_actions
from rl_robot.learning.sweeps import TOLERANCE, settle
from rl_robot.worlds.mdp import Mdp, outcomes
from rl_robot.worlds.reachability import Mask, States, outward_from_goal, reached_from_start

_MAX_SWEEPS = 200  # A policy that needs more wanders, and is quicker to solve for directly.
_NEVER = 1e12  # Steps. Beyond this, doubles cannot tell a slow policy from a stuck one.


def expected_steps(mdp: Mdp, q: QTable) -> float | None:
    return expected_total(mdp, q, np.ones(len(mdp.reward)))


def steps_and_cost(mdp: Mdp, q: QTable) -> tuple[float | None, float | None]:
    """The cost is minus the sum of the rewards."""
    steps = expected_steps(mdp, q)
    return steps, steps if (mdp.reward == -1).all() else expected_total(mdp, q, -mdp.reward)


def expected_total(mdp: Mdp, q: QTable, costs: Values) -> float | None:
    """The expected sum of each outcome's cost from the start, with ties broken at random.

    None if the policy may never arrive.
    """
    chosen = greedy_actions(q) & mdp.legal
    visited = reached_from_start(mdp, chosen) & ~mdp.terminal
    order = outward_from_goal(mdp, chosen & visited[:, None])
    if len(order) < np.count_nonzero(visited):
        return None
    steps = np.zeros(mdp.states)
    if not settle(partial(_sweep, mdp, costs, chosen, steps), order, _MAX_SWEEPS):
        from rl_robot.learning.chains import Chain  # Slow to import, and seldom needed.

        steps = Chain.of(mdp._replace(reward=costs), chosen & visited[:, None]).values(1.0)
    return round(float(steps[mdp.start]), 6) if 0 < steps[mdp.start] < _NEVER else None


@compiled
def _sweep(
    mdp: Mdp, costs: Values, chosen: Mask, steps: Values, order: States
) -> tuple[float, int]:
    """T(s) <- the mean of the cost + T(s')."""
    change, settled = 0.0, 0
    for state in order:
        total, choices = 0.0, 0
        for action in range(chosen.shape[1]):
            if chosen[state, action]:
                choices += 1
                first, end = outcomes(mdp, state, action)
                for i in range(first, end):
                    total += mdp.probability[i] * (costs[i] + steps[mdp.next_state[i]])
        updated = total / choices
        change = max(change, abs(updated - steps[state]) / updated)
        settled += change <= TOLERANCE / 10
        steps[state] = updated
    return change, settled


def greedy_route(mdp: Mdp, q: QTable) -> list[int]:
    """The states that the policy passes when no move slips, up to the goal or a repeat."""
    route, state = {}, mdp.start
    while state not in route:
        route[state] = True
        if not mdp.terminal[state]:
            first, _ = outcomes(mdp, state, int(q[state].argmax()))
            state = int(mdp.next_state[first])
    return list(route)
