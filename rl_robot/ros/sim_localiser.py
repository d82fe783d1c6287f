"""What AMCL adds to a real base, for sim_base: amcl_pose, or the same correction on TF."""

from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from std_srvs.srv import Empty

from rl_robot.robot.pose import Pose
from rl_robot.robot.simulated_base import SimulatedBase
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.ros.sensing import NOMOTION_UPDATE, import_tf2_ros

ODOM_FRAME, BASE_FRAME, LASER_FRAME = "odom", "base_link", "laser"


class SimLocaliser:
    def __init__(self, node: RlNode, base: SimulatedBase) -> None:
        self._base, self._settings = base, node.settings
        self._odom_on_map = Pose(0j, 0.0)
        if self._settings.pose_source == "amcl":
            self._out = node.create_publisher(
                PoseWithCovarianceStamped, "amcl_pose", messages.LATCHED
            )
            node.create_service(Empty, NOMOTION_UPDATE, self._on_request)
        elif self._settings.pose_source == "tf":
            tf2_ros, mount = import_tf2_ros(), Pose.of(*self._settings.laser_pose)
            self._out = tf2_ros.TransformBroadcaster(node)
            self._static_out = tf2_ros.StaticTransformBroadcaster(node)
            mounting = self._transform(BASE_FRAME, LASER_FRAME, mount)
            if self._settings.laser_upside_down:  # The same yaw, after half a turn of roll.
                q = mounting.transform.rotation
                q.x, q.y, q.z, q.w = q.w, q.z, 0.0, 0.0
            self._static_out.sendTransform(mounting)

    def _on_request(self, _: Any, response: Any) -> Any:
        self._base.request_fix()
        return response

    def publish(self) -> None:
        source, map_frame = self._settings.pose_source, self._settings.map_frame
        fix = None if source == "odom" else self._base.take_fix()
        if source == "amcl" and fix:
            message = PoseWithCovarianceStamped()
            message.header.stamp = messages.stamp_of(self._base.time)
            message.header.frame_id = map_frame
            messages.fill_pose(message.pose.pose.position, message.pose.pose.orientation, fix)
            self._out.publish(message)
        elif source == "tf":
            if fix:
                self._odom_on_map = fix.then(self._base.odometry.inverse())
            correction = self._transform(map_frame, ODOM_FRAME, self._odom_on_map)
            odometry = self._transform(ODOM_FRAME, BASE_FRAME, self._base.odometry)
            self._out.sendTransform([correction, odometry])

    def _transform(self, parent: str, child: str, pose: Pose) -> Any:
        message = TransformStamped(child_frame_id=child)
        message.header.stamp, message.header.frame_id = messages.stamp_of(self._base.time), parent
        messages.fill_pose(message.transform.translation, message.transform.rotation, pose)
        return message
