"""A world as text: its values, its policy's arrows, or an overview with the route."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from rl_robot.learning.exploration import QTable
from rl_robot.views.overlays import Overlay
from rl_robot.worlds.world import World

_ARROWS = "^>v<"  # In ASCII, which every console and log can show.
_MAX_ROWS = 60


def policy_maps(world: World, q: QTable, start: int, width: int) -> str:
    """As much of the values and the policy as fits in `width` characters."""
    rows, columns = (part.stop - part.start for part in _floor_bounds(world))
    overlay = Overlay(world, world.mdp._replace(start=start), q)
    if 2 * columns > width or rows > _MAX_ROWS:
        return _overview(world, overlay.route, width)
    q = overlay.q
    values = q.max(axis=1)
    decimals = 0 if np.allclose(values, values.round(), rtol=0, atol=0.05) else 1
    if np.abs(values[np.isfinite(values)]).max(initial=0) >= 100 or columns * 6 > width:
        decimals = 0
    texts = [f"{value + 0:.{decimals}f}" if np.isfinite(value) else "x" for value in values]
    digits = 1 + max(map(len, texts))
    parts = []
    if columns * digits <= width:
        parts += ["Values", _table(world, texts.__getitem__, digits), ""]

    def arrow(state: int) -> str:
        if state == world.goal or not np.isfinite(values[state]):
            return "G" if state == world.goal else "x"
        return "." if q[state].min() == values[state] else _ARROWS[q[state].argmax()]

    start_row, start_column = world.cells.cell_of(world.start)
    title = f"Policy (start at column {start_column}, row {start_row}; . no preference)"
    return "\n".join([*parts, title, _table(world, arrow, 2)])


def robot_map(world: World, robot: int) -> str:
    """`robot` is a cell."""
    marks = {world.start: "S", world.goal: "G", robot: "R"}
    return _table(world, lambda state: marks.get(state, "."), 1)


def _floor_bounds(world: World) -> tuple[slice, slice]:
    """The rows and columns that hold floor. Saved maps have wide margins of unknown space."""
    rows, columns = (np.flatnonzero(world.cells.has_stop.any(axis=axis)) for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _table(world: World, text_of: Callable[[int], str], digits: int) -> str:
    return "\n".join(
        "".join((text_of(state) if state >= 0 else "#").rjust(digits) for state in row)
        for row in world.cells.state_at[_floor_bounds(world)].tolist()
    )


def _overview(world: World, route: list[int], width: int) -> str:
    bounds = _floor_bounds(world)
    floor = world.cells.has_stop[bounds]
    across = max(math.ceil(floor.shape[1] / width), math.ceil(len(floor) / (2 * _MAX_ROWS)))
    down = 2 * across  # Characters are twice as tall as they are wide.
    padded = np.pad(floor, [(0, -floor.shape[0] % down), (0, -floor.shape[1] % across)])
    share = padded.reshape(len(padded) // down, down, -1, across).mean(axis=(1, 3))
    chart = np.where(share >= 0.5, " ", "#")
    marks = {state: _ARROWS[_direction(world, state, after)] for state, after in pairwise(route)}
    marks.pop(world.start, None)
    for state, mark in {**marks, world.start: "S", world.goal: "G"}.items():
        row, column = world.cells.cell_of(state)
        chart[(row - bounds[0].start) // down, (column - bounds[1].start) // across] = mark
    title = f"Route (one character is {across} by {down} cells)"
    return "\n".join([title, *map("".join, chart)])


def _direction(world: World, state: int, next_state: int) -> int:
    return int(np.argmax(world.cells.neighbour[state] == next_state))
