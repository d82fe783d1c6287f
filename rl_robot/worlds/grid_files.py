"""Grids drawn with characters: our text grids, and MovingAI benchmark maps."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot import values
from rl_robot.errors import UserError
from rl_robot.files import read_text
from rl_robot.worlds.floor import MAX_CELLS

_Line = tuple[int, str]  # Its number in the file, and its text.


class Grid(NamedTuple):
    free: NDArray[np.bool_]
    marks: dict[str, tuple[int, int]]  # Column and row of "start" and "goal", where drawn.


def read_grid(path: Path) -> Grid:
    text = read_text(path, max_bytes=3 * MAX_CELLS).upper()
    lines = [(n, row) for n, line in enumerate(text.split("\n"), 1) if (row := line.strip())]
    if not lines:
        raise UserError(f"{path} is empty")
    if lines[0][1].startswith("TYPE"):
        return _movingai_map(path, lines)
    return _text_grid(path, lines)


def _text_grid(path: Path, lines: list[_Line]) -> Grid:
    squares = _squares(path, lines, "#.SG", "use # for a wall, . for floor, S and G")
    marks = {}
    for name, letter in ("start", "S"), ("goal", "G"):
        found = np.argwhere(squares == letter.encode()).tolist()
        if len(found) > 1:
            first, second = (lines[row][0] for row, _ in found[:2])
            raise UserError(f"{path} has more than one {letter}: on lines {first} and {second}")
        if found:
            marks[name] = found[0][1], found[0][0]
    return Grid(squares != b"#", marks)


def _movingai_map(path: Path, lines: list[_Line]) -> Grid:
    header = dict(line.split(maxsplit=1) for _, line in lines[1:3] if len(line.split()) == 2)
    if header.keys() != {"HEIGHT", "WIDTH"} or len(lines) < 5 or lines[3][1] != "MAP":
        raise UserError(f"{path}: a MovingAI map has lines type, height, width and map, then rows")
    size = values.Number(1, MAX_CELLS, whole=True)
    height, width = (values.parse(f"{path}: {k.lower()}", header[k], size) for k in sorted(header))
    squares = _squares(path, lines[4:], ".GS@OTW", "MovingAI maps use . G S @ O T W")
    if squares.shape != (height, width):
        raise UserError(
            f"{path}: the header says {height} rows of {width}, "
            f"but there are {squares.shape[0]} rows of {squares.shape[1]}"
        )
    # Here G is ground and S is swamp. Water cannot be entered from land.
    return Grid(np.isin(squares, [b".", b"G", b"S"]), {})


def _squares(path: Path, lines: list[_Line], alphabet: str, advice: str) -> NDArray[np.bytes_]:
    first_number, width = lines[0][0], len(lines[0][1])
    if width * len(lines) > MAX_CELLS:
        raise UserError(f"{path} has more than the limit of {MAX_CELLS:,} cells")
    for number, row in lines:
        if rest := row.lstrip(alphabet):
            column = len(row) - len(rest) + 1
            raise UserError(f"{path}, line {number}, column {column}: found {rest[0]!r}; {advice}")
        if len(row) != width:
            raise UserError(
                f"{path}, line {number}: the grid is ragged: this row has {len(row)} cells, "
                f"but line {first_number} has {width}"
            )
    return np.frombuffer("".join(row for _, row in lines).encode(), "S1").reshape(-1, width)
