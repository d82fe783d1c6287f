"""`rl-robot doctor`: listens to a live robot for a few seconds. It publishes no command."""

import re
import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from sensor_msgs.msg import BatteryState, LaserScan

from rl_robot.robot import checkup
from rl_robot.robot.checkup import Finding, judged
from rl_robot.ros import messages
from rl_robot.ros.commanding import OUR_NODES, is_our_command, twist_types_among
from rl_robot.ros.create3 import EStopClient
from rl_robot.ros.map_topics import MapTopics
from rl_robot.ros.node import RlNode
from rl_robot.ros.process import ros_started, spin
from rl_robot.ros.sensing import Sensing

_LISTEN, _LISTEN_AT_MOST = 3.0, 6.0  # s. Discovery can take three.
_TELEOP_NAME = re.compile("teleop|joy")


def examine(settings: Mapping[str, Any], namespace: str | None) -> list[Finding]:
    with ros_started(["--ros-args", "-r", f"__ns:=/{(namespace or '').strip('/')}"]) as signals:
        node = DoctorNode(settings)
        spin(node, lambda: signals)
    return node.findings


class DoctorNode(RlNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("doctor", settings, **node_options)
        self.findings: list[Finding] = []
        self._maps, self._senses = MapTopics(self), Sensing(self).senses
        self._arrivals: dict[str, list[float]] = {}
        self._latest: dict[str, Any] = {}
        for name, kind in ("odom", Odometry), ("scan", LaserScan), ("battery", BatteryState):
            topic = getattr(self.settings, f"{name}_topic")
            self.listen(kind, topic, partial(self._on_message, name), messages.BEST_EFFORT)
        self._command_topic = self.resolve_topic_name(self.settings.cmd_vel_topic)
        self._command_subscription: Any = None
        self._has_foreign_commands = False
        self._base_estop = EStopClient(self)
        self._began = self.now()
        self.every(0.1, self._subscribe_commands)
        self.every(0.1, self._end_when_heard)

    def _on_message(self, name: str, message: Any) -> None:
        self._arrivals.setdefault(name, []).append(self.now())
        self._latest[name] = message

    def _subscribe_commands(self) -> None:
        kinds = twist_types_among(self.get_publishers_info_by_topic(self._command_topic))
        if kinds and self._command_subscription is None:
            self._command_subscription = self.listen(
                kinds[0], self._command_topic, self._on_command, messages.BEST_EFFORT
            )

    def _on_command(self, message: Any) -> None:
        self._has_foreign_commands |= not is_our_command(message)

    def _end_when_heard(self) -> None:
        now = self.now()
        has_rates = all(len(self._arrivals.get(name, ())) > 1 for name in ("odom", "scan"))
        complete = has_rates and not (self._maps.missing or self._senses.fault(now))
        self.done = now - self._began > (_LISTEN if complete else _LISTEN_AT_MOST)

    def finish(self) -> None:
        settings, senses = self.settings, self._senses
        self.findings = [
            *self._commands(),
            *self._sensor("odom", "nav_msgs/msg/Odometry", "command_timeout", "pose_timeout"),
            *self._sensor("scan", "sensor_msgs/msg/LaserScan", "scan_timeout"),
            *self._clock_and_frames(),
            *self._localiser_and_maps(),
            *self._alarms(),
            *checkup.laser(senses, settings),
            *(() if self._maps.missing else checkup.task(senses, settings)),
        ]

    def _endpoint(self, setting: str, topic: str, ends: list[Any], types: list[str]) -> Finding:
        """Whether some node is at the other end of a topic, with one of the right types."""
        right = [end for end in ends if end.topic_type in types]
        if right:
            qos = right[0].qos_profile.reliability.name.lower().replace("_", " ")
            return Finding(topic, True, f"{right[0].topic_type}, {qos}, by {right[0].node_name}")
        fix = "start its node, and check ROS_DOMAIN_ID and the namespace"
        others = [name for name, kinds in self.get_topic_names_and_types() if set(kinds) & {*types}]
        if others := [name for name in others if name != topic and "/rl/" not in name]:
            fix = f"set {setting} to {' or '.join(others)}"
        found = f"its type is {ends[0].topic_type}" if ends else "no node is there"
        return Finding(topic, False, f"{found}; {' or '.join(types)} is needed", fix)

    def _published(self, setting: str, topic: str, kind: str) -> tuple[Finding, list[Any]]:
        topic = self.resolve_topic_name(topic)
        publishers = self.get_publishers_info_by_topic(topic)
        return self._endpoint(setting, topic, publishers, [kind]), publishers

    def _commands(self) -> Iterator[Finding]:
        topic = self._command_topic
        bases, rivals = (
            [end for end in ends(topic) if end.node_name not in OUR_NODES]
            for ends in (self.get_subscriptions_info_by_topic, self.get_publishers_info_by_topic)
        )
        yield self._endpoint("cmd_vel_topic", topic, bases, list(messages.TWIST_TYPES))
        if any(end.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for end in bases):
            fix = "make its subscription volatile: a latched command would move it at start-up"
            yield Finding(f"{topic} QoS", False, "the base asks for transient-local", fix)
        # An idle teleop node moves the base only for a person, and the guard then yields.
        # An idle Nav2 would drive at the next goal.
        names = [end.node_name for end in rivals]
        are_harmless = all(map(_TELEOP_NAME.search, names)) and not self._has_foreign_commands
        detail = ", ".join(names) + (", idle" if are_harmless else "")
        yield judged(
            "rival publishers",
            are_harmless,
            detail if names else f"none on {topic}",
            f"end them (Nav2 too), or remap a teleop node to {self.settings.teleop_topic}",
        )

    def _sensor(self, name: str, kind: str, *timeouts: str) -> Iterator[Finding]:
        timeout = min(timeouts, key=lambda setting: getattr(self.settings, setting))
        finding, _ = self._published(f"{name}_topic", getattr(self.settings, f"{name}_topic"), kind)
        yield finding
        if finding.ok:
            arrivals = self._arrivals.get(name, [])
            yield checkup.rate(finding.check, arrivals, getattr(self.settings, timeout), timeout)

    def _clock_and_frames(self) -> Iterator[Finding]:
        if odometry := self._latest.get("odom"):
            parent, child = odometry.header.frame_id, odometry.child_frame_id
            fix = "set the odometry's frame_id and child_frame_id in the base's driver"
            yield judged("frames", bool(parent and child), f"'{parent}' to '{child}'", fix)
            if not (self.count_publishers("/clock") or self.count_publishers("clock")):
                ahead = self._senses.stamp_at(self.now()) - time.time()
                yield checkup.skew("the base's clock and this computer's", ahead)

    def _localiser_and_maps(self) -> Iterator[Finding]:
        settings = self.settings
        latched = [(key, "nav_msgs/msg/OccupancyGrid") for key in ("map_topic", "keepout_topic")]
        wanted = [(key, getattr(settings, key), kind) for key, kind in latched]
        if settings.pose_source == "amcl":
            wanted.append(
                ("a remapping", "amcl_pose", "geometry_msgs/msg/PoseWithCovarianceStamped")
            )
        for setting, topic, kind in wanted:
            if topic:
                finding, publishers = self._published(setting, topic, kind)
                yield finding
                if finding.ok and not any(map(_is_latched, publishers)):
                    fix = "publish it reliable and transient-local, as Nav2 does"
                    yield Finding(f"{finding.check} QoS", False, "it is not latched", fix)
        if settings.pose_source != "odom" and "odom" in self._latest:
            known = not self._senses.needs_fix
            yield judged(
                "localisation",
                known,
                f"{'a' if known else 'no'} fresh pose in the frame '{settings.map_frame}'",
                "start AMCL, give it the robot's pose with RViz, and check map_frame",
            )

    def _alarms(self) -> Iterator[Finding]:
        settings = self.settings
        if settings.hazard_topic:
            kind = "irobot_create_msgs/msg/HazardDetectionVector"
            finding, _ = self._published("hazard_topic", settings.hazard_topic, kind)
            fix = "on a TurtleBot4, enable hazard_detection in the Create 3 republisher's config"
            yield finding if finding.ok else finding._replace(fix=fix)
            is_available = self._base_estop.is_available
            yield judged(
                self._base_estop.service,
                is_available,
                f"{'a' if is_available else 'no'} node offers irobot_create_msgs/srv/EStop",
                "install irobot_create_msgs, and enable e_stop in the republisher's config",
            )
        battery = self._latest.get("battery")
        if battery and (charge := messages.get_charge(battery, settings.battery_full)) is not None:
            fix = (
                "charge it" if charge < 1 else "its percentage runs to 100: set battery_full to 100"
            )
            sound = not (charge < settings.min_battery or charge > 2)
            yield judged("battery", sound, f"{charge:.0%}", fix)


def _is_latched(publisher: Any) -> bool:
    qos = publisher.qos_profile
    return bool(
        qos.durability == DurabilityPolicy.TRANSIENT_LOCAL
        and qos.reliability == ReliabilityPolicy.RELIABLE
    )
