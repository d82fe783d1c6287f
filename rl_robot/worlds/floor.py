"""A floor plan: which pixels are free, and where they lie in the map frame."""

import hashlib
import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
type Coordinates = NDArray[np.float64]  # One coordinate of many points.

MAX_PIXELS = 100_000_000
MAX_CELLS = 25_000_000

_MAX_SAMPLED_RATIO = 20  # Of a mask's pixel size to the map's. The samples grow with its square.


@dataclass(frozen=True, eq=False)
class Floor:
    """Image coordinates count pixels right and down from the top left corner.

    Each pixel that is not free is a solid square, and so is everything beyond the image.
    """

    free: NDArray[np.bool_]
    resolution: float  # m per pixel
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Pose of the bottom left corner.
    ignored_yaw: float = 0.0  # rad. The map's own origin yaw, if `origin` omits it.

    def drop_yaw(self) -> "Floor":
        """The same pixels along the map frame's axes, as AMCL and Nav2's costmaps place them."""
        x, y, yaw = self.origin
        return replace(self, origin=(x, y, 0.0), ignored_yaw=yaw) if yaw else self

    @cached_property
    def digest(self) -> str:
        """Of the pixels and the origin. Stored policies hold it, so it must never change."""
        digest = hashlib.sha256(np.packbits(self.free).tobytes())
        digest.update(repr((self.free.shape, self.origin)).encode())
        return digest.hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Floor):
            return NotImplemented
        return (self.resolution, self.digest) == (other.resolution, other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def to_image[Axis: (float, Coordinates)](self, point: tuple[Axis, Axis]) -> tuple[Axis, Axis]:
        x, y, yaw = point[0] - self.origin[0], point[1] - self.origin[1], self.origin[2]
        right, up = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
        return right / self.resolution, len(self.free) - up / self.resolution

    def to_map[Axis: (float, Coordinates)](self, pixel: tuple[Axis, Axis]) -> tuple[Axis, Axis]:
        right, up = pixel[0] * self.resolution, (len(self.free) - pixel[1]) * self.resolution
        x, y, yaw = self.origin
        return (
            x + right * math.cos(yaw) - up * math.sin(yaw),
            y + right * math.sin(yaw) + up * math.cos(yaw),
        )

    def contains(self, point: Point) -> bool:
        column, row = self.to_image(point)
        return bool(0 <= row < self.free.shape[0] and 0 <= column < self.free.shape[1])

    def is_free(self, point: Point) -> bool:
        column, row = self.to_image(point)
        return self.contains(point) and bool(self.free[int(row), int(column)])

    def covered_by(self, mask: "Floor") -> NDArray[np.bool_]:
        """Which pixels lie under a solid pixel of `mask`, whatever its scale and origin."""
        is_coarse = mask.resolution > _MAX_SAMPLED_RATIO * self.resolution
        covered = self._look_up_corners(mask) if is_coarse else np.zeros_like(self.free)
        rows, columns = np.nonzero(~mask.free)
        # Points across each solid pixel, close enough together to land in every pixel here.
        samples = 2 + math.floor(1.5 * mask.resolution / self.resolution)
        offsets = np.linspace(0.01, 0.99, samples)
        if is_coarse:  # Only the pixels that contain a corner of a mask pixel are left to find.
            inset = 0.01 * self.resolution / mask.resolution
            offsets = np.array([inset, 1 - inset])
        for down, right in itertools.product(offsets, repeat=2):
            x, y = self.to_image(mask.to_map((columns + right, rows + down)))
            inside = (x >= 0) & (x < covered.shape[1]) & (y >= 0) & (y < covered.shape[0])
            covered[y[inside].astype(np.intp), x[inside].astype(np.intp)] = True
        return covered

    def _look_up_corners(self, mask: "Floor") -> NDArray[np.bool_]:
        """Which pixels have a corner under a solid pixel of `mask`."""
        covered, is_solid = np.zeros_like(self.free), np.pad(~mask.free, 1)
        columns, offsets = np.arange(covered.shape[1], dtype=np.float64), (0.01, 0.99)
        for row, down, right in itertools.product(range(len(covered)), offsets, offsets):
            corners = self.to_map((columns + right, np.full_like(columns, row + down)))
            x, y = mask.to_image(corners)
            mask_rows = (y + 1).clip(0, is_solid.shape[0] - 1).astype(np.intp)
            mask_columns = (x + 1).clip(0, is_solid.shape[1] - 1).astype(np.intp)
            covered[row] |= is_solid[mask_rows, mask_columns]
        return covered
