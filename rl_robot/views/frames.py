"""A world as an RGB picture."""

import numpy as np
from numpy.typing import NDArray

from rl_robot.worlds.world import World

_WALL, _FLOOR = (60, 64, 72), (245, 245, 240)
_START, _GOAL, _ROBOT = (170, 200, 235), (70, 170, 100), (225, 100, 40)
_WIDTH = 480  # Pixels. Smaller plans are enlarged to about this.


def picture(world: World, robot: int) -> NDArray[np.uint8]:
    floor = world.cells.floor
    zoom = max(1, _WIDTH // max(floor.free.shape))
    free = floor.free.repeat(zoom, axis=0).repeat(zoom, axis=1)
    image = np.array([_WALL, _FLOOR], np.uint8)[free.view(np.uint8)]
    cell = zoom * world.cells.size / floor.resolution
    discs = (world.start, 0.45, _START), (world.goal, 0.45, _GOAL), (robot, 0.33, _ROBOT)
    for state, share_of_cell, colour in discs:
        x, y = floor.to_image(world.cells.stop_point(state))
        _draw_disc(image, x * zoom, y * zoom, max(1.0, share_of_cell * cell), colour)
    return image


def _draw_disc(
    image: NDArray[np.uint8], x: float, y: float, radius: float, colour: tuple[int, int, int]
) -> None:
    top, left = max(0, int(y - radius)), max(0, int(x - radius))
    patch = image[top : int(y + radius) + 1, left : int(x + radius) + 1]
    rows, columns = np.indices(patch.shape[:2]) + 0.5
    patch[np.hypot(rows + top - y, columns + left - x) <= radius] = colour
