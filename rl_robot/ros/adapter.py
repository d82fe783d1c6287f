"""What the adapters for turtlesim and Gazebo share: to our nodes, each looks like sim_base."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rl_robot.errors import MalformedMessage
from rl_robot.robot.pose import Pose, Velocity
from rl_robot.robot.simulated_base import SimulatedBase
from rl_robot.ros.node import RlNode
from rl_robot.ros.sim_topics import SimTopics
from rl_robot.simulators.scene import Scene

_SAME_PLACE, _STANDING = 0.005, 0.01  # m or rad, and m/s or rad/s.


class AdapterNode(RlNode):
    def __init__(self, name: str, settings: Mapping[str, Any] | None, **node_options: Any) -> None:
        super().__init__(name, settings, **node_options)
        chosen, self.scene = self.settings, Scene.of(self.settings)
        self.random = np.random.default_rng(chosen.seed)
        # Never advanced: it follows the simulator, and knows where the robot would fit.
        self.twin = SimulatedBase(self.scene.floor, self.scene.start, chosen, self.random)
        self._map_in_odom = Pose.of(*chosen.odom_origin).inverse()
        self.topics = SimTopics(self, self.twin, self._on_command, self._on_teleport)

    def drive(self, velocity: Velocity, based_on: float | None) -> None:
        """`based_on` is the stamp of the odometry that the command answers, if it says."""
        raise NotImplementedError

    def teleport(self, target: Pose) -> None:
        """No reading may be passed on until the simulator shows the robot at rest there."""
        raise NotImplementedError

    def _on_command(self, velocity: Velocity, based_on: float | None) -> None:
        if not all(map(math.isfinite, velocity)):
            raise MalformedMessage("malformed command: it holds a number that is not finite")
        self.drive(velocity, based_on)

    def _on_teleport(self, target: Pose) -> None:
        twin = self.twin
        shown = twin.time, twin.pose, twin.velocity
        twin.teleport(target)  # Refuses a place where the robot does not fit.
        self.follow(*shown)
        # The robot node repeats itself, and a late repeat must not land in the next move.
        if not self.stands_at(target):
            self.teleport(target)

    def follow(self, time: float, pose: Pose, velocity: Velocity) -> None:
        twin = self.twin
        twin.time, twin.pose, twin.velocity = time, pose, velocity
        twin.odometry = self._map_in_odom.then(pose)

    @property
    def is_standing(self) -> bool:
        return max(map(abs, self.twin.velocity)) < _STANDING

    def stands_at(self, place: Pose) -> bool:
        return self.is_standing and self.twin.pose.separation(place) < _SAME_PLACE

    def count_collision(self) -> None:
        self.twin.collisions += 1
        self.topics.publish_collision()
