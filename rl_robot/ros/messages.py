"""To and from standard ROS messages."""

import array
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from rl_robot.robot.laser import Scan
from rl_robot.robot.pose import Pose, Velocity

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Only the newest reading matters, and a best-effort subscription hears every kind of publisher.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

TWIST_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


def seconds_of(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_of(seconds: float) -> Any:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def yaw_of(q: Any) -> float:
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)


def pose_of(pose: Any) -> Pose:
    return Pose.of(pose.position.x, pose.position.y, yaw_of(pose.orientation))


def pose_of_transform(transform: Any) -> Pose:
    return Pose.of(transform.translation.x, transform.translation.y, yaw_of(transform.rotation))


def fill_pose(position: Any, orientation: Any, pose: Pose) -> None:
    position.x, position.y = pose.xy
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def path_of(points: Iterable[tuple[float, float]], frame: str) -> Any:
    path = Path()
    path.header.frame_id = frame
    for x, y in points:
        stop = PoseStamped(header=path.header)
        stop.pose.position.x, stop.pose.position.y = x, y
        path.poses.append(stop)
    return path


def twist_of(message: Any) -> Any:
    """The Twist that a message is, or wraps."""
    return getattr(message, "twist", message)


def velocity_of(message: Any) -> Velocity:
    twist = twist_of(message)
    return Velocity(twist.linear.x, twist.angular.z)


def fill_command(message: Any, velocity: Velocity, stamp: float) -> Any:
    """Set a Twist or a TwistStamped, and return it."""
    twist = twist_of(message)
    twist.linear.x, twist.angular.z = map(float, velocity)
    if twist is not message:
        message.header.stamp = stamp_of(stamp)
    return message


def get_charge(battery: Any, full_percentage: float) -> float | None:
    """The fraction of a full charge in a BatteryState, or None if it is absent or unmeasured.

    Some drivers never set `present`, so a percentage above 0 counts without it.
    """
    if math.isnan(battery.percentage) or (not battery.present and battery.percentage <= 0):
        return None
    return float(battery.percentage / full_percentage)


def scan_of(message: Any, upside_down: bool = False) -> Scan:
    sense = -1 if upside_down else 1
    return Scan(
        stamp=seconds_of(message.header.stamp),
        first_angle=sense * message.angle_min,
        angle_step=sense * message.angle_increment,
        range_min=message.range_min,
        range_max=message.range_max,
        ranges=np.asarray(message.ranges, np.float32),
    )


def fill_scan(message: Any, scan: Scan) -> None:
    message.angle_min, message.angle_increment = scan.first_angle, scan.angle_step
    message.angle_max = scan.first_angle + scan.angle_step * (len(scan.ranges) - 1)
    message.range_min, message.range_max = scan.range_min, scan.range_max
    message.ranges = array.array("f", scan.ranges.tobytes())
