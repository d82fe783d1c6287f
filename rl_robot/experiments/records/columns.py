"""Our CSV files, which a spreadsheet may have sorted, widened and saved again."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.files import text_lines


def cells_of(line: str) -> list[str]:
    """For a line with no comma inside a cell."""
    return [cell.strip().strip('"') for cell in line.split(",")]


def read_columns(path: Path, kind: np.dtype[Any]) -> NDArray[Any]:
    """The columns that `kind` names, in the order of the rows. A half-written last row is left."""
    names, number, line = list(kind.names or ()), 0, ""

    def filled() -> Iterator[str]:
        nonlocal number, line
        for number, line in enumerate(text_lines(path), 1):  # noqa: B007
            if line.strip('", \t\n'):
                yield line

    def table(rows: Any) -> NDArray[Any]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Of a file with no rows.
            return np.loadtxt(
                rows, kind, comments=None, delimiter=",", usecols=places, ndmin=1, quotechar='"'
            )

    rows = filled()
    header = cells_of(next(rows, ",".join(names)).lower())
    if any(header.count(name) != 1 for name in names):
        raise UserError(
            f"{path}: its first row must name the columns {', '.join(names)}, with commas between"
        )
    places = [header.index(name) for name in names]
    try:
        ended = table(row for row in rows if row.endswith("\n"))
    except UserError:
        raise
    except ValueError:
        raise UserError(
            f"{path}, line {number}, is damaged: each column needs its value, with a point for "
            f"decimals, and it reads {line.strip()!r:.80}"
        ) from None
    try:
        return ended if line.endswith("\n") else np.append(ended, table([line]))
    except ValueError:
        return ended
