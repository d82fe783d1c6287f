"""The names that the world file, the adapter and both bridges share."""

from typing import NamedTuple

WORLD, ROBOT = "rl_robot", "robot"
CONTROL_SERVICE, PLACE_SERVICE = f"world/{WORLD}/control", f"world/{WORLD}/set_pose"
TICK, PLACE = "gz/tick", "gz/place"  # Our own bridge takes these in place of the two services.


class Bridged(NamedTuple):
    name: str  # The same on both sides.
    ros_type: str
    gz_type: str
    to_gazebo: bool

    @property
    def bridge_argument(self) -> str:
        """As ros_gz_bridge's parameter_bridge takes it."""
        return f"{self.name}@{self.ros_type}{']' if self.to_gazebo else '['}{self.gz_type}"


COMMAND = Bridged("gz/cmd_vel", "geometry_msgs/msg/Twist", "gz.msgs.Twist", to_gazebo=True)
TRUE_POSE = Bridged("gz/odom", "nav_msgs/msg/Odometry", "gz.msgs.Odometry", to_gazebo=False)
SCAN = Bridged("gz/scan", "sensor_msgs/msg/LaserScan", "gz.msgs.LaserScan", to_gazebo=False)
CONTACT = Bridged("gz/contact", "std_msgs/msg/Bool", "gz.msgs.Boolean", to_gazebo=False)

ROS_GZ_ARGUMENTS = (
    *(topic.bridge_argument for topic in (COMMAND, TRUE_POSE, SCAN, CONTACT)),
    f"{CONTROL_SERVICE}@ros_gz_interfaces/srv/ControlWorld",
    f"{PLACE_SERVICE}@ros_gz_interfaces/srv/SetEntityPose",
)
