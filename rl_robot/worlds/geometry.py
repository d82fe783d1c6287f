"""Exact distances and rays on a floor plan. The compiled parts work in image coordinates."""

import math

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, inlined
from rl_robot.worlds.floor import Floor, Point

Pixels = NDArray[np.bool_]

ROUNDING = 1e-6  # A disc that fits exactly must not fail by a rounding error.


@inlined
def _is_free(free: Pixels, column: int, row: int) -> bool:
    return 0 <= row < free.shape[0] and 0 <= column < free.shape[1] and free[row, column]


@inlined
def _point_to_pixel(point: Point, column: int, row: int) -> float:
    """Squared distance."""
    across = max(column - point[0], 0.0, point[0] - column - 1)
    down = max(row - point[1], 0.0, point[1] - row - 1)
    return across * across + down * down


@inlined
def _segment_to_pixel(a: Point, b: Point, column: int, row: int) -> float:
    """Squared distance. The nearest pair of points has an end of the segment or a corner."""
    nearest = min(_point_to_pixel(a, column, row), _point_to_pixel(b, column, row))
    dx, dy = b[0] - a[0], b[1] - a[1]
    length_squared = dx * dx + dy * dy
    if length_squared == 0:
        return nearest
    x, y = column + 0.5 - (a[0] + b[0]) / 2, row + 0.5 - (a[1] + b[1]) / 2
    boxes_overlap = 2 * abs(x) <= 1 + abs(dx) and 2 * abs(y) <= 1 + abs(dy)
    if boxes_overlap and 2 * abs(x * dy - y * dx) <= abs(dx) + abs(dy):
        return 0.0
    for corner in range(4):
        x, y = column + corner % 2 - a[0], row + corner // 2 - a[1]
        if 0 < x * dx + y * dy < length_squared:
            nearest = min(nearest, (x * dy - y * dx) ** 2 / length_squared)
    return nearest


@compiled
def gap(free: Pixels, a: Point, b: Point, reach: float) -> float:
    """Distance from the segment a-b to the nearest solid pixel, or `reach` if that is less."""
    left, right = min(a[0], b[0]), max(a[0], b[0])
    top, bottom = min(a[1], b[1]), max(a[1], b[1])
    middle, nearest = math.floor((top + bottom) / 2), reach
    # Rows are visited outward from the middle, so that a near wall ends the search early.
    for visit in range(2 * math.ceil((bottom - top) / 2 + reach) + 3):
        if visit // 2 - 1 > (bottom - top) / 2 + nearest or nearest == 0:
            break
        row = middle + (visit // 2 if visit % 2 == 0 else -1 - visit // 2)
        for column in range(math.floor(left - nearest), math.floor(right + nearest) + 1):
            if not _is_free(free, column, row):
                squared = _segment_to_pixel(a, b, column, row)
                if squared < nearest * nearest:
                    nearest = math.sqrt(squared)
    return nearest


def can_sweep(floor: Floor, a: Point, b: Point, radius: float) -> bool:
    """Whether a disc can slide from a to b, in metres in the map frame, touching nothing."""
    needed = radius / floor.resolution
    return gap(floor.free, floor.to_image(a), floor.to_image(b), needed) >= needed - ROUNDING


@compiled
def _gaps(
    free: Pixels, xs: NDArray[np.float64], ys: NDArray[np.float64], out: NDArray[np.float64]
) -> None:
    for i in range(len(out)):
        out[i] = gap(free, (xs[i], ys[i]), (xs[i], ys[i]), out[i])


def in_the_open(
    floor: Floor, points: NDArray[np.complex128], metres: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Whether each point, as x + iy in the map frame, lies that far from all that is solid."""
    gaps = metres / floor.resolution
    _gaps(floor.free, *floor.to_image((points.real, points.imag)), gaps)
    return gaps >= metres / floor.resolution - ROUNDING


@compiled
def _cast_rays(
    free: Pixels, origin: Point, angles: NDArray[np.float64], reach: float, out: NDArray[np.float64]
) -> None:
    """Walk each ray from pixel border to pixel border (Amanatides and Woo)."""
    for ray in range(len(angles)):
        dx, dy = math.cos(angles[ray]), -math.sin(angles[ray])
        per_column, per_row = 1 / max(abs(dx), 1e-12), 1 / max(abs(dy), 1e-12)
        column, row = math.floor(origin[0]), math.floor(origin[1])
        to_column = abs(column + (dx > 0) - origin[0]) * per_column
        to_row = abs(row + (dy > 0) - origin[1]) * per_row
        distance = 0.0
        while distance <= reach and _is_free(free, column, row):
            if to_column < to_row:
                distance, to_column = to_column, to_column + per_column
                column += 1 if dx > 0 else -1
            else:
                distance, to_row = to_row, to_row + per_row
                row += 1 if dy > 0 else -1
        out[ray] = distance if distance <= reach else np.inf


def ranges_from(
    floor: Floor, origin: Point, angles: NDArray[np.float64], reach: float
) -> NDArray[np.float64]:
    """Metres to the first solid pixel at each map-frame angle; infinity beyond `reach`."""
    ranges = np.empty(len(angles))
    angles = angles - floor.origin[2]
    _cast_rays(floor.free, floor.to_image(origin), angles, reach / floor.resolution, ranges)
    return ranges * floor.resolution
