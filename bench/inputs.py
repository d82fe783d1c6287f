"""Large worlds, drawn from a seed."""

import numpy as np

from support.maps import write_grid, write_map


def scattered_grid(side, seed=0):
    """A tenth of the cells are walls. The route runs from corner to corner."""
    squares = np.where(np.random.default_rng(seed).random((side, side)) < 0.1, "#", ".")
    squares[:2, :2] = squares[-2:, -2:] = "."
    squares[0, 0], squares[-1, -1] = "S", "G"
    return write_grid(*map("".join, squares), name=f"grid{side}.txt")


def building(pixels, seed=0):
    """A Nav2 map at 5 cm of rooms 5 m square, each wall with a door of 0.9 m somewhere."""
    random, greys = np.random.default_rng(seed), np.full((pixels, pixels), 254, np.uint8)
    for view in greys, greys.T:
        for wall in range(100, pixels, 100):
            view[wall : wall + 3] = 0
            for room in range(0, pixels, 100):
                door = room + random.integers(10, 70)
                view[wall : wall + 3, door : door + 18] = 254
    far = pixels * 0.05 - 1
    path = write_map(greys, name=f"building{pixels}", suffix=".pgm")
    return [str(path), "--start", "1,1", "--goal", f"{far},{far}"]
