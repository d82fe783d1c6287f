"""The Create 3 base of a TurtleBot4: its hazards, and its own emergency stop.

While it docks or follows a wall it ignores cmd_vel, and only its e_stop service stops it.
"""

import math
import posixpath
from typing import Any

from rclpy.task import Future

from rl_robot.errors import UserError
from rl_robot.ros import messages
from rl_robot.ros.alarms import OnAlarm
from rl_robot.ros.node import RlNode

_REPLY_TIMEOUT = 0.8  # s. Then the request is repeated, and whoever waits for it is told so.


def subscribe_hazards(node: RlNode, topic: str, on_alarm: OnAlarm) -> None:
    try:
        from irobot_create_msgs.msg import HazardDetection, HazardDetectionVector
    except ImportError:
        raise UserError(
            "hazard_topic needs irobot_create_msgs: apt install ros-$ROS_DISTRO-irobot-create-msgs"
        ) from None

    def on_hazards(message: Any) -> None:
        found = {detection.type for detection in message.detections}
        for kind in ("BUMP", "CLIFF", "STALL", "WHEEL_DROP"):
            on_alarm(
                f"{kind.lower().replace('_', ' ')} hazard", getattr(HazardDetection, kind) in found
            )

    for qos in messages.BEST_EFFORT, messages.RELIABLE:
        node.listen(HazardDetectionVector, topic, on_hazards, qos)


class EStopClient:
    """Repeats a stop request until the base confirms it. With no such base it does nothing."""

    def __init__(self, node: RlNode) -> None:
        self._node, hazard_topic = node, node.settings.hazard_topic
        self.service = posixpath.join(posixpath.dirname(hazard_topic or ""), "e_stop")
        self.is_engaged = False  # As last requested.
        self._is_confirmed = True
        self.is_expected = bool(hazard_topic) and node.settings.base == "hardware"
        self._reply: Any = None
        self._requested_at = self._sent_at = -math.inf
        self._waiters: dict[Any, float] = {}  # The deadline of each future.
        self._client: Any = None
        if node.settings.base == "hardware" and (service_type := _import_service_type()):
            self._request_type = service_type.Request
            self._client = node.create_client(service_type, self.service)

    @property
    def is_available(self) -> bool:
        return self._client is not None and self._client.service_is_ready()

    def request(self, engaged: bool) -> None:
        self.is_engaged, self._is_confirmed = engaged, False
        self._requested_at, self._sent_at = self._node.now(), -math.inf
        self._cancel_request()
        self.update()

    async def wait_for_confirmation(self) -> bool:
        """Return False if a base that has the service does not confirm in time."""
        if self._is_confirmed or not self.is_expected:
            return True
        future = Future()
        self._waiters[future] = self._node.now() + _REPLY_TIMEOUT
        return bool(await future)

    def update(self) -> None:
        """Call periodically."""
        now, is_available = self._node.now(), self.is_available
        self.is_expected |= is_available
        # A late release could undo a stop that someone has since set at the base.
        is_current = self.is_engaged or now - self._requested_at < _REPLY_TIMEOUT
        if not is_available:
            self._is_confirmed &= not self.is_engaged  # A base that restarts forgets its stop.
        elif self._reply is not None and self._reply.done():
            self._is_confirmed, self._reply = self._reply.result().success, None
        elif not self._is_confirmed and now - self._sent_at > _REPLY_TIMEOUT and is_current:
            self._cancel_request()
            self._reply = self._client.call_async(self._request_type(e_stop_on=self.is_engaged))
            self._sent_at = now
        for future, deadline in list(self._waiters.items()):
            if self._is_confirmed or now > deadline:
                del self._waiters[future]
                future.set_result(self._is_confirmed)

    def _cancel_request(self) -> None:
        if self._reply is not None:
            self._client.remove_pending_request(self._reply)
            self._reply = None


def _import_service_type() -> Any:
    try:
        from irobot_create_msgs.srv import EStop
    except ImportError:
        return None
    return EStop
