"""Pac-Man's rules. docs/linear.md states them in words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.settings import GHOST_BEHAVIOURS, MOST_GHOSTS, Settings
from rl_robot.worlds.dice import Dice, Stream, below, new_dice, uniform
from rl_robot.worlds.pacman.maze import EMPTY, PILL, POWER_PILL, WALL, Cells, Maze
from rl_robot.worlds.simulator import Transition

MOVE_REWARD, PILL_REWARD, GHOST_REWARD, WIN_REWARD, LOSS_REWARD = -1.0, 10.0, 200.0, 500.0, -500.0
SCARED_MOVES = 40

# Places in `Game.state`. The last four each begin a run: one entry for each ghost, or each cell.
PACMAN, HEADING, PILLS_LEFT, GHOST = range(4)
GHOST_HEADING, SCARED, FOOD = (GHOST + n * MOST_GHOSTS for n in (1, 2, 3))

_NO_HEADING = -3  # Its reverse is no move.
_RANDOM, _AMBUSHING = GHOST_BEHAVIOURS.index("random"), GHOST_BEHAVIOURS.index("ambushing")
_RESOLVE = 0.8  # The chance that a hunting ghost takes its best turn.
_AMBUSH_LEAD = 4  # Cells ahead of Pac-Man.


class Game(NamedTuple):
    """It has too many states to number, so `reset` and `step` call them all 0."""

    maze: Maze
    ghosts: int
    ghost_speed: float
    behaviour: int
    max_episode_steps: int
    dice: Dice
    episode_steps: NDArray[np.int64]  # One number.
    wins: NDArray[np.int64]  # One number.
    state: Cells  # All of it, so that a copy can rewind the game.

    @staticmethod
    def create(maze: Maze, settings: Settings, max_episode_steps: int) -> "Game":
        behaviour = GHOST_BEHAVIOURS.index(settings.ghost_behaviour)
        rules = settings.ghosts, settings.ghost_speed, behaviour, max_episode_steps
        dice, state = (
            new_dice(settings.seed, Stream.WORLD),
            np.zeros(FOOD + len(maze.food), np.int16),
        )
        return Game(maze, *rules, dice, np.zeros(1, np.int64), np.zeros(1, np.int64), state)

    def reset(self) -> int:
        state, food = self.state, self.maze.food
        state[PACMAN], state[HEADING], state[PILLS_LEFT] = self.maze.start, 1, 0
        for cell in range(len(food)):
            state[FOOD + cell] = food[cell]
            state[PILLS_LEFT] += food[cell] == PILL
        for ghost in range(self.ghosts):
            _send_home(self, ghost)
        self.episode_steps[0] = 0
        return 0

    def step(self, _: int, action: int) -> Transition:
        reward, is_over = MOVE_REWARD + _move_pacman(self, action), self.state[PILLS_LEFT] == 0
        if is_over:
            reward += WIN_REWARD
            self.wins[0] += 1
        for ghost in range(self.ghosts):
            if not is_over:
                met = _move_ghost(self, ghost)
                reward, is_over = reward + met, met < 0
        self.episode_steps[0] += 1
        is_late = self.episode_steps[0] >= self.max_episode_steps and not is_over
        return Transition(0, action, reward, 0, is_over, is_late, 0.0)


@inlined
def _send_home(game: Game, ghost: int) -> None:
    game.state[GHOST + ghost], game.state[SCARED + ghost] = game.maze.home, 0
    game.state[GHOST_HEADING + ghost] = _NO_HEADING


@inlined
def _move_pacman(game: Game, action: int) -> float:
    state, cell = game.state, game.maze.neighbour[game.state[PACMAN], action]
    if cell == WALL:
        return 0.0
    food, state[FOOD + cell] = state[FOOD + cell], EMPTY
    state[PACMAN], state[HEADING] = cell, action
    if food == POWER_PILL:
        for ghost in range(game.ghosts):
            state[SCARED + ghost] = SCARED_MOVES
    if food != PILL:
        return 0.0
    state[PILLS_LEFT] -= 1
    return PILL_REWARD


@inlined
def _move_ghost(game: Game, ghost: int) -> float:
    """Returns the reward if it meets Pac-Man, before its move or after."""
    state, is_scared = game.state, game.state[SCARED + ghost] > 0
    speed = game.ghost_speed / 2 if is_scared else game.ghost_speed
    if state[GHOST + ghost] != state[PACMAN] and (speed == 1 or uniform(game.dice) < speed):
        move = _ghosts_choice(game, ghost, is_scared)
        state[GHOST + ghost] = game.maze.neighbour[state[GHOST + ghost], move]
        state[GHOST_HEADING + ghost] = move
    state[SCARED + ghost] -= is_scared
    if state[GHOST + ghost] != state[PACMAN]:
        return 0.0
    if not is_scared:
        return LOSS_REWARD
    _send_home(game, ghost)
    return GHOST_REWARD


@inlined
def _ghosts_choice(game: Game, ghost: int, is_scared: bool) -> int:
    """A ghost turns back only in a dead end. A scared hunter flees."""
    maze, state = game.maze, game.state
    back = state[GHOST_HEADING + ghost] ^ 2
    hunts = game.behaviour != _RANDOM and uniform(game.dice) < _RESOLVE
    target, chosen, best, ties = _target(game), int(np.int64(back)), np.inf, 0
    for move in range(4):
        cell = maze.neighbour[state[GHOST + ghost], move]
        if cell != WALL and move != back:
            cost = (-1.0 if is_scared else 1.0) * maze.distance[target, cell] if hunts else 0.0
            if cost <= best:
                best, ties = cost, ties + 1 if cost == best else 1
                if ties == 1 or below(game.dice, ties) == 0:
                    chosen = move
    return chosen


@inlined
def _target(game: Game) -> int:
    cell = game.state[PACMAN]
    for _ in range(_AMBUSH_LEAD if game.behaviour == _AMBUSHING else 0):
        ahead = game.maze.neighbour[cell, game.state[HEADING]]
        cell = cell if ahead == WALL else ahead
    return cell
