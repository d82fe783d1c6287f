"""A floor's walls as few boxes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from rl_robot.worlds.floor import Floor

Pixels = NDArray[np.bool_]


class Box(NamedTuple):
    """In metres, right and up from the floor's bottom left corner."""

    centre: complex
    size: complex


def wall_boxes(floor: Floor) -> list[Box]:
    """Boxes, which may overlap, over each solid pixel that borders free floor and no free one.

    Nothing can see or touch the other solid pixels, so a box may take them in or leave them out.
    """
    solid = ~np.pad(floor.free[::-1], 1)  # What lies beyond the image is solid too.
    bare = solid & ndimage.binary_dilation(~solid, np.ones((3, 3)))
    boxes = []
    for row, column in np.argwhere(bare).tolist():
        if bare[row, column]:
            wide, tall = _grown(solid, row, column), _grown(solid.T, column, row)[::-1]
            rows, columns = max(wide, tall, key=lambda block: np.count_nonzero(bare[block]))
            bare[rows, columns] = False
            low, high = complex(columns.start, rows.start), complex(columns.stop, rows.stop)
            centre = (low + high) / 2 - (1 + 1j)
            boxes.append(Box(centre * floor.resolution, (high - low) * floor.resolution))
    return boxes


def _grown(solid: Pixels, row: int, column: int) -> tuple[slice, slice]:
    """The solid run along the row through a pixel, thickened as far as it stays solid."""
    columns = _run_through(solid[row], column)
    return _run_through(np.asarray(solid[:, columns].all(axis=1)), row), columns


def _run_through(line: Pixels, index: int) -> slice:
    gaps = np.flatnonzero(~np.pad(line, 1)) - 1
    after = np.searchsorted(gaps, index)
    return slice(int(gaps[after - 1]) + 1, int(gaps[after]))
