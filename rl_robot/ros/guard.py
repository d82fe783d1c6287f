"""The guard node: the only path by which motion reaches the base. It runs without Numba.

Subscribes: rl/cmd_vel, rl/estop, odom, scan, teleop, bumper, cliff, battery
Publishes: cmd_vel, rl/guard, diagnostics
Services: rl/start, rl/pause, rl/estop, rl/reset
Calls: e_stop, on a Create 3
"""

import math
import time
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import String

from rl_robot import wire
from rl_robot.errors import UserError
from rl_robot.robot.background import BackgroundWorker
from rl_robot.robot.fence import Fence
from rl_robot.robot.guard import EMERGENCY_STOP, OWN_SETTINGS, TELEOP, Guard
from rl_robot.robot.pose import Velocity
from rl_robot.ros import messages
from rl_robot.ros.alarms import LatchedAlarms, subscribe_battery
from rl_robot.ros.commanding import BaseCommands, is_our_command, twist_types_among
from rl_robot.ros.create3 import EStopClient, subscribe_hazards
from rl_robot.ros.graph import SIMULATION_BESIDE_HARDWARE
from rl_robot.ros.map_topics import MapTopics
from rl_robot.ros.node import RlNode
from rl_robot.ros.sensing import Sensing
from rl_robot.worlds.plans import mapped_floor

_WATCHDOG, _HEARTBEAT, _DIAGNOSTICS = 0.02, 0.05, 1.0  # Periods, s.
_UNNAMED = "_NODE_NAME_UNKNOWN_"  # What ROS calls a node that is just coming or going.


