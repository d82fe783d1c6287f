"""Fitting cells to a floor plan so that doors stay open. All lengths here are in pixels.

Cell centres alone lose rooms, because few doors line up with them. So each cell's stop point
is shifted to the clearest floor inside it, and a move may bend on its way.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, inlined
from rl_robot.worlds.floor import Point
from rl_robot.worlds.geometry import ROUNDING, Pixels, gap

EAST_SIDE, SOUTH_SIDE = 0, 1
# The ways across a side. ONE_BEND bends on the side itself. SQUARE_ON lines up with a door first.
SHUT, STRAIGHT, ONE_BEND, SQUARE_ON = range(4)

_SAMPLES = 20  # Candidate points per side of a cell.
_PULL_TO_MIDDLE = 1e-3  # Breaks ties in clearance.


class Fit(NamedTuple):
    free: Pixels
    cell: float
    top: float  # Where the first row of cells begins.
    needed: float  # The gap that the robot needs.
    ample: float  # The gap beyond which more room is no better.


@compiled
def place_stops(fit: Fit, has_stop: NDArray[np.bool_], shift: NDArray[np.float64]) -> None:
    """Find each cell's stop point, as a shift from its centre."""
    for row in range(has_stop.shape[0]):
        for column in range(has_stop.shape[1]):
            room, right, down = _clearest_point(fit, _centre(fit, row, column))
            has_stop[row, column] = room >= fit.needed - ROUNDING
            shift[row, column, 0], shift[row, column, 1] = right, down


@inlined
def _centre(fit: Fit, row: int, column: int) -> Point:
    return (column + 0.5) * fit.cell, fit.top + (row + 0.5) * fit.cell


@inlined
def _clearest_point(fit: Fit, centre: Point) -> tuple[float, float, float]:
    best = best_score = gap(fit.free, centre, centre, fit.ample)
    best_right = best_down = 0.0
    if best >= fit.ample:
        return best, 0.0, 0.0
    spacing = fit.cell / _SAMPLES
    for i in range(1, _SAMPLES):
        j = 1
        while j < _SAMPLES:
            right, down = j * spacing - fit.cell / 2, i * spacing - fit.cell / 2
            point = centre[0] + right, centre[1] + down
            room = gap(fit.free, point, point, fit.ample)
            score = room - _PULL_TO_MIDDLE * math.sqrt(right * right + down * down)
            if score > best_score:
                best, best_score, best_right, best_down = room, score, right, down
            # The gap grows no faster than the point moves, so nearer candidates cannot win.
            j += max(1, int((max(best_score, fit.needed) - room) / spacing))
    return best, best_right, best_down


@compiled
def find_passages(
    fit: Fit,
    has_stop: NDArray[np.bool_],
    shift: NDArray[np.float64],
    passage: NDArray[np.uint8],
    along: NDArray[np.float64],
) -> None:
    """For each cell's east and south side, the simplest way across, and where it crosses."""
    rows, columns = has_stop.shape
    for row in range(rows):
        for column in range(columns):
            for side in (EAST_SIDE, SOUTH_SIDE):
                row2, column2 = row + (side == SOUTH_SIDE), column + (side == EAST_SIDE)
                inside = row2 < rows and column2 < columns
                if inside and has_stop[row, column] and has_stop[row2, column2]:
                    a, b = _stop(fit, shift, row, column), _stop(fit, shift, row2, column2)
                    way = _simplest_way(fit, a, b, _centre(fit, row, column), side)
                    passage[side, row, column], along[side, row, column] = way


@inlined
def _stop(fit: Fit, shift: NDArray[np.float64], row: int, column: int) -> Point:
    x, y = _centre(fit, row, column)
    return x + shift[row, column, 0], y + shift[row, column, 1]


@inlined
def waypoints(
    shape: int, a: Point, b: Point, centre: Point, cell: float, side: int, along: float
) -> tuple[Point, Point]:
    """The bends between stop points a and b, for a way that crosses a's side at `along`."""
    if side == EAST_SIDE:
        x, y = centre[0] + cell / 2, centre[1] + along
        return ((x, y), (x, y)) if shape == ONE_BEND else ((a[0], y), (b[0], y))
    x, y = centre[0] + along, centre[1] + cell / 2
    return ((x, y), (x, y)) if shape == ONE_BEND else ((x, a[1]), (x, b[1]))


@inlined
def _simplest_way(fit: Fit, a: Point, b: Point, centre: Point, side: int) -> tuple[int, float]:
    enough = fit.needed - ROUNDING
    if gap(fit.free, a, b, fit.needed) >= enough:
        return STRAIGHT, 0.0
    for shape in (ONE_BEND, SQUARE_ON):
        best_score, best_along = -np.inf, 0.0
        for sample in range(_SAMPLES + 1):
            along = (sample / _SAMPLES - 0.5) * fit.cell
            first, second = waypoints(shape, a, b, centre, fit.cell, side, along)
            room = fit.ample
            for start, end in ((first, second), (a, first), (second, b)):
                if room >= enough:
                    room = gap(fit.free, start, end, room)
            score = room - _PULL_TO_MIDDLE * abs(along)
            if room >= enough and score > best_score:
                best_score, best_along = score, along
        if best_score > -np.inf:
            return shape, best_along
    return SHUT, 0.0
