"""Cells on a floor: where the robot stops in each, and the way from one to the next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.worlds.floor import MAX_CELLS, Floor, Point
from rl_robot.worlds.geometry import ROUNDING, can_sweep
from rl_robot.worlds.stop_points import (
    EAST_SIDE,
    SHUT,
    SOUTH_SIDE,
    STRAIGHT,
    Fit,
    find_passages,
    place_stops,
    waypoints,
)

NORTH, EAST, SOUTH, WEST = range(4)

_COMFORT = 0.1  # m of room, beyond what the robot needs, that a stop point seeks.


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells that have a stop point are numbered in reading order: the simplest states."""

    floor: Floor
    size: float  # m
    has_stop: NDArray[np.bool_]  # rows x columns
    shift: NDArray[np.float64]  # rows x columns x 2: pixels from the centre to the stop point
    passage: NDArray[np.uint8]  # 2 x rows x columns: the way across the east and south side
    along: NDArray[np.float64]  # Like passage: pixels from the side's middle to where it crosses

    @staticmethod
    def of_grid(free: NDArray[np.bool_], size: float) -> "Cells":
        """One cell per square of a grid, with its stop point in the centre."""
        passage = np.zeros((2, *free.shape), np.uint8)
        passage[EAST_SIDE, :, :-1] = free[:, :-1] & free[:, 1:]  # True is STRAIGHT.
        passage[SOUTH_SIDE, :-1] = free[:-1] & free[1:]
        shift, along = np.broadcast_to(0.0, (*free.shape, 2)), np.broadcast_to(0.0, passage.shape)
        return Cells(Floor(free, size), size, free, shift, passage, along)

    @staticmethod
    @lru_cache(maxsize=1)  # Fitting takes longer than learning, and a study loads a map each run.
    def fitted(floor: Floor, size: float, radius: float) -> "Cells":
        """Cells laid from the map's origin, for a disc of `radius` metres."""
        cell, needed = size / floor.resolution, radius / floor.resolution
        rows, columns = (math.ceil(pixels / cell - ROUNDING) for pixels in floor.free.shape)
        if rows * columns > MAX_CELLS:
            raise UserError(
                f"cell_size {size:g} makes {rows * columns:,} cells, and the limit is "
                f"{MAX_CELLS:,}; use larger cells"
            )
        top, ample = len(floor.free) - rows * cell, needed + _COMFORT / floor.resolution
        fit = Fit(floor.free, cell, top, needed, ample)
        has_stop, shift = np.zeros((rows, columns), np.bool_), np.zeros((rows, columns, 2))
        passage, along = np.zeros((2, rows, columns), np.uint8), np.zeros((2, rows, columns))
        place_stops(fit, has_stop, shift)
        find_passages(fit, has_stop, shift, passage, along)
        return Cells(floor, size, has_stop, shift, passage, along)

    def __len__(self) -> int:
        return len(self._flat_index)

    @cached_property
    def state_at(self) -> NDArray[np.int32]:
        """rows x columns: each cell's state, or -1."""
        numbers = np.cumsum(self.has_stop, dtype=np.int32).reshape(self.has_stop.shape) - 1
        return np.where(self.has_stop, numbers, np.int32(-1))

    @cached_property
    def _flat_index(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.has_stop)

    @cached_property
    def neighbour(self) -> NDArray[np.int32]:
        """states x actions: where a move leads. A blocked move leads to the state itself."""
        here = self.state_at
        east, south = self.passage[EAST_SIDE, :, :-1] > SHUT, self.passage[SOUTH_SIDE, :-1] > SHUT
        table = np.repeat(here[:, :, None], 4, axis=2)
        np.copyto(table[1:, :, NORTH], here[:-1], where=south)
        np.copyto(table[:, :-1, EAST], here[:, 1:], where=east)
        np.copyto(table[:-1, :, SOUTH], here[1:], where=south)
        np.copyto(table[:, 1:, WEST], here[:, :-1], where=east)
        return table[self.has_stop]

    @cached_property
    def stop_points(self) -> NDArray[np.complex128]:
        """Each cell's stop point, as x + iy in the map frame."""
        rows, columns = np.nonzero(self.has_stop)
        (x, y), shift = self._centre(rows, columns), self.shift[rows, columns]
        x, y = self.floor.to_map((x + shift[:, 0], y + shift[:, 1]))
        return x + 1j * y

    def bent_moves(self) -> list[tuple[int, int]]:
        """The cell and the move, both ways, for each way that is not straight."""
        found = []
        for side, row, column in np.argwhere(self.passage > STRAIGHT).tolist():
            cell, move = int(self.state_at[row, column]), EAST if side == EAST_SIDE else SOUTH
            found += [(cell, move), (int(self.neighbour[cell, move]), (move + 2) % 4)]
        return found

    def cell_of(self, state: int) -> tuple[int, int]:
        """Row and column."""
        return divmod(int(self._flat_index[state]), self.has_stop.shape[1])

    def stop_point(self, state: int) -> Point:
        """Metres in the map frame."""
        return self.floor.to_map(self._stop_pixel(state))

    def _stop_pixel(self, state: int) -> Point:
        cell = self.cell_of(state)
        (x, y), (right, down) = self._centre(*cell), self.shift[cell].tolist()
        return x + right, y + down

    def path(self, state: int, next_state: int) -> list[Point]:
        """The points that a move between neighbours drives through, both ends included."""
        earlier, later = sorted((state, next_state))
        row, column = self.cell_of(earlier)
        side = EAST_SIDE if self.cell_of(later)[0] == row else SOUTH_SIDE
        a, b = self._stop_pixel(earlier), self._stop_pixel(later)
        shape, along = int(self.passage[side, row, column]), float(self.along[side, row, column])
        bends = waypoints(shape, a, b, self._centre(row, column), self._pixels, side, along)
        pixels = [a, b] if shape == STRAIGHT else list(dict.fromkeys([a, *bends, b]))
        return [self.floor.to_map(pixel) for pixel in pixels[:: 1 if state == earlier else -1]]

    def nearest_state(self, point: Point, within: float, radius: float) -> int | None:
        """The nearest stop point that a disc can slide to from `point`, if one is `within`."""
        stops = {state: self.stop_point(state) for state in self.within(point, within).tolist()}
        for state in sorted(stops, key=lambda state: math.dist(point, stops[state])):
            near = math.dist(point, stops[state]) <= within
            if near and can_sweep(self.floor, point, stops[state], radius):
                return int(state)
        return None

    def barred_by(self, real_floor: Floor, radius: float, among: Iterable[int]) -> NDArray[np.intp]:
        """4 * cell + move, for the moves from some cells that another floor leaves no room for."""
        barred = []
        for cell in among:
            for move, beyond in enumerate(self.neighbour[cell].tolist()):
                if beyond > cell:
                    legs = pairwise(self.path(cell, beyond))
                    if not all(can_sweep(real_floor, *leg, radius) for leg in legs):
                        barred += [4 * cell + move, 4 * beyond + (move + 2) % 4]
        return np.array(barred, np.intp)

    def within(self, point: Point, metres: float) -> NDArray[np.int32]:
        """The cells in a square about a point, which include all that are that near."""
        x, y = self.floor.to_image(point)
        row, column = math.floor((y - self._top) / self._pixels), math.floor(x / self._pixels)
        span = math.ceil(metres / self.size)
        rows, columns = (slice(max(i - span, 0), max(i + span + 1, 0)) for i in (row, column))
        cells = self.state_at[rows, columns]
        return cells[cells >= 0]

    @property
    def _pixels(self) -> float:
        return self.size / self.floor.resolution

    @property
    def _top(self) -> float:
        return len(self.floor.free) - len(self.has_stop) * self._pixels

    def _centre(self, row: Any, column: Any) -> tuple[Any, Any]:
        return (column + 0.5) * self._pixels, self._top + (row + 0.5) * self._pixels
