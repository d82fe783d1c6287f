"""Poses in the plane. A point is the complex number x + iy, so that a rotation is a product."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]


class Velocity(NamedTuple):
    forward: float  # m/s
    turn: float  # rad/s, to the left


STILL = Velocity(0.0, 0.0)


class Pose(NamedTuple):
    """A frame's place in its parent frame."""

    position: complex
    yaw: float

    @staticmethod
    def of(x: float, y: float, yaw: float) -> "Pose":
        return Pose(complex(x, y), yaw)

    @property
    def xy(self) -> tuple[float, float]:
        return self.position.real, self.position.imag

    def to_parent[OneOrMany: (complex, Points)](self, points: OneOrMany) -> OneOrMany:
        return points * cmath.rect(1, self.yaw) + self.position

    def to_local[OneOrMany: (complex, Points)](self, points: OneOrMany) -> OneOrMany:
        return (points - self.position) * cmath.rect(1, -self.yaw)

    def then(self, child: "Pose") -> "Pose":
        """`child`, given in this frame, as the parent sees it."""
        return Pose(self.to_parent(child.position), wrap(self.yaw + child.yaw))

    def inverse(self) -> "Pose":
        return Pose(self.to_local(0j), -self.yaw)

    def moved(self, distance: float, turn: float) -> "Pose":
        """After a short arc."""
        step = cmath.rect(distance, self.yaw + turn / 2)
        return Pose(self.position + step, wrap(self.yaw + turn))

    def separation(self, other: "Pose") -> float:
        """Metres apart or radians apart, whichever is more."""
        return max(abs(self.position - other.position), abs(wrap(self.yaw - other.yaw)))


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))
