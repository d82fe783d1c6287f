"""A family of tasks, and the attributes that describe each. docs/transfer.md gives the format."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.config import config_path, file_settings
from rl_robot.errors import UserError, blaming
from rl_robot.files import read_yaml, require_known_keys
from rl_robot.settings import Settings, as_text
from rl_robot.worlds.any_world import any_world
from rl_robot.worlds.pacman.maze import PILL, POWER_PILL, WALL, Maze
from rl_robot.worlds.pacman.task import Pacman

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("builtin/*.yaml"))}

Task = dict[str, Any]  # A value for each varied setting.

_FEWEST, _MOST = 6, 500


class Family(NamedTuple):
    common: dict[str, Any]
    tasks: list[Task]


def read_family(name: str) -> Family:
    path = config_path(name, SHIPPED)
    document = read_yaml(path)
    with blaming(str(path)):
        require_known_keys(document, ("common", "vary"))
        common, vary = file_settings(document.get("common"), "common", path), document.get("vary")
        if not (isinstance(vary, dict) and all(isinstance(v, list) for v in vary.values())):
            raise UserError("vary must hold 'setting: [value, value]' lines")
        if both := sorted(common.keys() & vary.keys()):
            raise UserError(f"{both[0]} is both common and varied")
        lists = [
            list(dict.fromkeys(file_settings({key: v}, "vary", path)[key] for v in values))
            for key, values in vary.items()
        ]
        if not _FEWEST <= (count := math.prod(map(len, lists))) <= _MOST:
            raise UserError(f"vary makes {count:,} tasks, and must make from {_FEWEST} to {_MOST}")
    return Family(
        common, [dict(zip(vary, each, strict=True)) for each in itertools.product(*lists)]
    )


def name_of(task: Task) -> str:
    return " ".join(f"{key}={as_text(value)}" for key, value in task.items())


def attributes(common: Mapping[str, Any], tasks: list[Task]) -> NDArray[np.float64]:
    """tasks x attributes. They are read off the settings and the map, with no step taken."""
    described = [_described(Settings().updated({**common, **task}), task) for task in tasks]
    names = list(dict.fromkeys(name for each in described for name in each))
    return np.array([[each.get(name, 0) for name in names] for each in described], float)


def _described(settings: Settings, task: Task) -> dict[str, float]:
    world, described = any_world(settings), dict[str, float]()
    for key in task:
        value = getattr(settings, key)
        if np.ravel(value).dtype.kind != "U":
            described |= {f"{key} {n}": number for n, number in enumerate(np.ravel(value).tolist())}
        elif key != "maze":
            described[f"{key} {as_text(value)}"] = 1
    return described | (_of_a_maze(world.maze) if isinstance(world, Pacman) else {})


def _of_a_maze(maze: Maze) -> dict[str, float]:
    exits = np.count_nonzero(maze.neighbour != WALL, axis=1)
    return {
        "cells": len(exits),
        "pills": int(np.count_nonzero(maze.food == PILL)),
        "power pills": int(np.count_nonzero(maze.food == POWER_PILL)),
        "share of junctions": float(np.mean(exits > 2)),
        "share of dead ends": float(np.mean(exits == 1)),
        "diameter": int(maze.distance.max()),
        "steps to the ghosts": int(maze.distance[maze.start, maze.home]),
    }
