"""The topics that every simulated base speaks, whatever simulates it.

Subscribes: cmd_vel, rl/sim_cmd_vel, teleport
Publishes: odom, scan, clock, collisions
"""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Int32

from rl_robot.robot.laser import Scan
from rl_robot.robot.pose import Pose, Velocity
from rl_robot.robot.simulated_base import SimulatedBase
from rl_robot.ros import messages
from rl_robot.ros.graph import SIM_COMMAND_TOPIC
from rl_robot.ros.node import RlNode
from rl_robot.ros.sim_localiser import BASE_FRAME, LASER_FRAME, ODOM_FRAME


class SimTopics:
    def __init__(
        self,
        node: RlNode,
        base: SimulatedBase,
        drive: Callable[[Velocity, float | None], None],
        teleport: Callable[[Pose], None],
    ) -> None:
        """`drive` also gets the stamp of the odometry that a command answers, if it says."""
        self._node, self._base, self._drive, chosen = node, base, drive, node.settings
        self._odometry, self._scan = Odometry(), LaserScan()
        self._odometry.header.frame_id, self._odometry.child_frame_id = ODOM_FRAME, BASE_FRAME
        # Before the odometry, since by this the guard knows that odometry to be simulated.
        self._collisions_out = node.create_publisher(Int32, "collisions", messages.LATCHED)
        self._collisions_out.publish(Int32(data=0))
        qos = messages.BEST_EFFORT if chosen.best_effort else messages.RELIABLE
        self._odom_out = node.create_publisher(Odometry, node.base_topic(chosen.odom_topic), qos)
        self._scan_out = node.create_publisher(LaserScan, node.base_topic(chosen.scan_topic), qos)
        self._clock_out = node.create_publisher(Clock, "clock", messages.RELIABLE)
        kind = TwistStamped if chosen.stamped_commands else Twist
        commands = node.base_topic(chosen.cmd_vel_topic)
        node.listen(kind, commands, self._on_command, messages.RELIABLE)
        if chosen.base == "sim":
            node.listen(kind, SIM_COMMAND_TOPIC, self._on_command, messages.RELIABLE)
        node.listen(
            PoseMessage, "teleport", lambda to: teleport(messages.pose_of(to)), messages.RELIABLE
        )

    def _on_command(self, message: Any) -> None:
        based_on = messages.seconds_of(message.header.stamp) if hasattr(message, "header") else None
        self._drive(messages.velocity_of(message), based_on)

    def publish_odometry(self) -> None:
        odometry, stamp = self._odometry, messages.stamp_of(self._base.time)
        odometry.header.stamp, pose = stamp, odometry.pose.pose
        messages.fill_pose(pose.position, pose.orientation, self._base.odometry)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self._base.velocity
        self._odom_out.publish(odometry)
        if self._clock_out.get_subscription_count():  # Our own nodes go by the stamps.
            self._clock_out.publish(Clock(clock=stamp))

    def publish_scan(self, scan: Scan) -> None:
        self._scan.header.stamp = messages.stamp_of(self._base.time)
        messages.fill_scan(self._scan, scan)
        self.pass_on_scan(self._scan)

    def pass_on_scan(self, message: Any) -> None:
        message.header.frame_id = LASER_FRAME
        self._scan_out.publish(message)

    def publish_collision(self) -> None:
        self._collisions_out.publish(Int32(data=self._base.collisions))
        self._node.get_logger().warning("collision at {:.2f},{:.2f}".format(*self._base.pose.xy))
