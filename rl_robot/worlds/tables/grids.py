"""Grids with the textbook's own rules: rewards, wind, a cliff, jumps, and walls that move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.files import require_known_keys
from rl_robot.settings import Settings
from rl_robot.spaces import MOVES
from rl_robot.values import Number, Numbers, parse
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.tables.table import ROW, Later, Table, mdp_of

GRID_KEYS = ("step_reward", "goal_reward", "bump_reward", "cliff_reward", "wind", "jumps", "later")
REWARD = Number(-1e12, 1e12)

Squares = NDArray[np.str_]

_DOWN, _ACROSS = np.array([-1, 0, 1, 0]), np.array([0, 1, 0, -1])  # By move.


def grid_table(document: dict[str, Any], name: str, settings: Settings, gamma: float) -> Table:
    grids, step = [_squares(document["grid"], "grid")], 0
    if "later" in document:
        later = document["later"]
        if not isinstance(later, dict) or len(later) != 2:
            raise UserError("later must hold step and grid")
        require_known_keys(later, ("step", "grid"))
        step = parse("later's step", later["step"], Number(1, 1e15, whole=True))
        grids.append(_squares(later["grid"], "later's grid"))
        if grids[0].shape != grids[1].shape or ((grids[0] == "G") != (grids[1] == "G")).any():
            raise UserError("later's grid must have the first one's size and goals")
    # A square that is only sometimes a wall is a state throughout, so one Q-table serves.
    is_state = ~np.logical_and.reduce([np.isin(grid, ["#", "C"]) for grid in grids])
    layout = np.where(is_state, is_state.cumsum().reshape(is_state.shape) - 1, -1)
    mdp, *changed = (_mdp(document, grid, layout) for grid in grids)
    names = [f"{column},{row}" for row, column in np.argwhere(is_state).tolist()]
    later_on = Later(step, changed[0]) if changed else None
    return Table(name, settings, mdp, names, MOVES, gamma, layout, later_on)


def _squares(text: Any, what: str) -> Squares:
    lines = text.upper().split() if isinstance(text, str) else []
    if len(set(map(len, lines))) != 1:
        raise UserError(f"{what} must be '|', then rows of equal length")
    # Without '|', YAML joins the rows with spaces. Any other space would turn a row into a column.
    drawn = sum(bool(line.strip()) for line in text.splitlines())
    if drawn < len(lines) and (drawn > 1 or len(lines[0]) == 1):
        raise UserError(f"{what} must be '|', then rows with no spaces between their squares")
    return np.array(list(map(list, lines)))


def _jumps(document: dict[str, Any], grid: Squares) -> list[tuple[str, str, float]]:
    jumps = document.get("jumps", [])
    if not isinstance(jumps, list) or not all(isinstance(j, list) and len(j) == 3 for j in jumps):
        raise UserError("jumps must be a list of [FROM, TO, REWARD]")
    jumps = [(str(a).upper(), str(b).upper(), parse("a jump", r, REWARD)) for a, b, r in jumps]
    if len({origin for origin, _, _ in jumps}) < len(jumps):
        raise UserError("two jumps leave from one mark")
    marks = {mark for jump in jumps for mark in jump[:2]}
    for mark in sorted(marks):
        if mark in "#C" or np.count_nonzero(grid == mark) != 1:
            raise UserError(f"the jumps' mark '{mark:.10}' must be on one square of floor")
    if unknown := sorted(set(np.unique(grid).tolist()) - {*"#.SGC", *marks}):
        raise UserError(
            f"the grid has {unknown[0]!r}; use # . S G, C for a cliff, or a jump's mark"
        )
    return jumps


def _wind(document: dict[str, Any], columns: int) -> NDArray[np.int64]:
    try:
        pushes = Numbers(",".join("N" * columns))(document.get("wind", [0] * columns))
        return np.array([Number(-1e6, 1e6, whole=True)(push) for push in pushes])
    except ValueError:
        raise UserError(f"wind must be {columns} whole numbers: one for each column") from None


def _mdp(document: dict[str, Any], grid: Squares, layout: NDArray[np.int64]) -> Mdp:
    def reward(key: str, default: float) -> float:
        return float(parse(key, document.get(key, default), REWARD))

    (height, width), step_reward = grid.shape, reward("step_reward", -1)
    jumps, (row, column) = _jumps(document, grid), np.nonzero(layout >= 0)
    here, state = grid[row, column], np.arange(len(row))[:, None]
    starts = (here == "S" if "S" in here else ~np.isin(here, ["G", "#", "C"])).astype(float)
    if not starts.any() or ("C" in grid and np.count_nonzero(starts) != 1):
        raise UserError("the grid needs floor to start on, and with a cliff just one S")
    # The wind is that of the column being left. It adds to the move, before the edges stop both.
    down = row[:, None] + _DOWN - _wind(document, width)[column][:, None]
    target = down.clip(0, height - 1), (column[:, None] + _ACROSS).clip(0, width - 1)
    next_state = np.where(grid[target] == "#", state, layout[target])
    rewards = np.where(next_state == state, reward("bump_reward", step_reward), step_reward)
    rewards[grid[target] == "G"] = reward("goal_reward", step_reward)
    falls = grid[target] == "C"
    next_state[falls], rewards[falls] = starts.argmax(), reward("cliff_reward", -100)
    for origin, landing, pay in jumps:
        next_state[here == origin], rewards[here == origin] = (here == landing).argmax(), pay
    rows = np.empty(next_state.shape, ROW)
    rows["state"], rows["action"], rows["next_state"] = state, np.arange(4), next_state
    rows["reward"], rows["chance"] = rewards, 1
    return mdp_of(rows.ravel(), len(MOVES), here == "G", starts)
