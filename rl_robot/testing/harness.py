"""The object behind the `mock_ros` fixture: it swaps ROS out, and drives the graph."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest

from rl_robot.testing import primitives
from rl_robot.testing.bus import Bus, Endpoint
from rl_robot.testing.messages import MESSAGE_MODULES, Message
from rl_robot.testing.node import Clock, Node

_RCLPY: dict[str, dict[str, Any]] = {
    "rclpy.callback_groups": dict.fromkeys(
        ("MutuallyExclusiveCallbackGroup", "ReentrantCallbackGroup"), object
    ),
    "rclpy": {
        "init": lambda **_: None,
        "shutdown": lambda: None,
        "create_node": Node,
        "ok": lambda: True,
        "Parameter": primitives.Parameter,
    },
    "rclpy.node": {"Node": Node},
    "rclpy.clock": {"Clock": Clock, "ClockType": primitives.ClockType},
    **{f"rclpy.{name}": vars(primitives) for name in ("qos", "time", "duration", "parameter")},
    "rclpy.task": {"Future": primitives.Future},
    "rclpy.executors": {"ExternalShutdownException": type("Shutdown", (Exception,), {})},
}


class MockRos:
    def __init__(self) -> None:
        self._bus = Bus()
        self._patch = pytest.MonkeyPatch()
        self._reloaded: list[str] = []
        self._publishers: dict[tuple[str, type], Endpoint] = {}

    def __enter__(self) -> "MockRos":
        self._patch.setattr(Node, "bus", self._bus, raising=False)
        contents = {**_RCLPY, **MESSAGE_MODULES}
        for name in sorted({*contents, *(name.split(".")[0] for name in contents)}):
            module, (package, _, leaf) = ModuleType(name), name.rpartition(".")
            public = {k: v for k, v in contents.get(name, {}).items() if not k.startswith("_")}
            vars(module).update(public)
            self._patch.setitem(sys.modules, name, module)
            if package:
                setattr(sys.modules[package], leaf, module)
        self._probe = Node("test")
        return self

    def __exit__(self, *exception: object) -> None:
        for package in self._reloaded:
            for name in _modules_in(package):
                del sys.modules[name]
        self._patch.undo()

    def load(self, module: str) -> Any:
        """Import a module against the mocks. Its package is imported afresh, for this test only."""
        package = module.rpartition(".")[0] or module
        if not (module.split(".")[0] in ("rclpy", *_MESSAGE_PACKAGES) or package in self._reloaded):
            self._reloaded.append(package)
            for name in _modules_in(package):
                self._patch.delitem(sys.modules, name)
            parent, _, leaf = package.rpartition(".")
            if parent:  # `from parent import leaf` looks here first.
                self._patch.setattr(import_module(parent), leaf, None, raising=False)
        return import_module(module)

    @property
    def time(self) -> float:
        """Virtual seconds. Time passes only inside `spin` and `spin_until`."""
        return self._bus.nanoseconds / 1e9

    @property
    def log(self) -> list[str]:
        """Every line logged, as "node: text"."""
        return self._bus.log

    def publish(self, topic: str, message: Any) -> None:
        """Publish reliably and latched, which every subscription of the right type hears."""
        if not isinstance(message, Message):
            raise TypeError(f"publish takes a message from `load`, not {message!r}")
        key = topic, type(message)
        if key not in self._publishers:
            latched = primitives.DurabilityPolicy.TRANSIENT_LOCAL
            qos = primitives.QoSProfile(depth=1, durability=latched)
            self._publishers[key] = self._probe.create_publisher(type(message), topic, qos)
        self._publishers[key].publish(message)

    def record(self, kind: Any, topic: str) -> list[Any]:
        """A list that fills with the topic's messages from now on."""
        heard: list[Any] = []
        qos = primitives.QoSProfile(
            depth=1000, reliability=primitives.ReliabilityPolicy.BEST_EFFORT
        )
        self._probe.create_subscription(kind, topic, heard.append, qos)
        return heard

    def call(self, service: str, request: Any = None) -> Any:
        return self._bus.call(self._probe.resolve_topic_name(service), request)

    def cut(self, topic: str) -> None:
        """Lose every message on a topic, until `mend`."""
        self._bus.cut_topics.add(self._probe.resolve_topic_name(topic))

    def mend(self, topic: str) -> None:
        self._bus.cut_topics.discard(self._probe.resolve_topic_name(topic))

    def spin(self, seconds: float) -> None:
        end = self._bus.nanoseconds + round(seconds * 1e9)
        while self._bus.nanoseconds < end:
            self._bus.step(end)

    def spin_until(self, condition: Callable[[], Any], timeout: float = 10.0) -> None:
        """Fails the test if `timeout` virtual seconds pass first."""
        end = self._bus.nanoseconds + round(timeout * 1e9)
        while not condition():
            if self._bus.nanoseconds >= end:
                pytest.fail("\n".join([f"not so after {timeout:g} s. Last logs:", *self.log[-8:]]))
            self._bus.step(end)


_MESSAGE_PACKAGES = {name.split(".")[0] for name in MESSAGE_MODULES}


def _modules_in(package: str) -> list[str]:
    return [name for name in sys.modules if f"{name}.".startswith(f"{package}.")]
