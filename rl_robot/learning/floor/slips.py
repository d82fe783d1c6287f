"""Moves that go sideways: how often, cell by cell, and what that adds to the cost to go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, inlined
from rl_robot.learning.floor.doors import Doors, is_way
from rl_robot.learning.floor.routes import Routes, move_cost, state_after

_POOL_WEIGHT = 100.0  # Tries. A cell needs as many before its own count outweighs the floor's.
_MOST_SLIP = 0.95
_SETTLED = 1e-4  # Of a move's cost.


class Slips(NamedTuple):
    counts: NDArray[np.float64]  # (cells + 1) x 2: slips and tries. The last row is their total.
    surcharge: NDArray[np.float64]  # By state: the cost to go under slip, less that with none.
    cursor: NDArray[np.int64]  # One number: where the sweeps stand.
    bump_cost: float

    @staticmethod
    def create(cells: int, headings: int, bump_cost: float) -> "Slips":
        counts, surcharge = np.zeros((cells + 1, 2)), np.zeros(cells * headings)
        return Slips(counts, surcharge, np.zeros(1, np.int64), bump_cost)


@inlined
def is_slippery(slips: Slips) -> bool:
    return slips.counts[-1, 0] > 0


@inlined
def chance_of_slip(slips: Slips, cell: int) -> float:
    pooled = slips.counts[-1, 0] / (slips.counts[-1, 1] + 1)
    own = (slips.counts[cell, 0] + _POOL_WEIGHT * pooled) / (slips.counts[cell, 1] + _POOL_WEIGHT)
    return min(own, _MOST_SLIP)


@inlined
def open_sides(routes: Routes, doors: Doors, cell: int, move: int) -> int:
    left, right = (move + 3) & 3, (move + 1) & 3
    return 1 * is_way(doors, routes.neighbour, cell, left) + 1 * is_way(
        doors, routes.neighbour, cell, right
    )


@inlined
def count_try(slips: Slips, cell: int, sides: int, slipped: bool) -> None:
    """A slip into a wall looks like a bump, so a try counts only for its open sides."""
    for row in (cell, len(slips.counts) - 1):
        slips.counts[row, 0] += slipped
        slips.counts[row, 1] += max(sides / 2, 1.0 * slipped)


@called
def slippery_cost(slips: Slips, routes: Routes, doors: Doors, state: int, move: int) -> float:
    """-Q(s, a), with the outcomes that leave the robot in place solved for."""
    cell, heading = state // routes.headings, state % routes.headings
    if routes.neighbour[cell, move] == cell:
        return np.inf
    slip, total, moving = chance_of_slip(slips, cell), 0.0, 0.0
    for turn in (0, 1, 3):
        way, chance = (move + turn) & 3, slip / 2 if turn else 1 - slip
        if turn == 0 or is_way(doors, routes.neighbour, cell, way):
            after = state_after(routes, cell, way)
            beyond = routes.cost_to_go[after] + slips.surcharge[after]
            total += chance * (move_cost(routes, cell, heading, way) + beyond)
            moving += chance
    return (total + (1 - moving) * slips.bump_cost) / moving


@called
def sweep(slips: Slips, routes: Routes, doors: Doors, budget: int) -> None:
    """Value iteration on the surcharge, to and fro, until a whole pass changes next to nothing."""
    states, calm = len(slips.surcharge), 0
    while budget > 0 and calm < 2 * states:
        budget, slips.cursor[0] = budget - 1, (slips.cursor[0] + 1) % (2 * states)
        state, least = min(slips.cursor[0], 2 * states - 1 - slips.cursor[0]), np.inf
        if 0 < routes.cost_to_go[state] < np.inf:
            for move in range(4):
                least = min(least, slippery_cost(slips, routes, doors, state, move))
        updated = least - routes.cost_to_go[state] if least < np.inf else 0.0
        calm = calm + 1 if abs(updated - slips.surcharge[state]) < _SETTLED else 0
        slips.surcharge[state] = updated
