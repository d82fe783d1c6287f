"""Gazebo stays paused, and is moved on a tick at a time: one reading of the robot's pose."""

import math
from typing import NamedTuple

from rl_robot.settings import Settings

_LONGEST_STEP = 0.01  # s of physics.


class Tick(NamedTuple):
    seconds: float
    steps: int  # Of physics.
    slowed_to: float  # A slow clock takes smaller ticks, so that its readings never look stale.

    @staticmethod
    def of(settings: Settings) -> "Tick":
        slowed_to = min(1, settings.clock_speed or 1)
        seconds = max(round(slowed_to / settings.odom_rate, 3), 0.001)
        return Tick(seconds, math.ceil(round(seconds / _LONGEST_STEP, 6)), slowed_to)

    @property
    def step_seconds(self) -> float:
        return self.seconds / self.steps
