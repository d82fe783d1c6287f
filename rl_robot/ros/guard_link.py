"""The robot node's view of the guard."""

import math
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from rl_robot.errors import UserError
from rl_robot.robot.guard import LONG_OUTAGE, OWN_SETTINGS
from rl_robot.ros import messages
from rl_robot.ros.graph import SIMULATION_BESIDE_HARDWARE
from rl_robot.ros.node import RlNode
from rl_robot.settings import FIELDS
from rl_robot.wire import GuardStatus, decode

_NO_GUARD = GuardStatus(False, "no guard on rl/guard")
_STARTED_EARLIER = GuardStatus(False, "a node has restarted", needs_start=True)


class GuardLink:
    """An on-board guard outlives the laptop's nodes, but an rl/start given to them must not."""

    def __init__(self, node: RlNode) -> None:
        self._node = node
        self._status, self._heard = _NO_GUARD, -math.inf
        self._pause = node.create_client(Trigger, "rl/pause")
        self._pause_asked = -math.inf
        self.require_new_start()
        node.listen(String, "rl/guard", self._on_status, messages.NEWEST)

    def require_new_start(self) -> None:
        self._start_is_old = self._node.settings.base == "hardware"

    def overdue_by(self) -> float:
        """Seconds by which the heartbeat is late; negative while it is on time."""
        return self._node.now() - self._heard - self._node.settings.command_timeout

    def status(self) -> GuardStatus:
        if self.overdue_by() > 0:
            return _NO_GUARD
        return _STARTED_EARLIER if self._start_is_old and self._status.started else self._status

    def _require_our_limits(self, limits: dict[str, Any]) -> None:
        """A limit that was given only to the laptop's nodes would not hold."""
        for name in OWN_SETTINGS:
            ours = getattr(self._node.settings, name)
            if ours not in (FIELDS[name].default, limits.get(name, ours)):
                raise UserError(
                    f"{name} is {ours} here, but the guard runs with {limits[name]}; "
                    "give it to the guard's launch too"
                )

    def _on_status(self, message: Any) -> None:
        status, now = decode(GuardStatus, message.data), self._node.now()
        simulated = self._node.settings.base == "sim"
        if simulated and not status.simulated:  # It would pass our commands to its base.
            raise UserError(SIMULATION_BESIDE_HARDWARE)
        if status.simulated and not simulated:
            return
        if status.guard != self._status.guard:
            self._require_our_limits(status.limits or {})
        if now - self._heard > LONG_OUTAGE:
            self.require_new_start()
        self._status, self._heard = status, now
        self._start_is_old &= status.started
        if self._start_is_old and self._pause.service_is_ready() and now - self._pause_asked > 1:
            self._pause.call_async(Trigger.Request())
            self._pause_asked = now
