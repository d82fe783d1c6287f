"""The watchdog node: stops a real base when its guard freezes or dies.

The guard starts it in a separate session, so a signal to the process group does not reach it.

Subscribes: rl/guard
Publishes: zero on cmd_vel
"""

import math
import sys
from collections.abc import Mapping
from typing import Any

from std_msgs.msg import String

from rl_robot.robot.pose import STILL
from rl_robot.ros import messages
from rl_robot.ros.commanding import STAND_IN_DURATION, BaseCommands
from rl_robot.ros.node import RlNode
from rl_robot.ros.process import main
from rl_robot.settings import Settings
from rl_robot.simulators.children import is_orphan

_SETTINGS = ("cmd_vel_topic", "command_timeout")
_PERIOD = 0.02  # s
_ZERO_BURST = 0.3  # s for which the zero is repeated, in case one is lost.
_DISCOVERY_TIME = 5.0  # s. It can take three, and the base need not be the first subscriber found.
_FIRST_HEARTBEAT_TIMEOUT = 1.0  # s. A guard that froze before discovery is never heard.
_NO_STAMP = 0.0  # A base takes a command with this stamp as current, whatever its clock.


class WatchdogNode(RlNode):
    ends_with_parent = False  # It first stops the base.

    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("watchdog", settings, **node_options)
        self._base, self._started_at = BaseCommands(self), self.now()
        self._heard_at = -math.inf
        self._orphaned_at: float | None = None
        self.listen(String, "rl/guard", self._on_heartbeat, messages.NEWEST)
        self.every(_PERIOD, self._watch)

    def _settings_from(self, given: Mapping[str, Any]) -> Settings:
        """It receives the guard's parameters, and must not depend on the files that those name."""
        return Settings().updated({name: given[name] for name in given.keys() & _SETTINGS})

    def _on_heartbeat(self, _: Any) -> None:
        self._heard_at = self.now()

    def _watch(self) -> None:
        now = self.now()
        discovery_end = self._started_at + _DISCOVERY_TIME
        if is_orphan():
            self._base.send(STILL, _NO_STAMP, "")
            self._orphaned_at = self._orphaned_at or now
            burst_end = self._orphaned_at + _ZERO_BURST
            has_new_guard = self._heard_at > burst_end
            self.done = has_new_guard or now > max(burst_end, discovery_end)
            return
        deadline = max(
            self._heard_at + self.settings.command_timeout,
            self._started_at + _FIRST_HEARTBEAT_TIMEOUT,
        )
        if deadline < now < max(deadline + STAND_IN_DURATION, discovery_end):
            self._base.send(STILL, _NO_STAMP, "")
            self.complain("guard", "the guard is silent; stopping the base")

    def wind_down(self) -> None:
        if self._orphaned_at:
            self._base.deliver_zero(_NO_STAMP, "")
            outcome = "sent zero to" if self._base.connected else "found no base on"
            self.get_logger().warning(f"the guard has died; {outcome} {self._base.topic}")


if __name__ == "__main__":
    sys.exit(main("watchdog"))
