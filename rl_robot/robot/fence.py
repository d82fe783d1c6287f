"""The edge of the floor that the robot may drive on, as points. It needs no Numba."""

import math

import numpy as np

from rl_robot.robot.pose import Points
from rl_robot.worlds.floor import Floor

_SPACING = 0.025  # m between points, at most. A 0.1 m disc dips under 1 mm between two.
_SLACK = 0.5  # m that the robot may move before the points near it are gathered anew.


class Fence:
    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self._centre, self._reach = 0j, -1.0
        self._points: Points = np.empty(0, np.complex128)

    def near(self, position: complex, reach: float) -> Points:
        """In the map frame: every edge point within `reach`, and some beyond."""
        if abs(position - self._centre) + reach > self._reach:
            self._centre, self._reach = position, reach + _SLACK
            self._points = self._gather(position, self._reach)
        return self._points

    def distance(self, position: complex, at_most: float) -> float:
        """To the nearest edge, from either side of it."""
        return float(np.abs(self._gather(position, at_most) - position).min(initial=at_most))

    def _gather(self, position: complex, reach: float) -> Points:
        floor = self.floor
        x, y = floor.to_image((position.real, position.imag))
        span = math.ceil(reach / floor.resolution) + 1
        rows, columns = (np.arange(int(at) - span, int(at) + span + 1) for at in (y, x))
        height, width = floor.free.shape
        free = floor.free[np.ix_(rows.clip(0, height - 1), columns.clip(0, width - 1))]
        free &= ((rows >= 0) & (rows < height))[:, None] & (columns >= 0) & (columns < width)
        along = np.linspace(0, 1, 1 + math.ceil(floor.resolution / _SPACING))
        row, column = np.nonzero(free[1:] != free[:-1])
        level = (columns[column] + 1j * rows[row + 1])[:, None] + along
        row, column = np.nonzero(free[:, 1:] != free[:, :-1])
        upright = (columns[column + 1] + 1j * rows[row])[:, None] + 1j * along
        pixels = np.unique(np.concatenate([level, upright]))
        xs, ys = floor.to_map((pixels.real, pixels.imag))
        return np.asarray(xs + 1j * ys)
