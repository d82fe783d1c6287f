"""The mocked middleware: who hears whom, and virtual time."""

import copy
import inspect
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rl_robot.testing.primitives import QoSProfile

_SERVICE_TIMEOUT = 60  # s of virtual time.


@dataclass(eq=False)
class Endpoint:
    """A publisher or a subscription. Its fields are also those of rclpy's TopicEndpointInfo."""

    bus: "Bus"
    node: Any
    topic: str
    msg_type: Any
    qos_profile: QoSProfile
    callback: Callable[..., None] | None = None
    held: deque[Any] = field(init=False)  # A publisher's history, or a subscription's queue.

    def __post_init__(self) -> None:
        self.held = deque(maxlen=self.qos_profile.depth)
        self.node_name, self.topic_type = self.node.get_name(), self.msg_type.type_name
        self.endpoint_gid = list(uuid.uuid4().bytes)
        self._sequence = 0
        self._takes_info = self.callback is not None and not _accepts_one_argument(self.callback)

    def reaches(self, other: "Endpoint") -> bool:
        same = (self.topic, self.msg_type) == (other.topic, other.msg_type)
        return same and self.qos_profile.satisfies(other.qos_profile)

    def publish(self, message: Any) -> None:
        if type(message) is not self.msg_type:
            raise TypeError(f"{self.topic} takes {self.topic_type}, not {type(message).__name__}")
        self._sequence += 1
        info = {
            "source_timestamp": self.bus.nanoseconds,
            "received_timestamp": self.bus.nanoseconds,
            "publication_sequence_number": self._sequence,
            "reception_sequence_number": None,
            "publisher_gid": {
                "implementation_identifier": "mock",
                "data": bytes(self.endpoint_gid),
            },
        }
        sample = copy.copy(message), info
        self.held.append(sample)
        if self.topic not in self.bus.cut_topics:
            for subscription in filter(self.reaches, self.bus.subscriptions):
                self.bus.post(subscription, sample)

    def deliver_next(self) -> None:
        if self.held and self.callback:
            message, info = self.held.popleft()
            self.callback(message, info) if self._takes_info else self.callback(message)

    def get_subscription_count(self) -> int:
        return sum(map(self.reaches, self.bus.subscriptions))

    def wait_for_all_acked(self, timeout: Any = None) -> bool:
        return True  # A queued message is never lost.


def _accepts_one_argument(callback: Callable[..., None]) -> bool:
    try:
        inspect.signature(callback).bind(None)
    except TypeError:
        return False
    return True


@dataclass(eq=False)
class Timer:
    bus: "Bus"
    node: Any
    period: int  # ns
    callback: Callable[[], None]
    due: int | None = None

    def reset(self) -> None:
        self.due = self.bus.nanoseconds + self.period

    def cancel(self) -> None:
        self.due = None


class Bus:
    def __init__(self) -> None:
        self.nanoseconds = 10**9
        self.nodes: list[Any] = []
        self.publishers: list[Endpoint] = []
        self.subscriptions: list[Endpoint] = []
        self.timers: list[Timer] = []
        self.services: dict[str, tuple[Any, Any, Callable[[Any, Any], Any]]] = {}
        self.cut_topics: set[str] = set()
        self.log: list[str] = []
        self._mail: deque[Endpoint] = deque()

    def subscribe(self, subscription: Endpoint) -> None:
        self.subscriptions.append(subscription)
        for publisher in self.publishers:
            if subscription.qos_profile.is_latched and publisher.reaches(subscription):
                for sample in publisher.held:
                    self.post(subscription, sample)

    def post(self, subscription: Endpoint, sample: tuple[Any, dict[str, Any]]) -> None:
        subscription.held.append(sample)
        self._mail.append(subscription)

    def call(self, service: str, request: Any = None) -> Any:
        if service not in self.services:
            raise LookupError(f"no node offers the service {service}")
        _, kind, callback = self.services[service]
        response = callback(request or kind.Request(), kind.Response())
        return self._run_coroutine(service, response) if inspect.iscoroutine(response) else response

    def _run_coroutine(self, service: str, coroutine: Any) -> Any:
        """Run the other callbacks for as long as a service's coroutine awaits a future."""
        deadline = self.nanoseconds + _SERVICE_TIMEOUT * 10**9
        try:
            while self.nanoseconds < deadline:
                coroutine.send(None)
                self.step(deadline)
        except StopIteration as finished:
            return finished.value
        raise TimeoutError(f"the service {service} gave no response in {_SERVICE_TIMEOUT} s")

    def remove(self, node: Any) -> None:
        for subscription in self.subscriptions:
            if subscription.node is node:
                subscription.held.clear()
        self.nodes = [other for other in self.nodes if other is not node]
        self.publishers = [end for end in self.publishers if end.node is not node]
        self.subscriptions = [end for end in self.subscriptions if end.node is not node]
        self.timers = [timer for timer in self.timers if timer.node is not node]
        self.services = {name: s for name, s in self.services.items() if s[0] is not node}

    def step(self, until: int) -> None:
        """Run one callback. Each takes 10 µs, so that even an endless exchange lets time pass."""
        running = [timer for timer in self.timers if timer.due is not None]
        timer = min(running, key=lambda timer: timer.due or 0, default=None)
        due = until if timer is None else timer.due or 0
        if self._mail and due > self.nanoseconds:
            self.nanoseconds += 10_000
            self._mail.popleft().deliver_next()
            return
        self.nanoseconds = max(self.nanoseconds, min(due, until))
        if timer and due <= self.nanoseconds:
            timer.due = due + timer.period
            timer.callback()
