"""Values and arrows by cell, to lay over a map."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.evaluation import greedy_route
from rl_robot.learning.exploration import QTable
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.world import World

OUT_OF_REACH = -5e4  # map-dyna's values stay finite where only a shut door leads on.
_MOST_ARROWS = 2500
_CHEVRON = np.array([-0.1 + 0.2j, 0.2, 0.2, -0.1 - 0.2j])  # Two strokes that point east, in cells.


def cell_states(q: QTable, per_cell: int, route: list[int]) -> NDArray[np.intp]:
    """For each cell, the state in which a route passes it, or else its best."""
    shown = np.arange(0, len(q), per_cell) + q.max(axis=1).reshape(-1, per_cell).argmax(axis=1)
    shown[[state // per_cell for state in route]] = route
    return shown


class Overlay:
    def __init__(self, world: World, mdp: Mdp, q: QTable) -> None:
        self._world, self._q = world, q
        self._states = greedy_route(mdp, q)
        self.route = [state // world.spaces.headings for state in self._states]  # Cells.

    @cached_property
    def q(self) -> QTable:
        """By cell. It is minus infinity where the goal is out of reach."""
        world = self._world
        q = self._q[cell_states(self._q, world.spaces.headings, self._states)]
        is_shut = (world.neighbour == np.arange(len(q))[:, None]).all(axis=1)
        return np.where(is_shut[:, None] | (q < OUT_OF_REACH), -np.inf, q)

    def shades(self) -> NDArray[np.int8]:
        """rows x columns: from 1 for the lowest value to 98 for the highest, and -1 for none."""
        values = self.q.max(axis=1)
        known, shades = np.isfinite(values), np.full(len(values) + 1, -1, np.int8)
        if known.any():
            above = values[known] - values[known].min()
            shades[:-1][known] = 1 + np.round(97 * above / (above.max() or 1))
        return shades[self._world.cells.state_at]

    def arrows(self, near: int) -> NDArray[np.complex128]:
        """The ends of their strokes in the map frame. A large floor gets those nearest a cell."""
        cells, q = self._world.cells, self.q
        prefers = (q.max(axis=1) > q.min(axis=1)) & (np.arange(len(q)) != self._world.goal)
        drawn, stops = np.flatnonzero(prefers), cells.stop_points
        drawn = drawn[np.argsort(abs(stops[drawn] - stops[near]))[:_MOST_ARROWS]]
        yaw = cells.floor.origin[2] + (1 - q[drawn].argmax(axis=1)) * np.pi / 2
        return (stops[drawn, None] + cells.size * np.outer(np.exp(1j * yaw), _CHEVRON)).ravel()
