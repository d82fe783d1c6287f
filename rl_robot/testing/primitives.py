"""Stand-ins for rclpy's small value types: QoS, futures, time and parameters."""

from collections.abc import Generator
from concurrent import futures
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace
from typing import Any

from rl_robot.testing.messages import MESSAGE_MODULES

ReliabilityPolicy = Enum("ReliabilityPolicy", "RELIABLE BEST_EFFORT")
DurabilityPolicy = Enum("DurabilityPolicy", "TRANSIENT_LOCAL VOLATILE")
HistoryPolicy = Enum("HistoryPolicy", "KEEP_LAST")
ClockType = Enum("ClockType", "ROS_TIME SYSTEM_TIME STEADY_TIME")


@dataclass(frozen=True, kw_only=True)
class QoSProfile:
    depth: int
    reliability: ReliabilityPolicy = ReliabilityPolicy.RELIABLE
    durability: DurabilityPolicy = DurabilityPolicy.VOLATILE
    history: HistoryPolicy = HistoryPolicy.KEEP_LAST

    @property
    def is_latched(self) -> bool:
        return self.durability is DurabilityPolicy.TRANSIENT_LOCAL

    def satisfies(self, asked: "QoSProfile") -> bool:
        """Whether a publisher with this profile is heard by a subscription with `asked`."""
        weaker = self.reliability.value > asked.reliability.value
        return not weaker and (self.is_latched or not asked.is_latched)


qos_profile_sensor_data = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)


class Future(futures.Future[Any]):
    def __await__(self) -> Generator[None, None, Any]:
        while not self.done():
            yield
        return self.result()


class Duration:
    def __init__(self, *, seconds: float = 0, nanoseconds: int = 0) -> None:
        self.nanoseconds = round(seconds * 1e9) + nanoseconds

    def __lt__(self, other: "Duration") -> bool:
        return self.nanoseconds < other.nanoseconds


class Time(Duration):
    def __sub__(self, other: "Time") -> Duration:
        return Duration(nanoseconds=self.nanoseconds - other.nanoseconds)

    def to_msg(self) -> Any:
        seconds, nanoseconds = divmod(self.nanoseconds, 10**9)
        return MESSAGE_MODULES["builtin_interfaces.msg"]["Time"](sec=seconds, nanosec=nanoseconds)


@dataclass
class Parameter:
    name: str
    type_: Any = None
    value: Any = None

    def get_parameter_value(self) -> Any:
        names = {bool: "bool", int: "integer", float: "double", str: "string"}
        values = {f"{name}_value": kind() for kind, name in names.items()}
        if isinstance(self.value, list):
            values[f"{names[type(self.value[0])]}_array_value"] = self.value
        else:
            values[f"{names[type(self.value)]}_value"] = self.value
        return SimpleNamespace(**values)
