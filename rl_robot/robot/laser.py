"""Laser scans, and what their odd readings mean (REP 117)."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from rl_robot.robot.pose import Points

_SLACK = 0.1  # rad of the field of view that may be missing.


@dataclass(frozen=True, eq=False)
class Scan:
    stamp: float
    first_angle: float
    angle_step: float
    range_min: float
    range_max: float
    ranges: NDArray[np.float32]

    @cached_property
    def returned(self) -> NDArray[np.bool_]:
        """Beams that measured something. 0, NaN, +inf and values out of bounds did not."""
        return (self.ranges >= max(self.range_min, 1e-6)) & (self.ranges <= self.range_max)

    @property
    def is_well_formed(self) -> bool:
        numbers = self.first_angle, self.angle_step, self.range_min, self.range_max
        return all(map(math.isfinite, numbers)) and self.angle_step != 0 and len(self.ranges) > 1

    def points(self, beyond: float) -> Points:
        """What was hit, in the laser's frame. -inf is something too close to measure."""
        too_close = self.ranges == -np.inf
        ranges = np.where(too_close, self.range_min, self.ranges)
        hit = (self.returned | too_close) & (ranges >= beyond)
        return ranges[hit] * _directions(self.first_angle, self.angle_step, len(ranges))[hit]

    def reaches(self, points: Points) -> NDArray[np.bool_]:
        """Whether the beam towards each point, in the laser's frame, went at least that far."""
        turned = (np.angle(points) - self.first_angle) / self.angle_step + 0.5
        beam = (turned % (math.tau / abs(self.angle_step))).astype(np.intp)
        empty = (self.ranges == 0) | (self.ranges > self.range_max)
        lengths = np.append(np.where(empty, self.range_max, self.ranges), np.nan)
        return np.abs(points) <= lengths[np.minimum(beam, len(self.ranges))]

    def faces(self, direction: float) -> bool:
        """Whether the beams cover the half circle around a direction in the laser's frame."""
        span = self.angle_step * (len(self.ranges) - 1)
        off_middle = abs(math.remainder(direction - self.first_angle - span / 2, math.tau))
        return min(math.pi, off_middle + math.pi / 2) <= abs(span) / 2 + _SLACK


@lru_cache(maxsize=64)
def _directions(first_angle: float, angle_step: float, beams: int) -> Points:
    return np.exp(1j * (first_angle + angle_step * np.arange(beams)))
