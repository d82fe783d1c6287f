"""Velocity commands in whichever type the other side speaks. ROS ignores the wrong one silently."""

import math
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration

from rl_robot.robot.pose import STILL, Velocity
from rl_robot.ros import messages
from rl_robot.ros.graph import SIM_COMMAND_TOPIC
from rl_robot.ros.node import RlNode

OUR_NODES = ("guard", "robot", "watchdog", "doctor")
STAND_IN_DURATION = (
    2.0  # s of zeros for a silent guard. Endless ones would fight a person's teleop.
)
# Jazzy's rclpy does not say who sent a message. This unused roll rate marks our commands.
_SIGNATURE = -0.0


def is_our_command(message: Any) -> bool:
    roll_rate = messages.twist_of(message).angular.x
    return roll_rate == 0 and math.copysign(1, roll_rate) < 0


def twist_types_among(endpoints: list[Any]) -> list[Any]:
    """The types that nodes other than ours use on a topic."""
    names = {end.topic_type for end in endpoints if end.node_name not in OUR_NODES}
    return [kind for name, kind in messages.TWIST_TYPES.items() if name in names]


class BaseCommands:
    """Publishes to the base, once its subscription shows which type it takes."""

    def __init__(self, node: RlNode, on_connected: Callable[[Any], None] = lambda _: None) -> None:
        self._node, self._on_connected = node, on_connected
        simulated = node.settings.base == "sim"
        name = SIM_COMMAND_TOPIC if simulated else node.settings.cmd_vel_topic
        self.topic = node.resolve_topic_name(name)
        self._publisher: Any = None
        self._search = node.every(0.1, self._connect)

    @property
    def connected(self) -> bool:
        return self._publisher is not None

    def _connect(self) -> None:
        if kinds := twist_types_among(self._node.get_subscriptions_info_by_topic(self.topic)):
            kind = kinds[0]
            self._search.cancel()
            self._message = kind()
            messages.twist_of(self._message).angular.x = _SIGNATURE
            self._publisher = self._node.create_publisher(kind, self.topic, messages.RELIABLE)
            self._on_connected(kind)

    def send(self, velocity: Velocity, stamp: float, frame: str) -> None:
        if self._publisher:
            if hasattr(self._message, "header"):
                self._message.header.frame_id = frame
            self._publisher.publish(messages.fill_command(self._message, velocity, stamp))

    def deliver_zero(self, stamp: float, frame: str) -> None:
        """Send a zero, and wait until the base has it: a node that exits at once may lose it."""
        if self._publisher:
            self.send(STILL, stamp, frame)
            self._publisher.wait_for_all_acked(Duration(seconds=1))
