"""Buildings whose truth differs from their map, in each of four ways."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse

from rl_robot import load_world
from rl_robot.config import read_configs
from rl_robot.settings import names_in
from rl_robot.worlds.changes import Change
from rl_robot.worlds.reachability import joined
from rl_robot.worlds.world import Placed, World
from support.maps import route_settings, write_grid

TRIPS = 50
KINDS = ("shut", "slow", "chance", "redrawn")
FLOORS = {"rooms": None, "BWI": "bwi-gdc-3ne-real", "Willow": "willow"}

_ROOMS, _SIDE = 6, 6
_REDRAWN_EVERY = 15
_OPEN_FLOOR = 0.75  # m from every wall. Such floor is the core of a room or a corridor.
_WIDEST_DOOR = 3  # Moves abreast.
_TURTLEBOT = {k: v for k, v in read_configs(["turtlebot3"]).items() if k in names_in("motion")}
_NOTHING = np.empty(0, np.intp)


class Building(NamedTuple):
    mapped: World
    rooms: list  # Of cells.
    doors: list  # Of moves, as 4 * cell + move.


def building(floor, seed):
    return _public(FLOORS[floor]) if FLOORS[floor] else _rooms(seed)


def _rooms(seed):
    random, step = np.random.default_rng(seed), _SIDE + 1
    squares = np.full((_ROOMS * step - 1,) * 2, ".")
    squares[_SIDE::step] = squares[:, _SIDE::step] = "#"
    for view in squares, squares.T:
        for wall in range(_SIDE, len(view), step):
            view[wall, np.arange(_ROOMS) * step + random.integers(_SIDE, size=_ROOMS)] = "."
    squares[0, 0], squares[-1, -1] = "S", "G"
    world = load_world(write_grid(*map("".join, squares)), reward="seconds", **_TURTLEBOT)
    rows, columns = np.nonzero(world.cells.has_stop)
    is_door = (rows % step == _SIDE) | (columns % step == _SIDE)
    room = np.where(is_door, -1, rows // step * _ROOMS + columns // step)
    neighbour = world.cells.neighbour
    touching = np.stack(
        [np.broadcast_to(np.arange(len(room))[:, None], neighbour.shape), neighbour]
    )
    doors = [np.flatnonzero((touching == cell).any(axis=0)) for cell in np.flatnonzero(is_door)]
    return Building(world, [np.flatnonzero(room == number) for number in range(_ROOMS**2)], doors)


@cache
def _public(name):
    """Rooms grow from open floor until they meet. Where two meet on a narrow front is a door."""
    world = load_world(**route_settings(name), reward="seconds", **_TURTLEBOT)
    cells, floor = world.cells, world.cells.floor
    x, y = floor.to_image((cells.stop_points.real, cells.stop_points.imag))
    room_around = ndimage.distance_transform_edt(floor.free)[y.astype(int), x.astype(int)]
    reachable = joined(cells.neighbour, world.start)
    core = reachable & (room_around * floor.resolution >= _OPEN_FLOOR)
    here, there = np.repeat(np.arange(len(cells)), 4), cells.neighbour.ravel()
    room = np.where(core, _parts(here, there, core[here] & core[there], len(cells)), -1)
    while (growing := (room[here] < 0) & (room[there] >= 0)).any():
        room[here[growing]] = room[there[growing]]
    fronts = {}
    for move in np.flatnonzero(room[here] != room[there]):
        fronts.setdefault(frozenset((room[here[move]], room[there[move]])), []).append(move)
    doors = []
    for moves in map(np.array, fronts.values()):
        places = cells.stop_points[here[moves]]
        near = np.abs(places - places[:, None]) < 1.6 * cells.size
        part = sparse.csgraph.connected_components(near)[1]
        doors += [moves[part == n] for n in set(part) if sum(part == n) <= 2 * _WIDEST_DOOR]
    return Building(world, [np.flatnonzero(room == n) for n in set(room[room >= 0])], doors)


def _parts(here, there, linked, count):
    links = sparse.csr_matrix((linked[linked], (here[linked], there[linked])), (count, count))
    return sparse.csgraph.connected_components(links)[1]


def trips(plan, kind, seed):
    """The true world of each trip."""
    random, world = np.random.default_rng([seed, KINDS.index(kind)]), plan.mapped
    if kind == "slow":
        rooms = random.permutation(len(plan.rooms))[: len(plan.rooms) // 4]
        changes = [Placed(Change(slow=3), plan.rooms[room], _NOTHING) for room in rooms]
    else:
        period = _REDRAWN_EVERY if kind == "redrawn" else TRIPS
        door = Change(open=0.5 if kind == "chance" else 0)
        changes = [
            Placed(
                replace(door, from_episode=first, to_episode=first + period - 1), _NOTHING, moves
            )
            for first in range(1, TRIPS + 1, period)
            for moves in _a_quarter_of_the_doors(plan, random)
        ]
    worlds = [replace(world, changes=tuple(changes)).seeded(seed)]
    for trip in range(2, TRIPS + 1):
        worlds.append(worlds[-1].during(trip))
    return worlds


def _a_quarter_of_the_doors(plan, random):
    """In random order, passing over any door whose shutting would cut the goal off."""
    world, chosen = plan.mapped, []
    neighbour = world.cells.neighbour
    for door in random.permutation(len(plan.doors)):
        moves, trial = plan.doors[door], neighbour.copy()
        trial.flat[moves] = moves // 4
        if len(chosen) < len(plan.doors) // 4 and joined(trial, world.start)[world.goal]:
            neighbour = trial
            chosen.append(moves)
    return chosen
