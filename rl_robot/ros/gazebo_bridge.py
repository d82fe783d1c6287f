"""The gazebo_bridge node: carries our few topics where ros_gz_bridge is not installed."""

import array
from collections.abc import Callable, Mapping
from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion, Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Empty

from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.simulators import gazebo_topics as gz
from rl_robot.simulators.ticks import Tick
from rl_robot.simulators.transport import Fields, Transport


class GazeboBridgeNode(RlNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("gazebo_bridge", settings, **node_options)
        self._steps = Tick.of(self.settings).steps
        self._transport = Transport(
            [gz.COMMAND],
            {
                gz.TRUE_POSE: self._create_relay(gz.TRUE_POSE, Odometry, _build_odometry),
                gz.SCAN: self._create_relay(gz.SCAN, LaserScan, _build_scan),
                gz.CONTACT: self._create_relay(gz.CONTACT, Bool, lambda fields: Bool(**fields)),
            },
        )
        self.listen(Twist, gz.COMMAND.name, self._on_command, messages.RELIABLE)
        self.listen(Empty, gz.TICK, self._on_tick, messages.RELIABLE)
        self.listen(Pose, gz.PLACE, self._on_place, messages.RELIABLE)
        self.every(0.1, self._transport.require_alive)

    def _create_relay(
        self, topic: gz.Bridged, ros_type: Any, build_message: Callable[[Fields], Any]
    ) -> Callable[[Fields], None]:
        publisher = self.create_publisher(ros_type, topic.name, messages.RELIABLE)
        return lambda fields: publisher.publish(build_message(fields))

    def _on_command(self, message: Any) -> None:
        linear, angular = {"x": message.linear.x}, {"z": message.angular.z}
        self._transport.publish(gz.COMMAND, linear=linear, angular=angular)

    def _on_tick(self, _: Any) -> None:
        self._transport.call_service(
            gz.CONTROL_SERVICE, "gz.msgs.WorldControl", pause=True, multi_step=self._steps
        )

    def _on_place(self, message: Any) -> None:
        self._transport.call_service(
            gz.PLACE_SERVICE,
            "gz.msgs.Pose",
            name=gz.ROBOT,
            position={axis: getattr(message.position, axis) for axis in "xyz"},
            orientation={axis: getattr(message.orientation, axis) for axis in "xyzw"},
        )

    def wind_down(self) -> None:
        self._transport.close()


def _build_odometry(fields: Fields) -> Any:
    message = Odometry()
    message.header.stamp.sec, message.header.stamp.nanosec = fields["stamp"]
    message.pose.pose.position = Point(**fields["position"])
    message.pose.pose.orientation = Quaternion(**fields["orientation"])
    message.twist.twist.linear.x, message.twist.twist.angular.z = fields["velocity"]
    return message


def _build_scan(fields: Fields) -> Any:
    message = LaserScan()
    message.header.stamp.sec, message.header.stamp.nanosec = fields["stamp"]
    message.angle_min, message.angle_max, message.angle_increment = fields["angles"]
    message.range_min, message.range_max = fields["range_limits"]
    message.ranges = array.array("f", fields["ranges"])
    return message
