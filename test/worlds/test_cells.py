import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

from rl_robot import UserError, load_world, solve
from rl_robot.worlds.cells import Cells
from rl_robot.worlds.floor import Floor
from rl_robot.worlds.geometry import gap, ranges_from
from rl_robot.worlds.reachability import reached_from_start
from support.maps import public_routes, route_settings, two_rooms, write_map
from support.measures import connected_share

ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="the public maps are absent"))
PUBLIC = list(public_routes()) or [ABSENT]


def points_along(a, b, spacing):
    return np.linspace(a, b, 2 + int(math.dist(a, b) / spacing))


def least_gap_on_any_move(cells):
    """Metres from any legal move to any solid pixel, by another method than the product's."""
    floor, points = cells.floor, []
    for state, neighbours in enumerate(cells.neighbour.tolist()):
        for later in (other for other in neighbours if other > state):
            for a, b in pairwise(cells.path(state, later)):
                points.append(points_along(floor.to_image(a), floor.to_image(b), 0.25))
    points, free = np.concatenate(points), np.pad(floor.free, 1)
    assert free[points[:, 1].astype(int) + 1, points[:, 0].astype(int) + 1].all()
    centres = np.argwhere(~free & ndimage.binary_dilation(free))[:, ::-1] - 0.5
    _, nearest = KDTree(centres).query(points, k=4)
    to_squares = np.maximum(np.abs(centres[nearest] - points[:, None]) - 0.5, 0)
    return np.linalg.norm(to_squares, axis=2).min() * floor.resolution


@pytest.mark.parametrize("seed", range(10))
def test_gap_agrees_with_brute_force(seed):
    random = np.random.default_rng(seed)
    free = random.random((12, 12)) > 0.04
    solid = np.argwhere(~np.pad(free, 1))[:, ::-1] - 0.5
    for a, b in random.uniform(0, 12, (30, 2, 2)):
        offsets = np.abs(points_along(a, b, 0.01)[:, None] - solid) - 0.5
        expected = min(3, np.linalg.norm(np.maximum(offsets, 0), axis=2).min())
        assert gap(free, tuple(a), tuple(b), 3.0) == pytest.approx(expected, abs=0.01)


def test_rays_by_hand():
    floor = Floor(two_rooms(0.6, 1.4) > 0, 0.05)
    ranges = ranges_from(floor, (1.0, 0.25), np.radians([0, 90, 225, 35]), reach=2)
    assert ranges == pytest.approx([0.95, 1.75, 0.25 * math.sqrt(2), math.inf])


@pytest.mark.parametrize("wall_at", range(35, 45))
def test_a_door_that_just_fits_stays_open_wherever_it_lies(wall_at):
    for door_at in range(10, 20):
        free = np.ones((40, 80), bool)
        free[:, wall_at : wall_at + 2] = False
        free[door_at : door_at + 13] = True  # 0.65 m, for a robot of 0.6 m.
        path = write_map(free)
        assert solve(path, start="1,1", goal="3.2,1", robot_radius=0.3, clearance=0).optimal_steps
        with pytest.raises(UserError, match="cut off"):
            load_world(path, start="1,1", goal="3.2,1", robot_radius=0.3, clearance=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_no_move_comes_nearer_to_a_wall_than_the_radius(seed):
    random = np.random.default_rng(seed)
    floor = Floor(random.random((90, 70)) > 0.006, 0.05, (3.0, -2.0, random.uniform(-3, 3)))
    radius = random.uniform(0.02, 0.25)
    cells = Cells.fitted(floor, random.uniform(0.3, 0.8), radius)
    assert least_gap_on_any_move(cells) >= radius - 1e-6


def test_a_goal_stays_on_its_own_side_of_a_thin_wall():
    free = np.ones((40, 80), bool)
    free[10:, 42] = False  # At x = 2.1, inside the cell from 2.0 to 2.5.
    world = load_world(write_map(free), start="0.5,0.5", goal="2.05,0.3", robot_radius=0.1)
    assert world.cells.stop_point(world.goal)[0] < 2.1


@pytest.mark.parametrize("name", PUBLIC)
def test_public_maps_stay_connected_and_no_move_crosses_a_wall(name):
    settings = route_settings(name)
    world, radius = load_world(**settings, clearance=0), float(settings["robot_radius"])
    assert reached_from_start(world.mdp, world.mdp.legal)[world.goal]
    assert connected_share(world, radius) >= 0.97
    assert least_gap_on_any_move(world.cells) >= radius - 1e-6


@pytest.mark.parametrize("name", PUBLIC)
def test_public_routes_hold(name):
    row, settings = public_routes()[name], route_settings(name)
    metres = float(row["metres"])
    assert abs(solve(**settings, clearance=0).optimal_steps / 2 - metres) <= 0.15 * metres + 1.5
    assert solve(**settings).optimal_steps  # The default clearance cuts none of them.
    if row["goal_to_refuse"]:
        with pytest.raises(UserError, match="unknown space"):
            load_world(**settings | {"goal": row["goal_to_refuse"]})
