"""A world on paper. One unit is a cell; x runs to the right, and y down."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.travels import Replay
from rl_robot.spaces import MOVES
from rl_robot.worlds.reachability import joined
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

Points = NDArray[np.complex128]  # x + iy

_WAYS = np.array([-1j, 1, 1j, -1])
_NAMED_WAYS = dict(zip((*MOVES, "up", "right", "down", "left"), np.tile(_WAYS, 2), strict=True))
_MARGIN = 2  # Cells round the floor that can be reached. Saved maps have wide, ragged margins.


@dataclass(frozen=True, eq=False)
class Sheet:
    """A place is a floor's cell, or a table's state."""

    world: World | Table
    place_at: NDArray[Any]  # rows x columns; -1 for a wall
    corner: complex  # Of this crop, among all the world's cells.

    @staticmethod
    def of(record: Record) -> "Sheet | None":
        world = record.world
        if not isinstance(world, World):
            return None if world is None or world.layout is None else Sheet(world, world.layout, 0)
        state_at = world.cells.state_at
        reached = np.append(joined(world.cells.neighbour, world.start), False)[state_at]
        rows, columns = (np.flatnonzero(reached.any(axis=axis)) for axis in (1, 0))
        top, left = max(rows[0] - _MARGIN, 0), max(columns[0] - _MARGIN, 0)
        crop = state_at[top : rows[-1] + 1 + _MARGIN, left : columns[-1] + 1 + _MARGIN]
        return Sheet(world, crop, complex(left, top))

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return self.place_at.shape[1], self.place_at.shape[0]

    @cached_property
    def places(self) -> NDArray[Any]:
        """Those on the sheet, in reading order."""
        return self.place_at[self.place_at >= 0]

    @cached_property
    def centres(self) -> Points:
        """By place. NaN for one that is not on the sheet."""
        world = self.world
        count = len(world.cells) if isinstance(world, World) else world.mdp.states
        centres, (rows, columns) = np.full(count, np.nan, complex), np.nonzero(self.place_at >= 0)
        centres[self.places] = columns + 0.5 + 1j * (rows + 0.5)
        return centres

    @cached_property
    def stops(self) -> Points:
        """By place: where the robot stands."""
        world = self.world
        return self.of_map(world.cells.stop_points) if isinstance(world, World) else self.centres

    def of_map(self, metres: Points) -> Points:
        assert isinstance(self.world, World)
        return self.of_pixels(*self.world.cells.floor.to_image((metres.real, metres.imag)))

    def of_pixels(self, x: Any, y: Any) -> Any:
        assert isinstance(self.world, World)
        cells = self.world.cells
        scale = cells.floor.resolution / cells.size  # Cells are laid from the bottom left.
        down = len(cells.has_stop) + (y - len(cells.floor.free)) * scale
        return x * scale + 1j * down - self.corner

    def track(self, replay: Replay, states_per_place: int) -> tuple[Points, Points]:
        """Where each step began and ended."""
        if replay.drive is not None:
            points = self.of_map(replay.drive)
            return points[:-1], points[1:]
        began, ended = (
            self.stops[replay.steps[end] // states_per_place] for end in ("state", "next_state")
        )
        return began, np.where(np.isnan(ended), began, ended)  # A table's end may have no square.

    @cached_property
    def ways(self) -> Points | None:
        """Each action's direction, if it has one. Gymnasium's have no names, but can be seen."""
        world = self.world
        if set(world.action_names) <= _NAMED_WAYS.keys():
            return np.array([_NAMED_WAYS[name] for name in world.action_names])
        if isinstance(world, World) or world.mdp.actions != len(_WAYS) or not world.is_solvable:
            return None
        mdp = world.mdp
        pair = np.repeat(np.arange(mdp.legal.size), np.diff(mdp.first))
        moved = np.nan_to_num(self.centres[mdp.next_state] - self.centres[pair // mdp.actions])
        chances = [mdp.probability * (moved == way) for way in _WAYS]
        counts = np.array([np.bincount(pair % mdp.actions, c, mdp.actions) for c in chances])
        # On ice an action goes three ways alike, but never backwards.
        ways = _WAYS[(counts - np.roll(counts, 2, axis=0)).argmax(axis=0)]
        return ways if len(set(ways)) == len(ways) else None

    def names(self, places: NDArray[Any]) -> list[str]:
        """As a user would give them: metres on a Nav2 map, and COLUMN,ROW on a grid."""
        world = self.world
        if isinstance(world, Table):
            return [world.state_names[place] for place in places.tolist()]
        if self.is_scanned:
            return [f"{p.real:.1f},{p.imag:.1f} m" for p in world.cells.stop_points[places]]
        return ["{1},{0}".format(*world.cells.cell_of(place)) for place in places.tolist()]

    @property
    def is_scanned(self) -> bool:
        """Whether it is a map of pixels, and not a grid of squares."""
        return isinstance(self.world, World) and "resolution" in self.world.layout
