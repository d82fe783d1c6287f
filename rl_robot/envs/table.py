"""A finite MDP's table as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rl_robot.envs.shared import checked_action, checked_mode, seed_to_begin
from rl_robot.errors import UserError
from rl_robot.worlds.any_world import load_world
from rl_robot.worlds.simulator import Simulator
from rl_robot.worlds.tables.table import Table


class TableEnv(gymnasium.Env[int, int]):
    """`info["action_mask"]` marks the state's actions.

    Any other stands for one of those at random, so it is never worth more than the best.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: str | Path, render_mode: str | None = None, **settings: Any) -> None:
        self.world = load_world(world, **settings)
        if not (isinstance(self.world, Table) and self.world.is_solvable):
            raise UserError(f"{world} is no table; a floor needs rl_robot/Map-v0")
        self.render_mode = checked_mode(self, render_mode)
        self.observation_space: Any = Discrete(self.world.mdp.states)
        self.action_space: Any = Discrete(self.world.mdp.actions)
        self._simulator: Simulator | None = None
        self._state, self._steps = self.world.mdp.start, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._simulator is None:
            seed = seed_to_begin(self, seed)
            self._simulator = Simulator.create(self.world.mdp, self.world.max_episode_steps, seed)
            self._steps = 0
        self._state = self._simulator.reset()
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._simulator is None or self.world.mdp.terminal[self._state]:
            raise gymnasium.error.ResetNeeded("call reset before step, and after an episode's end")
        if self.world.later and self._steps == self.world.later.step:
            self._simulator = self._simulator._replace(mdp=self.world.later.mdp)
        action, legal = checked_action(action, self.action_space), self.world.mdp.legal[self._state]
        if not legal[action]:
            action = int(self.np_random.choice(np.flatnonzero(legal)))
        step = self._simulator.step(self._state, action)
        self._state, self._steps = step.next_state, self._steps + 1
        ends = bool(step.terminated), bool(step.truncated)
        return self._state, float(step.reward), *ends, self._info()

    def render(self) -> Any:
        return self.world.state_names[self._state] if self.render_mode else None

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.world.mdp.legal[self._state].astype(np.int8)}
