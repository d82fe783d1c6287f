"""One closed-loop move: turn, drive, and stop at each point in turn.

Every target is a fixed point on the map, so error does not build up from cell to cell.
"""

import cmath
import math
from enum import Enum

import numpy as np

from rl_robot.robot.braking import speed_to_stop_in
from rl_robot.robot.pose import STILL, Points, Pose, Velocity
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings
from rl_robot.worlds.floor import Floor
from rl_robot.worlds.geometry import can_sweep, in_the_open
from rl_robot.worlds.timing import AIMED, ARRIVED

_OFF_AIM = 0.3  # rad at which a drive stops, to turn again.
_SLOW = Velocity(0.08, 0.5)  # A turn or a drive may begin once the other is this slow.
_LOOK_BEYOND = 0.1  # m. Steering at the target itself would swing wildly on arrival.
_STUCK_AFTER = 3.0  # s without progress.
_PROGRESS = 0.01  # m or rad
WALL_TOLERANCE = 0.1  # m. A return this near a mapped wall is that wall, seen from a poor pose.

# Shifts of the target, in quarter cells, along (real) and across (imaginary) the way. They let
# the robot through a tight door when its pose is a little off.
_DODGES = [0j, *(size * way for size in (0.2, 0.4, 0.7, 1.0) for way in (1j, -1j, -1))]


class Ending(Enum):
    ARRIVED = "arrived"
    BLOCKED = "an obstacle is in the way"
    WALL_IN_THE_WAY = "a mapped wall is in the way, so the pose must be off"
    STUCK = "the robot makes no progress"
    HEMMED_IN = "an obstacle keeps the robot from its own cell"


class Move:
    def __init__(self, targets: list[complex], floor: Floor, settings: Settings) -> None:
        self._targets, self._floor, self._settings = list(targets), floor, settings
        self.reached: list[complex] = []
        self._begin_leg()

    def _begin_leg(self) -> None:
        self._aim: complex | None = None  # The target, or a point a dodge away from it.
        self._heading = 1 + 0j
        self._driving = False
        self._waited = self._idled = 0.0
        self._least_left = math.inf

    def command(self, senses: Senses, pose: Pose, elapsed: float) -> Velocity | Ending:
        """What to do now, `elapsed` seconds of the base's clock after the last call."""
        while self._targets:
            if self._aim is None:
                self._aim_at(self._targets[0], pose)
            assert self._aim is not None
            left = ((self._aim - pose.position) / self._heading).real
            if left > ARRIVED:
                return self._pursue(senses, pose, self._aim, left, elapsed)
            if abs(senses.velocity.forward) > _SLOW.forward:
                return Ending.STUCK if self._is_stuck(0, elapsed) else STILL
            self.reached.append(self._targets.pop(0))
            self._begin_leg()
        return Ending.ARRIVED

    def _aim_at(self, aim: complex, pose: Pose) -> None:
        self._aim, self._heading = aim, cmath.rect(1, cmath.phase(aim - pose.position))

    def _pursue(
        self, senses: Senses, pose: Pose, aim: complex, left: float, elapsed: float
    ) -> Velocity | Ending:
        seen = senses.obstacles()
        in_the_way = self._in_the_way(seen, pose.to_local(aim))
        if len(in_the_way):
            dodge = self._find_dodge(seen, pose)
            if dodge is None:
                self._waited += elapsed
                if self._waited < self._settings.obstacle_wait:
                    return STILL
                return self._what_blocks(pose.to_parent(in_the_way))
            self._aim_at(dodge, pose)
            aim, left = dodge, abs(dodge - pose.position)
        self._waited = 0.0
        error = cmath.phase(pose.to_local(aim + _LOOK_BEYOND * self._heading))
        if self._is_stuck(abs(self._targets[0] - pose.position) + abs(error), elapsed):
            return Ending.STUCK
        return self._steer(left, error, senses.velocity)

    def _steer(self, left: float, error: float, velocity: Velocity) -> Velocity:
        settings = self._settings
        settled = abs(error) < AIMED and abs(velocity.turn) < _SLOW.turn
        self._driving = abs(error) < _OFF_AIM if self._driving else settled
        turn = speed_to_stop_in(abs(error), settings.max_turn_acceleration, settings.reaction_time)
        forward = speed_to_stop_in(left, settings.max_acceleration, settings.reaction_time)
        if not self._driving and abs(velocity.forward) > _SLOW.forward:
            return STILL
        return Velocity(
            min(forward, settings.max_speed) if self._driving else 0.0,
            math.copysign(min(turn, settings.max_turn_rate), error),
        )

    def _is_stuck(self, left: float, elapsed: float) -> bool:
        self._idled += elapsed
        if left < self._least_left - _PROGRESS:
            self._least_left, self._idled = left, 0.0
        return self._idled > _STUCK_AFTER

    def _in_the_way(self, seen: Points, aim: complex) -> Points:
        """Those of the points, in the robot's frame, that a straight drive would come too near."""
        along_way = seen * cmath.rect(1, -cmath.phase(aim))
        gaps = np.abs(along_way - np.minimum(along_way.real, abs(aim)))
        return seen[(along_way.real > 0) & (gaps < self._settings.berth)]

    def _find_dodge(self, seen: Points, pose: Pose) -> complex | None:
        settings = self._settings
        for shift in _DODGES:
            aim = self._targets[0] + shift * self._heading * settings.cell_size / 4
            if not len(self._in_the_way(seen, pose.to_local(aim))) and can_sweep(
                self._floor, pose.xy, (aim.real, aim.imag), settings.robot_radius
            ):
                return aim
        return None

    def _what_blocks(self, points: Points) -> Ending:
        unmapped = in_the_open(self._floor, points, np.full(len(points), WALL_TOLERANCE)).any()
        return Ending.BLOCKED if unmapped else Ending.WALL_IN_THE_WAY
