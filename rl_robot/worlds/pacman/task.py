"""The world `pacman`."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rl_robot.settings import PACMAN_WORLD, Settings
from rl_robot.spaces import MOVES
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.pacman.game import FOOD, GHOST, PACMAN, SCARED, Game
from rl_robot.worlds.pacman.maze import PILL, POWER_PILL, WALL, Maze, load_maze

PLANES = ("walls", "pills", "power pills", "Pac-Man", "ghosts", "scared ghosts")

_GAMMA = 0.9


@dataclass(frozen=True, eq=False)
class Pacman(Arena):
    maze: Maze

    @staticmethod
    def of(settings: Settings) -> "Pacman":
        maze = load_maze(settings.maze)
        steps = settings.max_episode_steps or 10 * len(maze.food)
        # Its features mean the same in every task, so any task's policy serves any other.
        fingerprint = {"world": PACMAN_WORLD}
        gamma = settings.gamma or _GAMMA
        return Pacman(PACMAN_WORLD, settings, MOVES, gamma, steps, fingerprint, (), maze)

    @property
    def maze_digest(self) -> str:
        maze = self.maze
        drawn = repr((maze.cell_at.tolist(), maze.food.tolist(), maze.start, maze.home))
        return hashlib.sha256(drawn.encode()).hexdigest()[:16]

    def new_game(self) -> Game:
        return Game.create(self.maze, self.settings, self.max_episode_steps)


def planes(game: Game) -> NDArray[np.uint8]:
    """PLANES x rows x columns. The last holds the moves for which a ghost stays scared."""
    state, cell_at = game.state, game.maze.cell_at
    by_cell = np.zeros((len(PLANES), len(game.maze.food) + 1), np.uint8)
    by_cell[0, WALL] = by_cell[3, state[PACMAN]] = 1
    by_cell[1, :WALL], by_cell[2, :WALL] = state[FOOD:] == PILL, state[FOOD:] == POWER_PILL
    for ghost in range(game.ghosts):
        cell, scared = state[GHOST + ghost], state[SCARED + ghost]
        by_cell[4, cell] += not scared
        by_cell[5, cell] = max(by_cell[5, cell], scared)
    return by_cell[:, cell_at]
