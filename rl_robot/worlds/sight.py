"""What a laser would show of the moves around a cell, for learning in-process."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled
from rl_robot.worlds.cells import EAST, NORTH, SOUTH, WEST
from rl_robot.worlds.world import World

_END = -1


class Sight(NamedTuple):
    """A cell is in view if the straight line to it crosses only open moves. It shows its sides."""

    neighbour: NDArray[np.int32]  # cells x moves, as they really are
    lines: NDArray[np.int8]  # For each cell in range, the moves along the line to it, then _END.
    edges: NDArray[np.int64]  # Room for all that one look can show: cell, move, and 1 if open.

    @staticmethod
    def of(world: World, metres: float) -> "Sight":
        reach = min(metres / world.cells.size, math.hypot(*world.cells.has_stop.shape))
        span = range(-int(reach), int(reach) + 1)
        lines = [_line(x, y) for y in span for x in span if math.hypot(x, y) < reach]
        table = np.full((len(lines), 2 * int(reach) + 1), _END, np.int8)
        for row, line in zip(table, lines, strict=True):
            row[: len(line)] = line
        sight = Sight(world.neighbour.copy(), table, np.zeros((4 * len(lines), 3), np.int64))
        look_from(sight, world.start)  # Compiles it.
        return sight


def _line(right: int, down: int) -> list[int]:
    """The cell borders that a line from centre to centre crosses, in order."""
    across = [((i + 0.5) / abs(right), EAST if right > 0 else WEST) for i in range(abs(right))]
    along = [((i + 0.5) / abs(down), SOUTH if down > 0 else NORTH) for i in range(abs(down))]
    return [move for _, move in sorted(across + along)]


@compiled
def look_from(sight: Sight, origin: int) -> int:
    """Returns how many rows of `edges` it has filled."""
    rows = 0
    for line in sight.lines:
        cell, i = origin, 0
        while line[i] != _END and sight.neighbour[cell, line[i]] != cell:
            cell, i = sight.neighbour[cell, line[i]], i + 1
        for move in range(4 if line[i] == _END else 0):
            edge, rows = sight.edges[rows], rows + 1
            edge[0], edge[1], edge[2] = cell, move, sight.neighbour[cell, move] != cell
    return rows
