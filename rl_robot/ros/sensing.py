"""Feeding `Senses` from odom, scan, and amcl_pose or TF."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Empty

from rl_robot.errors import MalformedMessage, UserError
from rl_robot.robot.senses import Senses
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode

NOMOTION_UPDATE = "request_nomotion_update"


class Sensing:
    def __init__(self, node: RlNode, on_odometry: Callable[[], None] = lambda: None) -> None:
        self._node, self._after_odometry = node, on_odometry
        self._settings = settings = node.settings
        self.senses = Senses(settings)
        self.base_frame = ""
        self._upside_down = settings.laser_upside_down
        self._transforms: Any = None
        if settings.pose_source == "tf":
            self._listen_to_tf()
        # Scans come first, so that a tick's scan is in hand when its odometry is answered.
        node.listen(LaserScan, node.base_topic(settings.scan_topic), self._on_scan, messages.NEWEST)
        node.listen(Odometry, node.base_topic(settings.odom_topic), self._on_odom, messages.NEWEST)
        if settings.pose_source == "amcl":
            node.listen(PoseWithCovarianceStamped, "amcl_pose", self._on_fix, messages.LATCHED)
            self._amcl = node.create_client(Empty, NOMOTION_UPDATE)
            self._request: Any = None
            node.every(0.25, self._ask_for_fix)

    def _listen_to_tf(self) -> None:
        tf2_ros = import_tf2_ros()
        self._transforms, self._no_transform = tf2_ros.Buffer(), tf2_ros.TransformException
        self._listener = tf2_ros.TransformListener(self._transforms, self._node)
        self.senses.laser_pose = None

    def _look_up(self, parent: str, child: str) -> Any:
        try:
            return self._transforms.lookup_transform(parent, child, Time())
        except self._no_transform:
            return None

    def _on_odom(self, message: Any) -> None:
        stamp, pose = messages.seconds_of(message.header.stamp), messages.pose_of(message.pose.pose)
        velocity = messages.velocity_of(message.twist)
        if not self.senses.on_odometry(stamp, pose, velocity, self._node.now()):
            return
        self.base_frame = message.child_frame_id.lstrip("/")
        if self._transforms:
            found = self._look_up(self._settings.map_frame, message.header.frame_id.lstrip("/"))
            if found:  # A static transform has no stamp, and never goes stale.
                made_at = messages.seconds_of(found.header.stamp) or stamp
                self.senses.on_correction(made_at, messages.pose_of_transform(found.transform))
        self._after_odometry()

    def _on_scan(self, message: Any) -> None:
        if self.senses.laser_pose is None and self.base_frame:
            self._find_laser(message.header.frame_id.lstrip("/"))
        self.senses.on_scan(messages.scan_of(message, self._upside_down), self._node.now())

    def _find_laser(self, frame: str) -> None:
        if found := self._look_up(self.base_frame, frame):
            rotation = found.transform.rotation
            self._upside_down = rotation.x**2 + rotation.y**2 > 0.5
            self.senses.laser_pose = messages.pose_of_transform(found.transform)
            self.senses.scan = None  # It was read without knowing which way up the laser is.

    def _on_fix(self, message: Any) -> None:
        require_map_frame(message, self._settings.map_frame)
        stamp = messages.seconds_of(message.header.stamp)
        self.senses.on_fix(stamp, messages.pose_of(message.pose.pose))

    def _ask_for_fix(self) -> None:
        """AMCL is silent at rest, and its latched pose may be a quarter of a metre old."""
        if self.senses.needs_fix and self._amcl.service_is_ready():
            if self._request is not None:
                self._request.cancel()
            self._request = self._amcl.call_async(Empty.Request())


def require_map_frame(message: Any, map_frame: str) -> None:
    frame = message.header.frame_id.lstrip("/")
    if frame != map_frame.lstrip("/"):
        raise MalformedMessage(f"it is in the frame '{frame}', but map_frame is '{map_frame}'")


def import_tf2_ros() -> Any:
    try:
        import tf2_ros
    except ImportError:
        raise UserError(
            "pose_source tf needs tf2_ros: apt install ros-$ROS_DISTRO-tf2-ros-py, "
            "or use pose_source amcl"
        ) from None
    return tf2_ros
