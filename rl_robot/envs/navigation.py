"""A floor as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from rl_robot.envs.shared import checked_action, checked_mode, info_of, seed_to_begin
from rl_robot.errors import UserError
from rl_robot.settings import Settings
from rl_robot.views.frames import picture
from rl_robot.views.maps import robot_map
from rl_robot.worlds.loading import real_world
from rl_robot.worlds.simulator import Simulator


class NavigationEnv(gymnasium.Env[int, int]):
    """The observation is the state's number, and actions 0 to 3 are north, east, south and west.

    By default the state is the cell, and each move pays -1. An episode terminates at the goal
    and is truncated at its step limit. `settings` are the world's: start, goal, slip and so on.
    """

    metadata = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: str | Path, render_mode: str | None = None, **settings: Any) -> None:
        self.world = real_world(Settings().updated({"world": world, **settings}))
        if not self.world.is_grid:
            raise UserError("a sensed state or a velocity command needs rl_robot/Robot-v0")
        self.render_mode = checked_mode(self, render_mode)
        self.observation_space: Any = Discrete(self.world.mdp.states)
        self.action_space: Any = Discrete(self.world.mdp.actions)
        self._simulator: Simulator | None = None
        self._state, self._episode = self.world.mdp.start, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self.world = self.world.seeded(seed)
        if seed is not None or self._simulator is None:
            seed = seed_to_begin(self, seed)
            self._simulator = Simulator.create(self.world.mdp, self.world.max_episode_steps, seed)
            self._episode = 0
        self._episode += 1
        self.world = self.world.during(self._episode)
        self._simulator = self._simulator._replace(mdp=self.world.mdp)
        self._state = self._simulator.reset()
        self._show()
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._simulator is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        step = self._simulator.step(self._state, checked_action(action, self.action_space))
        self._state = step.next_state
        self._show()
        return (
            self._state,
            float(step.reward),
            bool(step.terminated),
            bool(step.truncated),
            info_of(step),
        )

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return picture(self.world, self._cell)
        if self.render_mode == "ansi":
            return robot_map(self.world, self._cell)
        self._show()
        return None

    @property
    def _cell(self) -> int:
        return self._state // self.world.spaces.headings

    def _show(self) -> None:
        if self.render_mode == "human":
            print(robot_map(self.world, self._cell), end="\n\n")
