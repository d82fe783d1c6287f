"""The simulated base in its world, with that world's doors, slow zones and hazards."""

import numpy as np

from rl_robot.robot.laser import Scan
from rl_robot.robot.pose import Pose
from rl_robot.robot.simulated_base import SimulatedBase
from rl_robot.robot.simulated_laser import simulate_scan
from rl_robot.settings import Settings
from rl_robot.worlds.changes import Change, in_force, read_changes
from rl_robot.worlds.geometry import can_sweep
from rl_robot.worlds.plans import real_floor
from rl_robot.worlds.world import World

SAME_STAMP = 1e-6  # s


class Simulation:
    def __init__(self, world: World, base_settings: Settings | None = None) -> None:
        """`base_settings` apply to the base and its laser. They default to the world's."""
        self._settings = settings = base_settings or world.settings
        self._random = np.random.default_rng(settings.seed)
        self._floor, self._changes = real_floor(world.settings), read_changes(world.settings)
        start = Pose.of(*world.cells.stop_point(world.start), self._floor.origin[2])
        self.base = SimulatedBase(self._floor, start, settings, self._random)
        self._scan_due = 0.0
        self.begin_episode(1)
        simulate_scan(self.base, settings, self._random)  # Compile before the clock starts.

    def begin_episode(self, number: int) -> None:
        states = list(
            zip(self._changes, in_force(self._changes, self._settings.seed, number), strict=True)
        )
        self._zones = [change for change, (applies, _) in states if applies]
        self._to_shut = [change for change, (_, is_shut) in states if is_shut]
        self.base.floor = self._floor
        self._shut_doors()

    def _shut_doors(self) -> None:
        """A door waits until the robot is out of it."""
        base, waiting = self.base, []
        for door in self._to_shut:
            floor = door.blocking(base.floor)
            if can_sweep(floor, base.pose.xy, base.pose.xy, self._settings.robot_radius):
                base.floor = floor
            else:
                waiting.append(door)
        self._to_shut = waiting

    def teleport(self, pose: Pose) -> None:
        self.base.teleport(pose)
        self._scan_due = 0.0

    def advance(self, seconds: float) -> float:
        """Returns the cost of the hazards that the base has entered."""
        self._shut_doors()
        before = self._zones_here()
        self.base.slowness = max((zone.slow for zone in before), default=1.0)
        self.base.advance(seconds)
        return sum(zone.hazard for zone in self._zones_here() if zone not in before)

    def _zones_here(self) -> list[Change]:
        return [zone for zone in self._zones if zone.covers(self._floor, self.base.pose.xy)]

    def scan_if_due(self, period: float) -> Scan | None:
        if self.base.time < self._scan_due - SAME_STAMP:
            return None
        self._scan_due = max(self._scan_due + period, self.base.time)
        return simulate_scan(self.base, self._settings, self._random)
