"""Figures that the tests bound and that bench/ reports."""

import numpy as np
from scipy import ndimage, sparse

from rl_robot import train

FIRST_AGENTS = "q-learning", "sarsa", "dyna-q"


def connected_share(world, radius):
    """The share of the floor that a disc can reach whose cell is joined to the start."""
    cells, floor = world.cells, world.cells.floor
    # Distances between pixel centres, less the half pixel to a wall's face.
    room = (
        ndimage.distance_transform_edt(np.pad(floor.free, 1))[1:-1, 1:-1] - 0.5
    ) * floor.resolution
    regions, _ = ndimage.label(room >= radius)
    x, y = floor.to_image(cells.stop_point(world.start))
    rows, columns = np.nonzero(regions == regions[int(y), int(x)])

    states = len(cells.neighbour)
    moves = np.ones(4 * states), (np.repeat(np.arange(states), 4), cells.neighbour.ravel())
    _, part = sparse.csgraph.connected_components(sparse.csr_matrix(moves))
    joined = cells.has_stop & (part[cells.state_at] == part[world.start])
    pixels = cells.size / floor.resolution
    from_bottom = ((len(floor.free) - rows - 0.5) / pixels).astype(int)
    return joined[::-1][from_bottom, ((columns + 0.5) / pixels).astype(int)].mean()


def seeds_that_learn(world, agent, slip, seeds):
    """How many end on an optimal route, or within 5% of it under slip, with the defaults."""
    runs = (train(world, agent=agent, slip=slip, seed=seed) for seed in seeds)
    allowed = 1.05 if slip else 1 + 1e-9
    return sum((run.greedy_steps or np.inf) <= allowed * run.optimal_steps for run in runs)
