"""From the robot's cell, heading and readings to a state's number, and the numbers behind it."""

import math

import numpy as np

from rl_robot.robot.pose import Pose
from rl_robot.robot.senses import Senses
from rl_robot.spaces import CELL, HEADING, Blocked, Sector, TopicField
from rl_robot.worlds.cells import EAST
from rl_robot.worlds.geometry import can_sweep
from rl_robot.worlds.world import World


class Observer:
    def __init__(self, world: World, senses: Senses) -> None:
        self._world, self._senses = world, senses
        self.cell, self.heading = world.start, EAST
        self.blocked = False
        self._values = [0.0] * len(world.spaces.readings)

    @property
    def missing(self) -> str | None:
        for reading in self._world.spaces.readings:
            if isinstance(reading, TopicField) and reading not in self._senses.fields:
                return f"no fresh number in {reading.topic}{reading.path}"
        return None

    def find_cell(self) -> int | None:
        """Stop points can lie close together, so the last cell is preferred."""
        cells, pose = self._world.cells, self._senses.pose
        if pose is None:
            return None
        sight, stop_point = cells.floor.resolution / 100, cells.stop_point(self.cell)
        near = math.dist(pose.xy, stop_point) <= cells.size / 2
        if near and can_sweep(cells.floor, pose.xy, stop_point, sight):
            return self.cell
        return cells.nearest_state(pose.xy, 1.5 * cells.size, sight)

    def take_bearings(self) -> None:
        """Set the cell and the heading from the pose, as far as that can be done."""
        cell, pose = self.find_cell(), self._senses.pose
        self.cell = self.cell if cell is None else cell
        if pose:
            quarter_turns = (pose.yaw - self._world.cells.floor.origin[2]) / (math.pi / 2)
            self.heading = (EAST - round(quarter_turns)) % 4

    def observe(self) -> tuple[int, list[float]]:
        """While a sensor is out, its last reading stands."""
        spaces, senses = self._world.spaces, self._senses
        for index, reading in enumerate(spaces.readings):
            if isinstance(reading, TopicField):
                self._values[index] = senses.fields.get(reading, self._values[index])
            elif isinstance(reading, Blocked):
                self._values[index] = float(self.blocked)
            elif senses.scan and senses.laser_pose:
                self._values[index] = self._range_in(reading)
        pose = senses.pose or Pose.of(*self._world.cells.stop_point(self.cell), 0.0)
        numbers = [*pose.xy] if CELL in spaces.parts else []
        numbers += [math.cos(pose.yaw), math.sin(pose.yaw)] if HEADING in spaces.parts else []
        state = spaces.number(self.cell, self.heading, self._values)
        return state, [round(number, 4) for number in numbers] + self._values

    def _range_in(self, sector: Sector) -> float:
        """At most twice the last bin edge, so that empty space is a finite number."""
        seen = self._senses.obstacles()
        inside = (np.angle(seen, deg=True) - sector.first) % 360 <= sector.last - sector.first
        return round(float(np.abs(seen[inside]).min(initial=2 * sector.edges[-1])), 4)
