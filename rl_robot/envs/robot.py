"""The robot node's task as a Gymnasium environment, in-process or over ROS."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from rl_robot import wire
from rl_robot.config import overlaid, read_configs
from rl_robot.envs.shared import checked_action, info_of
from rl_robot.robot.rehearsal import Rehearsal
from rl_robot.robot.stepping import Link, Stepper
from rl_robot.ros.process import require_ros
from rl_robot.settings import Settings
from rl_robot.values import OneOf, parse


class RobotEnv(gymnasium.Env[Any, int]):
    """The robot node's task, whatever its state and actions, on a simulated base in this process.

    `config` names parameter files, and `settings` go on top. `observations` is "discrete" for the
    state's number, or "continuous" for the numbers that it is made from.
    """

    def __init__(
        self, config: str | Sequence[str] = (), observations: str = "discrete", **settings: Any
    ) -> None:
        kind = parse("observations", observations, OneOf(("discrete", "continuous")))
        files = read_configs([str(config)] if isinstance(config, str | Path) else config)
        self._given, self._continuous = overlaid(files, settings), kind == "continuous"
        self._robot, self._is_reset = Stepper(self._connect()), False
        first = self._robot.link.state
        self.action_space: Any = Discrete(len(first.actions))
        self.observation_space: Any = Discrete(first.world["states"])
        if self._continuous:
            self.observation_space = Box(
                -np.inf, np.inf, (len(first.observation or ()),), np.float32
            )

    def _connect(self) -> Link:
        return Rehearsal(Settings().updated(self._given))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None and isinstance(self._robot.link, Rehearsal):
            self._given["seed"] = seed
            self._robot = Stepper(self._connect())
        self._robot.reset()
        self._is_reset = True
        return self._observation(), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_reset:
            raise gymnasium.error.ResetNeeded("call reset before step")
        step = self._robot.step(
            self._robot.link.state.state, checked_action(action, self.action_space)
        )
        return self._observation(), step.reward, step.terminated, step.truncated, info_of(step)

    def _observation(self) -> Any:
        state = self._robot.link.state
        return np.array(state.observation, np.float32) if self._continuous else state.state


class RosRobotEnv(RobotEnv):
    """The same, over ROS. With a config or settings it starts those nodes, all but the learner.

    With neither, it takes the learner's place beside nodes that already run in `namespace`.
    """

    def __init__(self, namespace: str | None = None, **options: Any) -> None:
        self._namespace, self._closing = namespace, ExitStack()
        super().__init__(**options)

    def _connect(self) -> Link:
        require_ros()
        from rl_robot.ros.robot_link import linked_robot

        return self._closing.enter_context(linked_robot(self._given, self._namespace))

    def close(self) -> None:
        self._closing.close()
        self._robot.link = _Closed(self._robot.link.state)


class _Closed:
    def __init__(self, state: wire.State) -> None:
        self.state = state

    def answer(self, action: str) -> None:
        raise gymnasium.error.ClosedEnvironmentError("the environment is closed; make a new one")
