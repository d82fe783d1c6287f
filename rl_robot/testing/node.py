"""A stand-in for rclpy's Node, on the mocked bus."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar

from rl_robot.testing.bus import Bus, Endpoint, Timer
from rl_robot.testing.primitives import Future, Parameter, QoSProfile, Time


class Clock:
    """Every type of clock shows the bus's virtual time."""

    def __init__(self, *, clock_type: Any = None) -> None:
        self._bus = Node.bus

    def now(self) -> Time:
        return Time(nanoseconds=self._bus.nanoseconds)


class Client:
    def __init__(self, bus: Bus, service: str) -> None:
        self._bus, self._service = bus, service

    def service_is_ready(self) -> bool:
        return self._service in self._bus.services

    def wait_for_service(self, timeout_sec: float | None = None) -> bool:
        return self.service_is_ready()

    def call_async(self, request: Any) -> Future:
        future = Future()
        if self.service_is_ready():
            future.set_result(self._bus.call(self._service, request))
        return future

    def remove_pending_request(self, future: Future) -> None:
        future.cancel()


class Node:
    bus: ClassVar[Bus]  # That of the running test.

    def __init__(
        self,
        node_name: str,
        *,
        namespace: str | None = None,
        parameter_overrides: Sequence[Parameter] = (),
        automatically_declare_parameters_from_overrides: bool = False,
    ) -> None:
        self.__name, self.__namespace = node_name, "/" + (namespace or "").strip("/")
        self.__overrides = {parameter.name: parameter for parameter in parameter_overrides}
        self.__parameters: dict[str, Parameter] = {}
        self.__on_set: list[Callable[[list[Parameter]], Any]] = []
        if automatically_declare_parameters_from_overrides:
            self.__parameters.update(self.__overrides)
        self.bus.nodes.append(self)

    def get_name(self) -> str:
        return self.__name

    def get_namespace(self) -> str:
        return self.__namespace

    def get_clock(self) -> Clock:
        return Clock()

    def get_logger(self) -> Any:
        def log(text: str, **throttling: Any) -> None:
            self.bus.log.append(f"{self.__name}: {text}")

        return SimpleNamespace(debug=log, info=log, warn=log, warning=log, error=log, fatal=log)

    def declare_parameter(
        self, name: str, value: Any = None, descriptor: Any = None, ignore_override: bool = False
    ) -> Parameter:
        parameter = None if ignore_override else self.__overrides.get(name)
        self.__parameters[name] = parameter or Parameter(name, value=value)
        return self.__parameters[name]

    def declare_parameters(self, namespace: str, parameters: Sequence[Any]) -> list[Parameter]:
        prefix = f"{namespace}." if namespace else ""
        return [self.declare_parameter(prefix + name, *rest) for name, *rest in parameters]

    def add_on_set_parameters_callback(self, callback: Callable[[list[Parameter]], Any]) -> None:
        self.__on_set.insert(0, callback)

    def set_parameters(self, parameter_list: Sequence[Parameter]) -> list[Any]:
        """Only the callbacks can refuse one; descriptors are not checked."""
        results = []
        for parameter in parameter_list:
            refusals = (r for ask in self.__on_set if not (r := ask([parameter])).successful)
            results.append(next(refusals, SimpleNamespace(successful=True, reason="")))
            if results[-1].successful:
                self.__parameters[parameter.name] = parameter
        return results

    def undeclare_parameter(self, name: str) -> None:
        del self.__parameters[name]

    def get_parameter(self, name: str) -> Parameter:
        return self.__parameters[name]

    def get_parameters_by_prefix(self, prefix: str) -> dict[str, Parameter]:
        prefix += "." if prefix else ""
        declared = self.__parameters
        return {name[len(prefix) :]: declared[name] for name in declared if name.startswith(prefix)}

    def resolve_topic_name(self, topic: str) -> str:
        if topic.startswith("~"):
            topic = self.__name + topic[1:]
        return topic if topic.startswith("/") else f"{self.__namespace.rstrip('/')}/{topic}"

    def __endpoint(self, kind: Any, topic: str, qos: Any, callback: Any = None) -> Endpoint:
        profile = QoSProfile(depth=qos) if isinstance(qos, int) else qos
        return Endpoint(self.bus, self, self.resolve_topic_name(topic), kind, profile, callback)

    def create_publisher(self, msg_type: Any, topic: str, qos_profile: Any, **_: Any) -> Endpoint:
        self.bus.publishers.append(self.__endpoint(msg_type, topic, qos_profile))
        return self.bus.publishers[-1]

    def create_subscription(
        self, msg_type: Any, topic: str, callback: Callable[..., None], qos_profile: Any, **_: Any
    ) -> Endpoint:
        self.bus.subscribe(self.__endpoint(msg_type, topic, qos_profile, callback))
        return self.bus.subscriptions[-1]

    def create_timer(
        self, timer_period_sec: float, callback: Callable[[], None], **_: Any
    ) -> Timer:
        timer = Timer(self.bus, self, max(round(timer_period_sec * 1e9), 100_000), callback)
        timer.reset()
        self.bus.timers.append(timer)
        return timer

    def create_service(self, srv_type: Any, srv_name: str, callback: Any, **_: Any) -> None:
        self.bus.services[self.resolve_topic_name(srv_name)] = self, srv_type, callback

    def create_client(self, srv_type: Any, srv_name: str, **_: Any) -> Client:
        return Client(self.bus, self.resolve_topic_name(srv_name))

    def get_publishers_info_by_topic(self, topic_name: str) -> list[Endpoint]:
        topic = self.resolve_topic_name(topic_name)
        return [end for end in self.bus.publishers if end.topic == topic]

    def get_subscriptions_info_by_topic(self, topic_name: str) -> list[Endpoint]:
        topic = self.resolve_topic_name(topic_name)
        return [end for end in self.bus.subscriptions if end.topic == topic]

    def count_publishers(self, topic_name: str) -> int:
        return len(self.get_publishers_info_by_topic(topic_name))

    def count_subscribers(self, topic_name: str) -> int:
        return len(self.get_subscriptions_info_by_topic(topic_name))

    def get_topic_names_and_types(self) -> list[tuple[str, list[str]]]:
        types: dict[str, set[str]] = {}
        for end in (*self.bus.publishers, *self.bus.subscriptions):
            types.setdefault(end.topic, set()).add(end.topic_type)
        return [(topic, sorted(names)) for topic, names in types.items()]

    def destroy_timer(self, timer: Timer) -> None:
        self.bus.timers.remove(timer)

    def destroy_publisher(self, publisher: Endpoint) -> None:
        self.bus.publishers.remove(publisher)

    def destroy_subscription(self, subscription: Endpoint) -> None:
        subscription.held.clear()
        self.bus.subscriptions.remove(subscription)

    def destroy_node(self) -> None:
        self.bus.remove(self)
