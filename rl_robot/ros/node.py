"""What all our nodes share: settings as parameters, a steady clock, and waits with a deadline."""

import json
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from rl_robot.config import node_settings
from rl_robot.errors import MalformedMessage, RobotError
from rl_robot.ros.console import BackgroundLogger
from rl_robot.ros.graph import LIMIT_SETTINGS, SETTINGS_VARIABLE
from rl_robot.ros.parameters import declaration
from rl_robot.settings import FIELDS, Settings

_ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_FIRST_MENTION, _REMINDER = 1.0, 15.0  # s into a wait, and between later mentions.


def storage() -> Path:
    return Path(os.environ.get("ROS_HOME") or Path.home() / ".ros", "rl_robot")


class RlNode(Node):  # type: ignore[misc]
    live_settings: tuple[str, ...] = ()  # All others are read-only.
    ends_with_parent = True
    _background_logger: BackgroundLogger | None = None

    def __init__(self, name: str, settings: Mapping[str, Any] | None, **node_options: Any) -> None:
        """`settings` go on top of the node's ROS parameters."""
        self.resources = ExitStack()  # Closed with the node, which may be only partly built.
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **node_options)
        parameters = {
            key: parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if not key.startswith(_ROS_OWN_PARAMETERS)
        }
        given = dict(parameters)
        if launched := os.environ.get(SETTINGS_VARIABLE):
            given = {key: given[key] for key in given.keys() & LIMIT_SETTINGS} | json.loads(
                launched
            )
        given = {key: value for key, value in given.items() if value != ""}
        self.settings = self._settings_from({**given, **(settings or {})})
        holder, known = self._shown_settings()
        for key in known:
            if key in parameters:
                self.undeclare_parameter(key)
            declared = declaration(key, getattr(holder, key), known, key in self.live_settings)
            self.declare_parameter(key, *declared, ignore_override=True)
        self.done = False
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._waiting_since: float | None = None
        self._mentioned = "", 0.0
        self._complained_at: dict[str, float] = {}

    def _settings_from(self, given: Mapping[str, Any]) -> Settings:
        return node_settings(given)

    def _shown_settings(self) -> tuple[Any, Mapping[str, Any]]:
        """What holds the parameters' values, and their fields."""
        return self.settings, FIELDS

    @property
    def waitables(self) -> tuple[()]:
        """Hides rclpy's QoS event handlers, our nodes' only waitables, from the executor.

        Polling them is a third of the guard's work, and they would warn that an e-stop is
        unheard when only one of its three subscriptions is. `rl-robot doctor` checks QoS.
        """
        return ()

    def log_in_background(self) -> None:
        self._background_logger = BackgroundLogger(super().get_logger())
        self.resources.callback(self._background_logger.close)

    def get_logger(self) -> Any:
        return self._background_logger or super().get_logger()

    def destroy_node(self) -> None:
        self._background_logger = None
        self.resources.close()
        super().destroy_node()

    def now(self) -> float:
        """Seconds on the steady clock, which neither a simulator nor NTP can stop or move."""
        return float(self._steady_clock.now().nanoseconds * 1e-9)

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def own_file(self, suffix: str) -> Path:
        """A path that this node, on this robot, finds again after a restart."""
        robot = os.environ.get("ROS_DOMAIN_ID", "0") + self.get_namespace().replace("/", ".")
        return storage() / f"{self.get_name()}-{robot.rstrip('.')}{suffix}"

    def base_topic(self, name: str) -> str:
        """A simulation stays inside its namespace, whatever a hardware profile says."""
        return name.lstrip("/") if self.settings.base == "sim" else name

    def listen(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> Any:
        """Subscribe. A message that the callback finds malformed is logged and dropped."""

        def deliver(message: Any) -> None:
            try:
                callback(message)
            except MalformedMessage as error:
                self.complain(topic, f"ignored on {topic}: {error}")

        return self.create_subscription(kind, topic, deliver, qos)

    def offer(self, service: str, action: Callable[[], tuple[bool, str]]) -> None:
        def respond(_: Any, response: Any) -> Any:
            response.success, response.message = action()
            return response

        self.create_service(Trigger, service, respond)

    def create_async_trigger(
        self, service: str, action: Callable[[], Awaitable[tuple[bool, str]]]
    ) -> None:
        """As `offer`, but the node's other callbacks run while `action` awaits."""

        async def respond(_: Any, response: Any) -> Any:
            response.success, response.message = await action()
            return response

        self.create_service(Trigger, service, respond, callback_group=ReentrantCallbackGroup())

    def complain(self, subject: str, text: str) -> None:
        """Warn, at most once a second for each subject."""
        if self.now() - self._complained_at.get(subject, -1.0) >= 1:
            self._complained_at[subject] = self.now()
            self.get_logger().warning(text)

    def wait_for(self, what: str | None, gives_up: bool = True) -> None:
        """Call often, with what the node lacks, or None. Says so, and gives up in the end."""
        if what is None:
            self._waiting_since = None
            return
        now = self.now()
        if self._waiting_since is None:
            self._waiting_since, self._mentioned = now, ("", now)
        waited = now - self._waiting_since
        if gives_up and waited > self.settings.patience:
            raise RobotError(f"gave up after {waited:.0f} s of waiting: {what}")
        said, said_at = self._mentioned
        if now - said_at > (_REMINDER if what == said else _FIRST_MENTION):
            self._mentioned = what, now
            self.get_logger().info(f"waiting: {what}")

    def finish(self) -> None:
        """Called at an orderly end. After an exception, what is in memory cannot be trusted."""

    def wind_down(self) -> None:
        """Called once at the end, whatever the cause, while ROS still works."""
