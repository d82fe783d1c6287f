"""The learner node: answers each state with an action, learns, and keeps the run folder.

Subscribes: rl/state, rl/guard, collisions
Publishes: rl/action, rl/episode, and the topics of `displays`
Services: rl/save
"""

import math
from collections.abc import Mapping
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from std_msgs.msg import Int32, String

from rl_robot import wire
from rl_robot.errors import UserError
from rl_robot.experiments.online import TUNABLE, OnlineLearning
from rl_robot.experiments.stops import StopLog
from rl_robot.robot.handshake import HEARTBEAT, LEASE
from rl_robot.ros import messages
from rl_robot.ros.displays import Displays
from rl_robot.ros.graph import SIMULATION_BESIDE_HARDWARE
from rl_robot.ros.map_topics import MapTopics
from rl_robot.ros.node import RlNode
from rl_robot.views.summaries import episode_line, result_lines
from rl_robot.worlds.plans import known_ends, mapped_plan, needed_ends

_RIVAL_PROVEN = 3 * LEASE  # s. By then a dead learner's hold on the robot would have lapsed.
_PROGRESS = 3.0  # s between lines about a long episode.
_LONGEST_MOVE = 20.0  # s of silence from the robot that need no mention.


class LearnerNode(RlNode):
    live_settings = TUNABLE

    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("learner", settings, **node_options)
        self.learning: OnlineLearning | None = None
        self.result: dict[str, Any] | None = None
        self._maps = MapTopics(self)
        self._stops = StopLog(self.settings.teleports)
        self._figures: dict[str, int] = {}
        self._robot_heard, self._reported_at = -math.inf, self.now()
        self._rival_since: float | None = None
        self._left_at: float | None = None
        self._episode_out = self.create_publisher(String, "rl/episode", messages.LATCHED)
        if not self._maps.missing:
            ends = known_ends(self.settings, mapped_plan(self.settings)[1])
            if len(ends) == len(needed_ends(self.settings)) or self.settings.base == "sim":
                self._begin({})
        self._action_out = self.create_publisher(String, "rl/action", messages.RELIABLE)
        self._displays = Displays(self)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.listen(String, "rl/state", self._on_state, messages.RELIABLE)
        self.listen(String, "rl/guard", self._on_guard, messages.RELIABLE)
        self.listen(Int32, "collisions", self._on_collisions, messages.LATCHED)
        self.offer("rl/save", self._save)
        self.every(HEARTBEAT, self._beat)

    def _begin(self, robots_ends: dict[str, Any]) -> OnlineLearning:
        missing = {
            role: end
            for role, end in robots_ends.items()
            if end and not getattr(self.settings, role)
        }
        self.learning = OnlineLearning(self.settings.updated(missing))
        run = self.learning.run
        self.get_logger().info(f"keeping the run in {run.folder.path if run.folder else ''}")
        if minutes := run.settings.robot_minutes:
            self.get_logger().info(f"the run ends by robot-minute {minutes:g} (robot_minutes)")
        if self.learning.last_episode:
            self._episode_out.publish(String(data=wire.encode(self.learning.last_episode)))
        self.set_parameters([Parameter(k, value=getattr(run.settings, k)) for k in TUNABLE])
        self.done = run.finished
        return self.learning

    def _on_collisions(self, message: Any) -> None:
        self._figures["collisions"] = message.data

    def _on_guard(self, message: Any) -> None:
        run = self.learning.run if self.learning else None
        if run and run.folder and not (run.finished or self.result):
            status, state = wire.decode(wire.GuardStatus, message.data), int(run.tally["state"][0])
            self._stops.note(run.folder.path, status, run.episodes + 1, run.steps, state)

    def _on_state(self, message: Any) -> None:
        state = wire.decode(wire.State, message.data)
        if state.hardware and self.settings.base == "sim":
            raise UserError(SIMULATION_BESIDE_HARDWARE)
        if self._maps.missing or self.done:
            return
        learning = self.learning or self._begin({"start": state.start, "goal": state.goal})
        learning.require_same_task(state)
        self._robot_heard = self.now()
        if self._has_rival(state, learning) or not learning.is_news(state):
            return
        if self._left_at is not None:
            self.done = True  # The robot has moved on, so it has our receipt for the last step.
            return
        answer = learning.respond(state)
        self._action_out.publish(String(data=wire.encode(answer)))
        self._report_progress(learning)
        if answer.action == wire.LEAVE:
            self._left_at = self.now()

    def _report_progress(self, learning: OnlineLearning) -> None:
        run = learning.run
        if episode := learning.interrupted_episode:
            self.get_logger().info(
                f"episode {episode.episode}: interrupted after {episode.steps} moves; restarting it"
            )
        if episode := learning.finished_episode:
            self._episode_out.publish(String(data=wire.encode(episode)))
            self._displays.update_route(run)
            line = episode_line(episode, run.settings, learning.episode_duration)
        elif self.now() - self._reported_at > _PROGRESS and run.tally["length"][0]:
            line = f"episode {run.episodes + 1}: under way, {run.tally['length'][0]} moves so far"
        else:
            return
        self.get_logger().info(line)
        self._reported_at = self.now()

    def _on_parameters(self, parameters: list[Any]) -> Any:
        changes = {p.name: p.value for p in parameters if p.name in self.live_settings}
        try:
            if changes and self.learning is None:
                raise UserError("the run has not begun")
            if self.learning and (changed := self.learning.retune(changes)):
                self.get_logger().info(f"from step {self.learning.run.steps} on: {changed}")
        except UserError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _has_rival(self, state: wire.State, learning: OnlineLearning) -> bool:
        if state.learner in ("", learning.identity):
            self._rival_since = None
            return False
        self._rival_since = self._rival_since or self.now()
        if self.now() - self._rival_since > _RIVAL_PROVEN:
            raise UserError("another learner is driving this robot; end it, or use another robot")
        return True

    def _beat(self) -> None:
        now = self.now()
        if self.learning and self.learning.answer:
            self._action_out.publish(String(data=wire.encode(self.learning.answer)))
        if self.learning:
            self._displays.update(self.learning.run)
        if self._left_at is not None and now - self._left_at > LEASE:
            self.done = True
        silent = now - self._robot_heard > _LONGEST_MOVE
        self.wait_for(
            self._maps.missing
            or ("no state on rl/state; the robot node's log says why" if silent else None)
        )

    def _save(self) -> tuple[bool, str]:
        if self.learning is None:
            return False, "the run has not begun"
        self.learning.save()
        return True, f"saved after {self.learning.run.steps} steps"

    def finish(self) -> None:
        if self.learning:
            self.result = self.learning.conclude(**self._figures)
            self._displays.finish(self.learning.run)
            for line in result_lines(self.result):
                self.get_logger().info(line)

    def wind_down(self) -> None:
        if self.learning:
            self.learning.close()
