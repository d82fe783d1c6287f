"""How long a move takes on clear floor, for a base that turns on the spot, and stops after."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rl_robot.settings import Settings
from rl_robot.worlds.cells import Cells

ARRIVED = 0.012  # m short of the target at which a drive ends.
AIMED = 0.08  # rad short of the heading at which a turn ends.


@dataclass(frozen=True, eq=False)
class Timing:
    cells: Cells
    settings: Settings

    @cached_property
    def drives(self) -> NDArray[np.float64]:
        """cells x moves: seconds for the drive, with the turns at its bends."""
        cells = self.cells
        stops = cells.stop_points
        seconds = self.drive(np.abs(stops[cells.neighbour] - stops[:, None]))
        for cell, move in cells.bent_moves():
            points = [complex(*xy) for xy in cells.path(cell, cells.neighbour[cell, move])]
            legs = np.diff(points)
            bends = np.array([abs(np.angle(after / before)) for before, after in pairwise(legs)])
            seconds[cell, move] = self.drive(np.abs(legs)).sum() + self._turn(bends).sum()
        return seconds

    @cached_property
    def turns(self) -> NDArray[np.float64]:
        """Seconds to face a move that lies 0, 1, 2 or 3 quarter turns from the heading."""
        return self._turn(np.array([0, 1, 2, 1]) * math.pi / 2)

    def drive(self, metres: NDArray[np.float64]) -> NDArray[np.float64]:
        limits = self.settings.max_speed, self.settings.max_acceleration
        return self._seconds(metres, *limits, ARRIVED)

    def _turn(self, radians: NDArray[np.float64]) -> NDArray[np.float64]:
        limits = self.settings.max_turn_rate, self.settings.max_turn_acceleration
        return self._seconds(radians, *limits, AIMED)

    def _seconds(
        self, way: NDArray[np.float64], top: float, rate: float, tolerance: float
    ) -> NDArray[np.float64]:
        """Speed up, cruise, then brake so that `way` left is always v lag + v^2 / (2 rate)."""
        lag, far = self.settings.reaction_time, np.maximum(way, tolerance)
        peak = np.minimum(top, (np.sqrt(lag**2 + 4 * far / rate) - lag) * rate / 2)
        last = np.minimum(peak, math.sqrt((lag * rate) ** 2 + 2 * rate * tolerance) - lag * rate)
        cruise = (far - peak**2 / rate - peak * lag) / peak
        braking = lag * np.log(peak / last) + (peak - last) / rate
        return np.where(way > tolerance, peak / rate + cruise + braking, 0.0)
