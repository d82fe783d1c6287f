"""The learner's end of the handshake, for a program that waits for each step."""

import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from rl_robot import wire
from rl_robot.config import node_settings, resolve_for_external_learner
from rl_robot.errors import RobotError, UserError
from rl_robot.learning.loop import EPISODE, count, end_episode, new_tally
from rl_robot.robot.handshake import HEARTBEAT, LEASE
from rl_robot.robot.stepping import transition_of
from rl_robot.ros import graph, messages
from rl_robot.ros.runner import other_nodes, ros_arguments
from rl_robot.settings import Settings
from rl_robot.worlds.loading import drivable_world

_REMINDER = 15.0  # s


class RobotLink:
    """Its heartbeat runs only while it waits, so a caller that hangs stops the robot."""

    def __init__(
        self, node: Any, executor: Any, children: Mapping[str, Any], settings: Settings
    ) -> None:
        self._executor, self._children, self._patience = executor, children, settings.patience
        self._is_simulated = settings.base == "sim"
        self._identity, self._tally = uuid.uuid4().hex[:8], new_tally()
        self._logger, self._topic = node.get_logger(), node.resolve_topic_name("rl/state")
        self._heard: wire.State | None = None
        self._action_out = node.create_publisher(String, "rl/action", messages.RELIABLE)
        self._episode_out = node.create_publisher(String, "rl/episode", messages.LATCHED)
        node.create_subscription(String, "rl/state", self._on_state, messages.RELIABLE)
        self.state = self._next_state(None, settings.patience)

    def _on_state(self, message: Any) -> None:
        state = wire.decode(wire.State, message.data)
        if state.hardware and self._is_simulated:
            raise UserError(graph.SIMULATION_BESIDE_HARDWARE)
        self._heard = state

    def answer(self, action: str) -> None:
        tally, episode = self._tally[0], np.zeros(1, EPISODE)[0]
        if action == wire.RESET:
            self._truncate_episode()
        answer = self._action(action)
        self.state = self._next_state(answer, self._patience)
        outcome = None if action == wire.RESET else self.state.outcome
        # A restarted robot node offers its last outcome again, which may have been counted.
        if not outcome or (outcome.run, outcome.step) != (answer.run, answer.step):
            return
        if not outcome.aborted and count(tally, transition_of(outcome), episode):
            self._publish(episode)

    def _truncate_episode(self) -> None:
        tally, episode = self._tally[0], np.zeros(1, EPISODE)[0]
        if tally["length"]:
            end_episode(tally, False, episode)
            self._publish(episode)

    def _publish(self, episode: Any) -> None:
        self._episode_out.publish(String(data=wire.encode(wire.Episode.of(episode.tolist()))))

    def leave(self) -> None:
        self._truncate_episode()
        self._action_out.publish(String(data=wire.encode(self._action(wire.LEAVE))))

    def _action(self, name: str) -> wire.Action:
        return wire.Action(self.state.run, self.state.step, name, self._identity)

    def _next_state(self, answer: wire.Action | None, patience: float) -> wire.State:
        began, sent_at, mentions = time.monotonic(), -LEASE, 1
        while not (self._heard and self._is_news(self._heard, answer)):
            now = time.monotonic()
            if answer and now - sent_at >= HEARTBEAT:
                self._action_out.publish(String(data=wire.encode(answer)))
                sent_at = now
            for name, child in self._children.items():
                if child.poll() is not None:
                    raise RobotError(f"the {name} node ended with status {child.returncode}")
            if now - began > patience:
                raise RobotError(
                    f"no state on {self._topic} for {patience:g} s, or another learner has it"
                )
            if now - began > mentions * _REMINDER:
                self._logger.info(f"waiting: no state on {self._topic}")
                mentions += 1
            self._executor.spin_once(timeout_sec=HEARTBEAT / 2)
        return self._heard

    def _is_news(self, state: wire.State, answer: wire.Action | None) -> bool:
        is_later = answer is None or state.run != answer.run or state.step > answer.step
        return is_later and state.learner in ("", self._identity)


@contextmanager
def linked_robot(given: Mapping[str, Any], namespace: str | None) -> Iterator[RobotLink]:
    """With settings, this starts their nodes too. It keeps apart from the caller's own rclpy."""
    starts_nodes = given.keys() - {"patience"}
    given = resolve_for_external_learner(given)
    settings = node_settings(given)
    if settings.base == "sim":
        drivable_world(settings)  # One message for a bad world, and not one from each node.
        os.environ.update(graph.this_machine_only())
        namespace = namespace or f"{graph.SIM_NAMESPACE}_{uuid.uuid4().hex[:8]}"
    arguments, context = ros_arguments(settings, namespace), rclpy.Context()
    options = {"context": context, "signal_handler_options": SignalHandlerOptions.NO}
    with ExitStack() as stack:
        rclpy.init(args=["--ros-args", *arguments], **options)
        stack.callback(context.shutdown)
        node, executor = Node("gymnasium", context=context), SingleThreadedExecutor(context=context)
        stack.callback(node.destroy_node)
        stack.callback(executor.shutdown)
        executor.add_node(node)
        children = stack.enter_context(other_nodes(given, arguments)) if starts_nodes else {}
        link = RobotLink(node, executor, children, settings)
        stack.callback(link.leave)
        yield link
