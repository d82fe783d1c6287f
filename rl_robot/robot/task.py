"""Settling the start and the goal. On hardware, either may be left until the robot is up."""

import math
from dataclasses import replace

import numpy as np

from rl_robot.errors import MalformedMessage, UserError
from rl_robot.robot.fence import Fence
from rl_robot.settings import Settings
from rl_robot.worlds.floor import Point
from rl_robot.worlds.geometry import can_sweep, in_the_open
from rl_robot.worlds.loading import drivable_world, with_goal
from rl_robot.worlds.plans import as_end, as_floor, known_ends, mapped_plan, needed_ends
from rl_robot.worlds.world import World


class Task:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        _, self._plan = mapped_plan(settings)
        self._ends = known_ends(settings, self._plan)
        self.fence = Fence(as_floor(self._plan, settings))
        self.world: World | None = None
        can_sweep(self.fence.floor, (0, 0), (0, 0), 0.0)  # Compile now, and not in mid-move.
        in_the_open(self.fence.floor, np.zeros(1, complex), np.zeros(1))
        self._build_when_settled()

    @property
    def lacks_goal(self) -> bool:
        return self._settings.has_goal and "goal" not in self._ends

    def set_goal(self, point: Point) -> Point:
        """Take a goal in the map frame, and return it as the goal setting would have it."""
        settings, world = self._settings, self.world
        if not settings.has_goal:
            raise MalformedMessage("the reward distance has no goal")
        if world and not (settings.agent == "map-dyna" and settings.learn and world.is_grid):
            raise MalformedMessage(
                "only map-dyna, learning on cells, can take a new goal in mid-run"
            )
        floor, radius = self.fence.floor, self._settings.robot_radius
        finite = all(map(math.isfinite, point))
        if not (finite and floor.is_free(point) and can_sweep(floor, point, point, radius)):
            raise MalformedMessage("the robot does not fit at that goal; pick open floor")
        return self._settle("goal", point)

    def start_at(self, point: Point) -> None:
        self._settle("start", point)

    def _settle(self, role: str, point: Point) -> Point:
        rounded = round(point[0], 3), round(point[1], 3)
        end = as_end(rounded, self._plan, self._settings)
        if self.world is None:
            self._ends[role] = end
            self._build_when_settled()
            return end
        try:
            self.world = replace(with_goal(self.world, end), has_new_goal=True)
        except UserError as error:
            raise MalformedMessage(str(error)) from None
        return end

    def _build_when_settled(self) -> None:
        if len(self._ends) == len(needed_ends(self._settings)) or self._settings.base == "sim":
            self.world = drivable_world(self._settings.updated(self._ends))
