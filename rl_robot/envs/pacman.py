"""Pac-Man as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rl_robot.envs.shared import checked_action, checked_mode
from rl_robot.settings import PACMAN_WORLD
from rl_robot.views.pacman import game_picture, game_text
from rl_robot.worlds.any_world import load_world
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.pacman.game import PACMAN, SCARED_MOVES
from rl_robot.worlds.pacman.maze import WALL
from rl_robot.worlds.pacman.task import planes

Planes = NDArray[np.uint8]


class PacmanEnv(gymnasium.Env[Planes, int]):
    """Actions 0 to 3 are north, east, south and west. `settings` are maze, ghosts and so on."""

    metadata = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._is_playing = checked_mode(self, render_mode), False
        self._game = load_world(PACMAN_WORLD, **settings).new_game()
        self.observation_space = Box(0, SCARED_MOVES, planes(self._game).shape, np.uint8)
        self.action_space: Any = Discrete(4)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        super().reset(seed=seed)
        self._game.dice[:] = new_dice(int(self.np_random.integers(2**32)), Stream.WORLD)
        self._game.reset()
        self._is_playing = True
        return self._observe(), self._info()

    def step(self, action: int) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("call reset before step, and after a game's end")
        step = self._game.step(0, checked_action(action, self.action_space))
        self._is_playing = not step.terminated
        ends = bool(step.terminated), bool(step.truncated)
        return self._observe(), float(step.reward), *ends, self._info()

    def render(self) -> Any:
        if self.render_mode == "human":
            print(game_text(planes(self._game)), end="\n\n")
            return None
        draw = {"ansi": game_text, "rgb_array": game_picture}.get(self.render_mode or "")
        return draw and draw(planes(self._game))

    def _observe(self) -> Planes:
        if self.render_mode == "human":
            self.render()
        return planes(self._game)

    def _info(self) -> dict[str, Any]:
        is_open = self._game.maze.neighbour[self._game.state[PACMAN]] != WALL
        return {"action_mask": is_open.astype(np.int8)}
