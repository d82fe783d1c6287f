"""A game of Pac-Man, from its planes."""

import numpy as np
from numpy.typing import NDArray

# For bare floor and then each plane: the character, the colour, and the radius in cells.
_MARKS = " #.oPGg"
_COLOURS = [
    (0, 0, 0),
    (40, 60, 190),
    (250, 230, 200),
    (250, 230, 200),
    (255, 220, 0),
    (230, 50, 50),
    (90, 200, 250),
]
_RADII = [0, 1, 0.12, 0.27, 0.45, 0.45, 0.45]
_PIXELS = 24  # Across a cell.


def _uppermost(planes: NDArray[np.uint8]) -> NDArray[np.int64]:
    return ((planes > 0) * np.arange(1, len(planes) + 1)[:, None, None]).max(axis=0)


def game_text(planes: NDArray[np.uint8]) -> str:
    return "\n".join("".join(_MARKS[kind] for kind in row) for row in _uppermost(planes))


def game_picture(planes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    from_centre = np.hypot(*(np.indices((_PIXELS, _PIXELS)) + 0.5) / _PIXELS - 0.5)
    is_inside = from_centre < np.reshape(_RADII, (-1, 1, 1))
    sprites = is_inside[..., None] * np.array(_COLOURS, np.uint8)[:, None, None]
    rows, columns = planes.shape[1:]
    return sprites[_uppermost(planes)].swapaxes(1, 2).reshape(rows * _PIXELS, columns * _PIXELS, 3)
