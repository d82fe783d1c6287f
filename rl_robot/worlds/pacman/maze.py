"""A Pac-Man maze: its text, and the distances that ghosts and features look up."""

import textwrap
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError, did_you_mean
from rl_robot.files import read_text
from rl_robot.worlds.plans import MAZES

WALL = -1
EMPTY, PILL, POWER_PILL = 0, 1, 2
MAX_CELLS = 2000  # Every distance between two cells is kept.

Cells = NDArray[np.int16]


class Maze(NamedTuple):
    cell_at: Cells  # rows x columns
    neighbour: Cells  # cells x moves
    distance: Cells  # cells x cells
    by_nearness: Cells  # For each cell, all cells from the nearest to the furthest.
    corridor_end: Cells  # cells x moves: the next junction that way; WALL if it is a dead end.
    food: Cells  # By cell.
    start: int
    home: int  # Of the ghosts.


def load_maze(name: str) -> Maze:
    path = Path(name) if Path(name).is_file() else MAZES.get(name.lower())
    if path is None:
        known = f"({', '.join(MAZES)}){did_you_mean(name, MAZES)}"
        raise UserError(f"the maze '{name}' is neither a file nor a built-in one {known}")
    try:
        return _maze_of(read_text(path, 100 * MAX_CELLS))
    except UserError as error:
        raise UserError(f"the maze {name}: {error}") from None


@cache
def _maze_of(text: str) -> Maze:
    from scipy.sparse import csgraph, csr_matrix  # It is slow to import.

    squares = _squares(text)
    is_open, marks = squares != "#", squares[squares != "#"]
    cell_at = np.where(is_open, is_open.cumsum().reshape(is_open.shape) - 1, WALL).astype(np.int16)
    around, (row, column) = np.pad(cell_at, 1, constant_values=WALL), np.nonzero(is_open)
    neighbour = around[np.add.outer(row, [0, 1, 2, 1]), np.add.outer(column, [1, 2, 1, 0])]
    cell, move = np.nonzero(neighbour != WALL)
    links = csr_matrix((np.ones(len(cell)), (cell, neighbour[cell, move])), (len(marks),) * 2)
    distance = csgraph.shortest_path(links, unweighted=True)
    if np.isinf(distance).any():
        raise UserError("some of its floor is cut off from the rest")
    return Maze(
        cell_at=cell_at,
        neighbour=np.ascontiguousarray(neighbour),
        distance=distance.astype(np.int16),
        by_nearness=distance.argsort(kind="stable").astype(np.int16),
        corridor_end=_corridor_ends(neighbour.tolist()),
        food=(PILL * (marks == ".") + POWER_PILL * (marks == "O")).astype(np.int16),
        start=int((marks == "P").argmax()),
        home=int((marks == "G").argmax()),
    )


def _squares(text: str) -> NDArray[np.str_]:
    numbered = enumerate(textwrap.dedent(text.upper()).splitlines(), 1)
    drawn = {number: line for number, line in numbered if line.strip()}
    if not drawn:
        raise UserError("it is empty")
    width = max(len(line.rstrip()) for line in drawn.values())
    lines = [line[:width].replace(" ", "-") for line in drawn.values()]
    for number, line in zip(drawn, lines, strict=True):
        if rest := line.lstrip("#.O-PG"):
            raise UserError(
                f"line {number} has {rest[0]!r}; use # . P G, o for a power pill, - for bare floor"
            )
        if len(line) != width:
            raise UserError(
                f"it must be rows of equal length: line {number} has {len(line)} squares, "
                f"and the longest {width}"
            )
    squares = np.array(list(map(list, lines)))
    if [np.count_nonzero(squares == mark) for mark in "PG"] != [1, 1] or "." not in squares:
        raise UserError("it needs one P, one G and a pill")
    if (cells := np.count_nonzero(squares != "#")) > MAX_CELLS:
        raise UserError(f"it has {cells:,} cells of floor, and the limit is {MAX_CELLS:,}")
    return squares


def _corridor_ends(neighbour: list[list[int]]) -> Cells:
    def end(first: int, cell: int) -> int:
        behind = first
        while cell not in (WALL, first):
            onward = [other for other in neighbour[cell] if other not in (WALL, behind)]
            if len(onward) > 1:
                break
            behind, cell = cell, onward[0] if onward else WALL
        return cell

    return np.array([[end(cell, to) for to in row] for cell, row in enumerate(neighbour)], np.int16)
