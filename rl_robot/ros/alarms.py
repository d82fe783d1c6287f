"""The signals that stop the guard: emergency stop, bumper, cliff and battery."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool

from rl_robot.robot.background import BackgroundWorker
from rl_robot.robot.guard import EMERGENCY_STOP
from rl_robot.robot.latches import AlarmLatches, Sender
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode

type OnAlarm = Callable[[str, bool], None]

_TOPICS = {EMERGENCY_STOP: "rl/estop", "bumper": "bumper", "cliff": "cliff"}
_DEPTH = 1000  # All publishers share a queue, and one's false must not displace another's true.
# The first hears every publisher, the second never loses a lone message, and the third gets a
# stop that was latched before the guard came up. No one subscription does all three.
_EVERY_QOS = (
    QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT),
    QoSProfile(depth=_DEPTH),
    QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)
_SERVICE = Sender(source="service")  # No publisher has this id, so only a reset releases it.


def subscribe_battery(node: RlNode, on_alarm: OnAlarm) -> None:
    settings = node.settings

    def on_battery(message: Any) -> None:
        charge = messages.get_charge(message, settings.battery_full)
        on_alarm("low battery", charge is not None and charge < settings.min_battery)

    node.listen(BatteryState, node.base_topic(settings.battery_topic), on_battery, messages.NEWEST)


class LatchedAlarms:
    """Latches the Bool topics by publisher. On hardware the latches outlive the process."""

    def __init__(self, node: RlNode, on_alarm: OnAlarm) -> None:
        self._node, self._on_alarm = node, on_alarm
        self._latches, self._worker = AlarmLatches(), BackgroundWorker()
        self._path = node.own_file(".estop") if node.settings.base == "hardware" else None
        if self._path and self._path.exists():
            self._latches.restore(self._path.read_bytes())
        self._stored_sources = self._latches.get_sources()
        for alarm, qos in product(_TOPICS, _EVERY_QOS):
            node.create_subscription(Bool, _TOPICS[alarm], partial(self._on_signal, alarm), qos)

    def get_active(self) -> list[str]:
        return [alarm for alarm in _TOPICS if self._latches.is_active(alarm)]

    def engage_emergency_stop(self) -> None:
        self._latches.engage(EMERGENCY_STOP, _SERVICE, self._node.now())
        self._on_alarm(EMERGENCY_STOP, True)

    def reset(self) -> str | None:
        """Release every latch. Returns the reason if that is refused."""
        for alarm, topic in _TOPICS.items():
            if self._latches.is_pressed(alarm, self._get_publisher_ids(alarm), self._node.now()):
                return f"a publisher on {topic} last sent true; it must send false or exit"
        self._latches.reset()
        for alarm in _TOPICS:
            self._on_alarm(alarm, False)
        return None

    def _on_signal(self, alarm: str, message: Any, info: Mapping[str, Any]) -> None:
        if message.data:
            self._latches.engage(alarm, self._identify_sender(alarm, info), self._node.now())
        elif self._latches.is_active(alarm):
            self._latches.release(alarm, self._identify_sender(alarm, info))
        self._on_alarm(alarm, self._latches.is_active(alarm))

    def _identify_sender(self, alarm: str, info: Mapping[str, Any]) -> Sender:
        sequence = info["publication_sequence_number"]
        if gid := info.get("publisher_gid"):
            return Sender(gid["data"].hex(), sequence, [gid["data"].hex()])
        return Sender("", sequence, self._get_publisher_ids(alarm))

    def _get_publisher_ids(self, alarm: str) -> list[str]:
        topic = self._node.resolve_topic_name(_TOPICS[alarm])
        publishers = self._node.get_publishers_info_by_topic(topic)
        return sorted(bytes(publisher.endpoint_gid).hex() for publisher in publishers)

    def store(self) -> None:
        """Call periodically. A disk that fails or hangs does not affect the latches in memory."""
        sources = self._latches.get_sources()
        if self._path and sources != self._stored_sources:
            self._stored_sources = sources
            self._worker.submit(partial(_write_or_delete, self._path, self._latches.encode()))
        try:
            self._worker.poll()
        except OSError as error:
            self._node.get_logger().error(f"a restart will not restore the present stops: {error}")

    def close(self) -> None:
        self.store()
        self._worker.close()


def _write_or_delete(path: Path, text: str | None) -> None:
    """The write need not be atomic, since an incomplete file is read as an emergency stop."""
    if text is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        os.fsync(file.fileno())