class GuardNode(RlNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("guard", settings, **node_options)
        self._map_worker = BackgroundWorker()  # A person may be driving while a map arrives.
        self._maps, self._sensing = MapTopics(self, self._map_worker.submit), Sensing(self)
        self._senses = self._sensing.senses
        if not self._maps.missing:
            self._load_fence()
        self._guard = Guard(self.settings, self._senses)
        self._base = BaseCommands(self, self._on_connected)
        self._teleop_topic = self.resolve_topic_name(self.base_topic(self.settings.teleop_topic))
        self._sensor_topics = [
            self.resolve_topic_name(self.base_topic(topic))
            for topic in (self.settings.odom_topic, self.settings.scan_topic)
        ]
        self._limits = {name: getattr(self.settings, name) for name in OWN_SETTINGS}
        self._status_out = self.create_publisher(String, "rl/guard", messages.RELIABLE)
        self._diagnostics_out = self.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._status = wire.GuardStatus(False)
        self._told_at = self._diagnosed_at = -math.inf
        self._identity = f"{time.time():014.3f}-{uuid.uuid4().hex[:4]}"
        self.listen(String, "rl/guard", self._on_other_guard, messages.NEWEST)
        self._base_estop, self._alarms = EStopClient(self), LatchedAlarms(self, self._on_alarm)
        self.resources.callback(self._alarms.close)
        subscribe_battery(self, self._on_alarm)
        if self.settings.hazard_topic and self.settings.base == "hardware":
            subscribe_hazards(self, self.settings.hazard_topic, self._on_alarm)
        self.listen(TwistStamped, "rl/cmd_vel", self._on_command, messages.NEWEST)
        self.offer("rl/start", self._start)
        self.offer("rl/pause", self._pause)
        self.create_async_trigger("rl/estop", self._estop)
        self.create_async_trigger("rl/reset", self._reset)
        self.every(_WATCHDOG, self._watch)
        self._teleop: Any = None
        self.every(0.1, self._find_teleop)
        for alarm in self._alarms.get_active():
            self._on_alarm(alarm, True)
        self._watch()

    def _load_fence(self) -> None:
        self._senses.fence = Fence(mapped_floor(self.settings))

    def _on_connected(self, kind: Any) -> None:
        self._send(self._guard.brake(self.now()))  # An earlier guard may have died in mid-move.
        if self.settings.base == "hardware":
            self.listen(kind, self._base.topic, self._on_overheard, messages.BEST_EFFORT)

    def _find_teleop(self) -> None:
        """A process can hear only one type on a topic, so follow whichever is published."""
        kinds = twist_types_among(self.get_publishers_info_by_topic(self._teleop_topic))
        if len(kinds) > 1:
            self._guard.stop(f"{TELEOP}, with both Twist and TwistStamped; end one teleop node")
        elif kinds and self._teleop is None:
            self._teleop = self.listen(
                kinds[0], self._teleop_topic, self._on_teleop, messages.BEST_EFFORT
            )
        elif kinds and self._teleop.msg_type not in kinds:
            self.destroy_subscription(self._teleop)
            self._teleop = None

    def _on_other_guard(self, message: Any) -> None:
        other = wire.decode(wire.GuardStatus, message.data)
        if self.settings.base == "sim" and not other.simulated:
            raise UserError(SIMULATION_BESIDE_HARDWARE)
        if self.settings.base == "hardware" and other.simulated:  # Its sensors are on our topics.
            self._guard.stop("a simulation runs in this namespace")
        elif "" < other.guard < self._identity:
            raise UserError("another guard is running on this robot; launch with guard:=false")

    def _on_command(self, message: Any) -> None:
        stamp = messages.seconds_of(message.header.stamp)
        # The stamp goes along, so that the base can judge the command's age as well.
        self._send(self._guard.on_command(messages.velocity_of(message), stamp, self.now()), stamp)

    def _on_teleop(self, message: Any) -> None:
        self._send(self._guard.on_teleop(messages.velocity_of(message), self.now()))

    def _on_overheard(self, message: Any) -> None:
        self._guard.on_overheard(messages.velocity_of(message), is_our_command(message), self.now())

    def _on_alarm(self, name: str, active: bool) -> None:
        is_new = self._guard.on_alarm(name, active)
        if is_new and name == EMERGENCY_STOP:
            self._base_estop.request(engaged=True)
        if is_new:
            self._watch()

    def _start(self) -> tuple[bool, str]:
        refusal = self._missing() or self._guard.start(self.now())
        return refusal is None, f"refused: {self._add_advice(refusal)}" if refusal else "started"

    def _add_advice(self, text: str) -> str:
        return f"{text} (latched: call rl/reset first)" if self._alarms.get_active() else text

    async def _reset(self) -> tuple[bool, str]:
        if refusal := self._alarms.reset():
            return False, f"refused: {refusal}"
        self._base_estop.request(engaged=False)
        self._watch()
        if await self._base_estop.wait_for_confirmation():
            return True, "reset; call rl/start to go on"
        service = self._base_estop.service
        return False, f"reset, but the base has not confirmed the release of {service}; call again"

    def _pause(self) -> tuple[bool, str]:
        self._guard.pause()
        self._watch()
        return True, "paused; rl/start goes on"

    async def _estop(self) -> tuple[bool, str]:
        """Unlike a lone message on the topic, a call cannot be lost unnoticed."""
        if EMERGENCY_STOP in self._alarms.get_active():
            self._base_estop.request(engaged=True)  # Someone may have released it at the base.
        self._alarms.engage_emergency_stop()
        self._alarms.store()
        if await self._base_estop.wait_for_confirmation():
            return True, "stopped; call rl/reset, then rl/start, to go on"
        return False, (
            f"cmd_vel is held at zero, but the base has not confirmed {self._base_estop.service} "
            "and may still move; use its own stop"
        )

    def _missing(self) -> str | None:
        no_base = None if self._base.connected else f"no base subscribes to {self._base.topic}"
        return self._real_base() or self._maps.missing or no_base

    def _real_base(self) -> str | None:
        """One that shares a simulation's topics. Only a simulated base publishes collisions."""
        if self.settings.base != "sim":
            return None
        if not self._guard.is_new and max(map(self.count_publishers, self._sensor_topics)) < 2:
            return None  # Counting is quick enough for the watchdog.
        bases, simulated = (
            {end.node_name for topic in topics for end in self.get_publishers_info_by_topic(topic)}
            for topics in (self._sensor_topics, [self.resolve_topic_name("collisions")])
        )
        if simulated and (real := bases - simulated - {_UNNAMED}):
            return f"{min(real)} may be a real base; give the simulation a namespace of its own"
        return None

    def _watch(self) -> None:
        now, missing = self.now(), self._missing()
        if missing and not self._guard.is_new and (real_base := self._real_base()):
            self._guard.stop(real_base)
        # With no simulated base, nothing starts: a wrong setting must not start a real one.
        starts_itself = self.settings.base == "sim" and self._guard.is_new and not missing
        if starts_itself and self.count_publishers("collisions"):
            self._guard.start(now)
        self._send(self._guard.check(now))
        self._tell(wire.GuardStatus(False, missing) if missing else self._guard.status(now), now)
        self._base_estop.update()
        if self._base_estop.is_engaged and self._base_estop.is_expected:
            # No button may release it, since the base could then go on with its own behaviour.
            self._alarms.engage_emergency_stop()
        self._alarms.store()
        self._map_worker.poll()
        if self._senses.fence is None and not self._maps.missing and self._map_worker.is_idle:
            self._map_worker.submit(self._load_fence)

    def _send(self, velocity: Velocity | None, stamp: float = 0.0) -> None:
        if velocity is not None:
            stamp = stamp or self._senses.stamp_at(self.now())
            self._base.send(velocity, stamp, self._sensing.base_frame)

    def _tell(self, status: wire.GuardStatus, now: float) -> None:
        changed, self._status = status != self._status, status
        if changed or now - self._told_at >= _HEARTBEAT - _WATCHDOG / 2:
            simulated = self.settings.base == "sim"
            signed = replace(status, guard=self._identity, limits=self._limits, simulated=simulated)
            self._status_out.publish(String(data=wire.encode(signed)))
            self._told_at = now
        if changed or now - self._diagnosed_at >= _DIAGNOSTICS:
            self._diagnostics_out.publish(self._diagnosis(status))
            self._diagnosed_at = now
        self.wait_for(
            None if status.ready else self._add_advice(status.explanation), gives_up=False
        )
        if changed and status.needs_start:
            self.get_logger().warning(f"stopped: {self._add_advice(status.explanation)}")
        elif changed and status.reason and not self._senses.at_rest:
            self.complain(status.reason, f"stopping the base: {status.reason}")

    def _diagnosis(self, status: wire.GuardStatus) -> Any:
        level = DiagnosticStatus.WARN if status.reason else DiagnosticStatus.OK
        entry = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if status.needs_start else level,
            name="rl_robot: guard",
            message=self._add_advice(status.explanation) or "ready",
            hardware_id=self.get_namespace(),
        )
        message = DiagnosticArray(status=[entry])
        message.header.stamp = self.get_clock().now().to_msg()
        return message

    def wind_down(self) -> None:
        self._base.deliver_zero(self._senses.stamp_at(self.now()), self._sensing.base_frame)
