"""What Pac-Man's agent sees of the cell that each action leads to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.linear.function import Encoded
from rl_robot.learning.linear.tiles import Keys, mixed, point_at
from rl_robot.worlds.pacman.game import FOOD, GHOST, HEADING, PACMAN, SCARED, Game
from rl_robot.worlds.pacman.maze import PILL, POWER_PILL, WALL

NAMES = (
    "bias",
    "eats a pill",
    "nearness of a pill",
    "eats a power pill",
    "nearness of a scared ghost",
    "a ghost within 1 step",
    "a ghost 2 steps away",
    "a ghost 3 or 4 steps away",
    "a ghost is first at the next junction",
)
BACK = "back"

_FAR = 10_000
_JUNCTION_MATTERS = 8  # Steps from a ghost.


class Surroundings(NamedTuple):
    """The features of NAMES. Nearness is 1 / (1 + the steps through the maze)."""

    game: Game
    banned: NDArray[np.bool_]  # Each move, then BACK. A curriculum takes those away for a while.

    def encode(self, x: Encoded) -> None:
        _mark_walls(self.game, x)
        _ban(self.banned, self.game.state[HEADING] ^ 2, x)
        for action in range(4):
            if x.legal[action]:
                _describe(self.game, action, x)


@inlined
def _ban(banned: NDArray[np.bool_], back: int, x: Encoded) -> None:
    """The last action that is left stays."""
    for action in range(4):
        if banned[action] or (banned[4] and action == back):
            x.legal[action] &= x.legal[0] + 0 + x.legal[1] + x.legal[2] + x.legal[3] == 1


@inlined
def _describe(game: Game, action: int, x: Encoded) -> None:
    maze, state = game.maze, game.state
    cell, junction = maze.neighbour[state[PACMAN], action], maze.corridor_end[state[PACMAN], action]
    threat, prey, is_cut_off = _FAR, _FAR, False
    for ghost in range(game.ghosts):
        place = state[GHOST + ghost]
        steps = int(maze.distance[cell, place])
        if state[SCARED + ghost] > 2:
            prey = min(prey, steps)
        else:
            threat = min(threat, steps)
            if steps <= _JUNCTION_MATTERS:
                is_cut_off |= (
                    junction == WALL
                    or maze.distance[junction, place] <= maze.distance[junction, cell] + 1
                )
    to_pill = _FAR
    for other in maze.by_nearness[cell]:
        if state[FOOD + other] == PILL:
            to_pill = int(maze.distance[cell, other])
            break
    row, is_safe = x.value[action], threat > 1
    row[0], row[1], row[2] = 1.0, is_safe and to_pill == 0, 1 / (1 + to_pill)
    row[3], row[4] = state[FOOD + cell] == POWER_PILL, 0.0 if prey == _FAR else 1 / (1 + prey)
    row[5], row[6], row[7], row[8] = threat <= 1, threat == 2, 3 <= threat <= 4, is_cut_off


class WholeState(NamedTuple):
    """One feature for each state and action, which makes the linear agent a table."""

    game: Game
    keys: Keys

    def encode(self, x: Encoded) -> None:
        _mark_walls(self.game, x)
        state = self.game.state
        key = mixed(0, state[PACMAN])
        for ghost in range(self.game.ghosts):
            key = mixed(key, 2 * state[GHOST + ghost] + (state[SCARED + ghost] > 0))
        for cell in range(len(state) - FOOD):
            if state[FOOD + cell]:
                key = mixed(key, cell)
        point_at(x, 0, self.keys, key)


@inlined
def _mark_walls(game: Game, x: Encoded) -> None:
    for action in range(4):
        x.legal[action] = game.maze.neighbour[game.state[PACMAN], action] != WALL
