"""A differential base with inertia, collisions, odometry and a localiser."""

import math
from collections import deque

import numpy as np

from rl_robot.errors import MalformedMessage
from rl_robot.robot.pose import STILL, Pose, Velocity, clamp
from rl_robot.settings import Settings
from rl_robot.worlds.floor import Floor
from rl_robot.worlds.geometry import can_sweep

Disc = tuple[complex, float]  # Centre and radius, m.

_FIX_EVERY = Velocity(0.25, 0.2)  # m and rad of motion, as AMCL does by default.


class SimulatedBase:
    def __init__(
        self, floor: Floor, pose: Pose, settings: Settings, random: np.random.Generator
    ) -> None:
        self.floor, self._settings, self._random = floor, settings, random
        self.time = 1.0  # s. ROS reads a stamp of 0 as "none".
        self.discs: list[Disc] = []  # Obstacles that the floor plan lacks.
        self.slowness = 1.0  # Times as long that motion takes where the base now is.
        self.collisions = 0
        self.odometry = Pose(0j, 0.0)
        self._touching = False
        self._commands: deque[tuple[float, Velocity]] = deque()
        self._commanded_at = -math.inf
        self.teleport(pose)

    def teleport(self, pose: Pose) -> None:
        """Like carrying the robot. Only where nothing corrects odometry does that follow."""
        finite = all(map(math.isfinite, (*pose.xy, pose.yaw)))
        if not (finite and self.floor.is_free(pose.xy) and self._can_move(pose, pose)):
            x, y = pose.xy
            raise MalformedMessage(f"the robot does not fit at {x:g},{y:g} in the simulated world")
        self.pose, self.velocity, self._wanted = pose, STILL, STILL
        self._commands.clear()
        self._fixed_at: Pose | None = None
        if self._settings.pose_source == "odom":
            self.odometry = Pose.of(*self._settings.odom_origin).inverse().then(pose)

    def command(self, velocity: Velocity) -> None:
        if not all(map(math.isfinite, velocity)):
            raise MalformedMessage("malformed command: it holds a number that is not finite")
        self._commands.append((self.time + self._settings.latency, velocity))

    def advance(self, seconds: float) -> None:
        settings = self._settings
        while self._commands and self._commands[0][0] < self.time + seconds / 2:
            self._wanted, self._commanded_at = self._commands.popleft()[1], self.time
        if 0 < settings.base_timeout < self.time - self._commanded_at:
            self._wanted = STILL
        self.time += seconds
        before = self.velocity
        self.velocity = Velocity(
            self._approach(
                before.forward, self._wanted.forward, settings.max_acceleration * seconds
            ),
            self._approach(
                before.turn, self._wanted.turn, settings.max_turn_acceleration * seconds
            ),
        )
        speeds = zip(before, self.velocity, strict=True)
        distance, turn = ((a + b) / 2 * seconds / self.slowness for a, b in speeds)
        if distance:
            was_touching = self._touching
            self._touching = not self._can_move(self.pose, self.pose.moved(distance, turn))
            self.collisions += self._touching and not was_touching
            if self._touching:
                distance, self.velocity = 0.0, Velocity(0.0, self.velocity.turn)
        self.pose = self.pose.moved(distance, turn)
        # Wheels that are a little too small, and not quite equal.
        drift = settings.odom_drift
        self.odometry = self.odometry.moved(
            distance * (1 + drift), turn * (1 + drift) + distance * drift
        )

    def _approach(self, speed: float, wanted: float, most: float) -> float:
        if self._settings.motion_noise:
            wanted *= self._random.normal(1, self._settings.motion_noise)
        return speed + clamp(wanted - speed, most)

    def _can_move(self, start: Pose, end: Pose) -> bool:
        radius = self._settings.robot_radius
        for centre, size in self.discs:
            if abs(end.position - centre) < min(radius + size, abs(start.position - centre)):
                return False
        return can_sweep(self.floor, start.xy, end.xy, radius)

    def request_fix(self) -> None:
        self._fixed_at = None

    def take_fix(self) -> Pose | None:
        """The localiser's estimate, if the base has moved far enough for a new one."""
        if self._fixed_at is not None:
            moved = self._fixed_at.inverse().then(self.odometry)
            if abs(moved.position) < _FIX_EVERY.forward and abs(moved.yaw) < _FIX_EVERY.turn:
                return None
        self._fixed_at = self.odometry
        return self.pose.then(
            Pose.of(*self._random.normal(0, self._settings.pose_noise, 3).tolist())
        )
