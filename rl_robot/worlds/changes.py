"""How a building differs from its plan: doors, slow zones and hazards, always or on a schedule."""

import math
import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.files import read_yaml, require_known_keys
from rl_robot.settings import Settings
from rl_robot.values import Number, Numbers, parse
from rl_robot.worlds.floor import Coordinates, Floor, Point
from rl_robot.worlds.grid_files import Grid
from rl_robot.worlds.plans import as_floor, changes_file, mapped_plan

MAX_CHANGES = 10_000

_FURTHEST = 1e15  # Past any map, and far from overflowing when counted in pixels.
_EPISODE = Number(1, 1e15, whole=True)
_KEYS: dict[str, Any] = {
    "open": Number(0, 1),
    "slow": Number(1, 20),
    "hazard": Number(0, 1e4),
    "from_episode": _EPISODE,
    "to_episode": _EPISODE,
}


@dataclass(frozen=True)
class Change:
    open: float = 1.0  # The share of episodes on which the area can be entered.
    slow: float = 1.0  # Times as long that motion in the area takes.
    hazard: float = 0.0  # The cost of entering the area.
    from_episode: int = 1
    to_episode: float = math.inf
    corners: tuple[Point, Point] = ((0, 0), (0, 0))  # In the map frame.

    def box(self, floor: Floor) -> tuple[slice, slice]:
        """The rows and columns of the pixels that the area touches."""
        columns, rows = zip(*map(floor.to_image, self.corners), strict=True)
        return _span(rows), _span(columns)

    def covers[Axis: (float, Coordinates)](
        self, floor: Floor, point: tuple[Axis, Axis]
    ) -> NDArray[np.bool_]:
        (rows, columns), (x, y) = self.box(floor), floor.to_image(point)
        across = (columns.start <= x) & (x < columns.stop)
        return np.asarray(across & (rows.start <= y) & (y < rows.stop))

    def blocking(self, floor: Floor) -> Floor:
        free = floor.free.copy()
        free[self.box(floor)] = False
        return replace(floor, free=free)


def _span(ends: tuple[float, ...]) -> slice:
    first = math.floor(round(min(ends), 6))
    return slice(max(first, 0), max(math.ceil(round(max(ends), 6)), first + 1, 0))


def in_force(changes: list[Change], seed: int, episode: int) -> tuple[tuple[bool, bool], ...]:
    """For each change: whether it is on the schedule, and whether it is a door that is shut.

    The draws depend on the seed and the episode alone, so every process makes the same ones.
    """
    draws = random.Random(f"{seed} {episode}")
    scheduled = (change.from_episode <= episode <= change.to_episode for change in changes)
    return tuple(
        (applies, draws.random() >= change.open and applies)
        for change, applies in zip(changes, scheduled, strict=True)
    )


def steady_for(changes: list[Change], episode: int) -> int:
    """How many episodes, from this one on, are sure to be alike."""
    until = float(sys.maxsize // 2)
    for change in changes:
        if episode < change.from_episode:
            until = min(until, change.from_episode)
        elif episode <= change.to_episode:
            until = min(until, episode + 1 if 0 < change.open < 1 else change.to_episode + 1)
    return int(until - episode)


def read_changes(settings: Settings) -> list[Change]:
    if settings.changes is None:
        return []
    path, plan = changes_file(settings.changes), mapped_plan(settings)[1]
    document = read_yaml(path)
    entries = document.get("changes") or []
    if list(document) != ["changes"] or not isinstance(entries, list):
        raise UserError(f"{path} must hold just 'changes:', and under it a list")
    if len(entries) > MAX_CHANGES:
        raise UserError(f"{path} has more than the limit of {MAX_CHANGES:,} changes")
    floor = as_floor(plan, settings)
    return [
        _change(entry, floor, isinstance(plan, Grid), path, number)
        for number, entry in enumerate(entries, 1)
    ]


def _change(entry: Any, floor: Floor, on_grid: bool, path: Path, number: int) -> Change:
    where = f"{path}, change {number}"
    if not isinstance(entry, dict) or "area" not in entry:
        raise UserError(f"{where} needs an area, as in '- {{area: [2, 3, 4, 3], slow: 3}}'")
    require_known_keys(entry, ("area", *_KEYS), f"{where}: ")
    values = {key: parse(f"{where}: {key}", entry[key], _KEYS[key]) for key in _KEYS & entry.keys()}
    if not values.keys() & {"open", "slow", "hazard"}:
        raise UserError(f"{where} needs one of open, slow and hazard")
    x0, y0, x1, y1 = parse(f"{where}: area", entry["area"], Numbers("X0,Y0,X1,Y1"))
    if max(map(abs, (x0, y0, x1, y1))) > _FURTHEST:
        raise UserError(f"{where}: the area's numbers must be within {_FURTHEST:g} of 0")
    corners = (x0, y0), (x1, y1)
    if on_grid:  # Both corner squares belong to the area.
        (left, right), (top, bottom) = sorted((x0, x1)), sorted((y0, y1))
        corners = floor.to_map((left, top)), floor.to_map((right + 1, bottom + 1))
    change = Change(**values, corners=corners)
    if not floor.free[change.box(floor)].any():
        raise UserError(f"{where}: the area covers no floor")
    if change.from_episode > change.to_episode:
        raise UserError(f"{where}: from_episode comes after to_episode")
    return change
