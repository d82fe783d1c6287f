"""A velocity command as an action: held for `action_seconds`, and never into an obstacle."""

from rl_robot.robot.limits import clear_of_obstacles
from rl_robot.robot.move import Ending
from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings

_HINDERED = 0.5  # Of the speed that was asked for. Any less, and the action counts as blocked.


class Push:
    def __init__(self, velocity: Velocity, pose: Pose, settings: Settings) -> None:
        self._velocity, self._origin, self._settings = velocity, pose, settings
        self.duration = 0.0  # s on the base's clock, without holds.
        self.progress = 0.0  # m in the direction in which the robot faced.
        self._blocked = False

    def command(self, senses: Senses, pose: Pose, elapsed: float) -> Velocity | Ending:
        self.duration += elapsed
        self.progress = self._origin.to_local(pose.position).real
        if self.duration >= self._settings.action_seconds - 1e-6:
            return Ending.BLOCKED if self._blocked else Ending.ARRIVED
        allowed, _ = clear_of_obstacles(self._velocity, senses, self._settings)
        self._blocked |= any(
            abs(part) < _HINDERED * abs(asked)
            for part, asked in zip(allowed, self._velocity, strict=True)
        )
        return STILL if self._blocked else self._velocity
