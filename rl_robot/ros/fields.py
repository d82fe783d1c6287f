"""Listening to the topics whose fields are parts of the state, whatever their type."""

import math
from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy

from rl_robot.errors import MalformedMessage, UserError
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.spaces import Spaces, TopicField, field_getter


def listen_for_fields(node: RlNode, latest: dict[TopicField, float]) -> None:
    for reading in Spaces.of(node.settings.state_parts, node.settings.actions, 1).readings:
        if isinstance(reading, TopicField):
            _FieldListener(node, reading, latest)


class _FieldListener:
    """Subscribes once a publisher shows the topic's type, and whether it is latched."""

    def __init__(self, node: RlNode, field: TopicField, latest: dict[TopicField, float]) -> None:
        self._node, self._field, self._latest = node, field, latest
        self._topic = node.resolve_topic_name(node.base_topic(field.topic))
        self._get = field_getter(field.path)
        self._latched, self._heard = False, 0.0
        self._search = node.every(0.1, self._subscribe)
        node.every(0.1, self._forget_if_stale)

    def _forget_if_stale(self) -> None:
        if not self._latched and self._node.now() - self._heard > self._node.settings.field_timeout:
            self._latest.pop(self._field, None)

    def _subscribe(self) -> None:
        for publisher in self._node.get_publishers_info_by_topic(self._topic)[:1]:
            package, namespace, name = publisher.topic_type.split("/")
            try:
                kind = getattr(import_module(f"{package}.{namespace}"), name)
            except ModuleNotFoundError:
                raise UserError(f"reading {self._topic} needs the package {package}") from None
            self._latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            qos = messages.LATCHED if self._latched else messages.NEWEST
            self._node.listen(kind, self._topic, self._on_message, qos)
            self._search.cancel()

    def _on_message(self, message: Any) -> None:
        name = f"{self._field.topic}{self._field.path}"
        try:
            value = self._get(message)
            is_nan = math.isnan(value)
        except (AttributeError, TypeError):
            raise UserError(f"state: {name} is no number in a {type(message).__name__}") from None
        except IndexError:
            raise MalformedMessage(f"it is too short to hold {name}") from None
        if is_nan:
            raise MalformedMessage(f"{name} is NaN")
        if math.isinf(value):  # Out of a sensor's range (REP 117), so beyond the outermost edge.
            edge = self._field.edges[-1 if value > 0 else 0]
            value = edge + math.copysign(abs(edge) or 1.0, value)
        self._latest[self._field], self._heard = float(value), self._node.now()
