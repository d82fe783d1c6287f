"""The gazebo_base node: makes the robot in Gazebo speak what sim_base speaks.

It also advances Gazebo, a tick for each answer, so that a fast world never outruns the nodes.

Subscribes: gz/odom, gz/scan, gz/contact, and a simulated base's topics
Publishes: gz/cmd_vel, gz/tick and gz/place for our own bridge, and a simulated base's topics
Calls: world/rl_robot/control and world/rl_robot/set_pose, under ros_gz_bridge
"""

import math
from collections.abc import Mapping
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.ros import messages
from rl_robot.ros.adapter import AdapterNode
from rl_robot.ros.gazebo_calls import CallsByService, CallsByTopic
from rl_robot.simulators import gazebo_topics as gz
from rl_robot.simulators import programs
from rl_robot.simulators.ticks import Tick

_WATCH = 0.01  # s
_TICK_LOST = 1.0  # s without a pose, after which the tick is asked for again.
_TELEPORT_LOST = 1.0  # s of Gazebo's time. It answers yes even to a teleport that it drops.
_SAME_CONTACT = 0.5  # s of Gazebo's time. It reports a contact at every step while that lasts.


class GazeboBaseNode(AdapterNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("gazebo_base", settings, **node_options)
        self._tick_seconds = Tick.of(self.settings).seconds
        self._shortest_wait = self._tick_seconds / (self.settings.clock_speed or math.inf)
        self._ticked_at = self._touched_at = self._landed_at = self._asked_at = -math.inf
        self._has_pose = self._answered = False  # Both are about the latest tick.
        self._target: Pose | None = None
        self._command_out = self.create_publisher(Twist, gz.COMMAND.name, messages.RELIABLE)
        by_service = programs.ros_gz_bridge(self.settings)
        self._calls = CallsByService(self) if by_service else CallsByTopic(self)
        self.listen(LaserScan, gz.SCAN.name, self._on_scan, messages.RELIABLE)
        self.listen(Odometry, gz.TRUE_POSE.name, self._on_pose, messages.RELIABLE)
        self.listen(Bool, gz.CONTACT.name, self._on_contact, messages.RELIABLE)
        self.every(_WATCH, self._watch)

    def drive(self, velocity: Velocity, based_on: float | None) -> None:
        if self._target is None:
            self._send(velocity)
            self._answered |= based_on is None or based_on > self.twin.time - self._tick_seconds / 2
            self._tick_if_due()

    def _send(self, velocity: Velocity) -> None:
        self._command_out.publish(messages.fill_command(Twist(), velocity, 0.0))

    def teleport(self, target: Pose) -> None:
        if target != self._target:
            self._target, self._asked_at = target, -math.inf
            self._send(STILL)

    def _on_pose(self, message: Any) -> None:
        self._has_pose, self._answered = True, False
        self.wait_for(None)
        time, pose = messages.seconds_of(message.header.stamp), messages.pose_of(message.pose.pose)
        self.follow(time, pose, messages.velocity_of(message.twist))
        if self._target:
            self._go_on_teleporting(self._target)
        if self._target is None:
            self.topics.publish_odometry()

    def _go_on_teleporting(self, target: Pose) -> None:
        if self.stands_at(target):
            self._target, self._landed_at = None, self.twin.time
        elif not self.is_standing:  # A teleport would keep the wheels turning.
            self._send(STILL)
            self._answered = True
        elif self.twin.time - self._asked_at > _TELEPORT_LOST:
            if self._asked_at > -math.inf:
                self.complain("teleport", "Gazebo has not teleported the robot; asking again")
            else:
                self.topics.publish_odometry()  # The guard sees it stand before it goes.
            self._calls.place(target)
            self._asked_at = self.twin.time

    def _on_scan(self, message: Any) -> None:
        if self._target is None and messages.seconds_of(message.header.stamp) >= self._landed_at:
            self.topics.pass_on_scan(message)

    def _on_contact(self, _: Any) -> None:
        if self.twin.time - self._touched_at > _SAME_CONTACT:
            self.count_collision()
        self._touched_at = self.twin.time

    def _watch(self) -> None:
        if not self._has_pose:
            self.wait_for(f"no pose from Gazebo on {gz.TRUE_POSE.name}")
        self._tick_if_due()

    def _tick_if_due(self) -> None:
        """An unanswered world runs in real time, as a real one would."""
        if not self._has_pose:
            wait = _TICK_LOST
        else:
            wait = self._shortest_wait if self._answered else 1 / self.settings.odom_rate
        if self.now() - self._ticked_at >= wait:
            self._ticked_at, self._has_pose, self._answered = self.now(), False, False
            self._calls.tick()
