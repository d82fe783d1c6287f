"""Asking Gazebo for a tick or a teleport, through either bridge. Only its poses say what it did."""

from geometry_msgs.msg import Pose as PoseMessage
from std_msgs.msg import Empty

from rl_robot.robot.pose import Pose
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.simulators import gazebo_topics as gz
from rl_robot.simulators.ticks import Tick


class CallsByTopic:
    """For our own bridge, as ROS may lack the services' types."""

    def __init__(self, node: RlNode) -> None:
        self._tick_out = node.create_publisher(Empty, gz.TICK, messages.RELIABLE)
        self._place_out = node.create_publisher(PoseMessage, gz.PLACE, messages.RELIABLE)

    def tick(self) -> None:
        self._tick_out.publish(Empty())

    def place(self, target: Pose) -> None:
        message = PoseMessage()
        messages.fill_pose(message.position, message.orientation, target)
        self._place_out.publish(message)


class CallsByService:
    """For ros_gz_bridge."""

    def __init__(self, node: RlNode) -> None:
        from ros_gz_interfaces.srv import ControlWorld, SetEntityPose

        self._control = node.create_client(ControlWorld, gz.CONTROL_SERVICE)
        self._set_pose = node.create_client(SetEntityPose, gz.PLACE_SERVICE)
        self._tick, self._place = ControlWorld.Request(), SetEntityPose.Request()
        self._tick.world_control.pause = True
        self._tick.world_control.multi_step = Tick.of(node.settings).steps
        self._place.entity.name = gz.ROBOT

    def tick(self) -> None:
        self._control.call_async(self._tick)

    def place(self, target: Pose) -> None:
        messages.fill_pose(self._place.pose.position, self._place.pose.orientation, target)
        self._set_pose.call_async(self._place)
