"""The robot node: makes a base into an MDP.

Subscribes: rl/action, rl/guard, odom, scan, goal_pose, rl/penalty, and what the state reads
Publishes: rl/state, rl/cmd_vel, teleport, and zero on cmd_vel if the guard falls silent
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import PoseStamped, TwistStamped
from std_msgs.msg import Float32, String

from rl_robot import wire
from rl_robot.errors import MalformedMessage
from rl_robot.robot.driver import Driver
from rl_robot.robot.journal import Journal
from rl_robot.robot.pose import STILL
from rl_robot.robot.task import Task
from rl_robot.ros import messages
from rl_robot.ros.commanding import STAND_IN_DURATION, BaseCommands
from rl_robot.ros.fields import listen_for_fields
from rl_robot.ros.guard_link import GuardLink
from rl_robot.ros.map_topics import MapTopics
from rl_robot.ros.node import RlNode
from rl_robot.ros.sensing import Sensing, require_map_frame

_WATCHDOG, _REPEAT = 0.02, 0.2  # Periods, s.


class RobotNode(RlNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("robot", settings, **node_options)
        self._maps, self._sensing = MapTopics(self), Sensing(self, self._advance)
        self._senses = self._sensing.senses
        self._task: Task | None = None
        self._driver: Driver | None = None
        self._guard = GuardLink(self)
        self._offered_step, self._offered_at = -1, -math.inf
        self._teleported_at = -math.inf
        self._prepare()
        self._journal = Journal(Path(self.settings.journal or self.own_file(".json")))
        self._base, self._command = BaseCommands(self), TwistStamped()
        self._command_out = self.create_publisher(TwistStamped, "rl/cmd_vel", messages.NEWEST)
        self._state_out = self.create_publisher(String, "rl/state", messages.RELIABLE)
        self._teleport_out = self.create_publisher(PoseMessage, "teleport", messages.RELIABLE)
        self.listen(String, "rl/action", self._on_action, messages.RELIABLE)
        self.listen(PoseStamped, "goal_pose", self._on_goal, messages.RELIABLE)
        self.listen(Float32, "rl/penalty", self._on_penalty, messages.RELIABLE)
        listen_for_fields(self, self._senses.fields)
        self.every(_WATCHDOG, self._watch)

    def _prepare(self) -> str | None:
        """Work towards having a driver. Returns what is still missing."""
        if self._maps.missing:
            return self._maps.missing
        if self._task is None:
            self._task = Task(self.settings)
            self._senses.fence = self._task.fence
        if self._task.lacks_goal:
            return "no goal; set goal, or use RViz's 2D Goal Pose tool"
        pose, guard = self._senses.pose, self._guard.status()
        if self._task.world is None and pose and guard.ready:
            self._task.start_at(pose.xy)
        if self._task.world is None or pose is None:
            return self._senses.fault(self.now()) or guard.explanation
        self._driver = Driver(
            self._task.world, self._senses, self._journal.last, self._journal.keep
        )
        return None

    def _on_goal(self, message: Any) -> None:
        require_map_frame(message, self.settings.map_frame)
        if self._task is None:
            raise MalformedMessage("there is no map yet")
        goal = self._task.set_goal(messages.pose_of(message.pose).xy)
        self.get_logger().info(f"the goal is {goal[0]:g},{goal[1]:g}")
        if self._driver and self._task.world:
            self._driver.next_world = self._task.world

    def _on_penalty(self, message: Any) -> None:
        if not math.isfinite(message.data):
            raise MalformedMessage("a penalty must be a finite number")
        if self._driver:
            self._driver.penalty += message.data

    def _on_action(self, message: Any) -> None:
        if self._driver:
            learners = self._driver.handshake.learners
            self._driver.on_action(wire.decode(wire.Action, message.data), self.now())
            if 0 < learners < self._driver.handshake.learners:
                self._guard.require_new_start()
            self._advance()

    def _watch(self) -> None:
        now = self.now()
        if 0 < self._guard.overdue_by() < STAND_IN_DURATION:
            self._base.send(STILL, self._senses.stamp_at(now), self._sensing.base_frame)
            self.complain("guard", "the guard has fallen silent; stopping the base")
        if self._driver is None:
            self.wait_for(self._prepare())
            return
        self._advance()
        answered = self._driver.handshake.answered
        self.wait_for(self._driver.hold if answered else "no learner answers on rl/action")

    def _advance(self) -> None:
        driver, now = self._driver, self.now()
        if driver is None:
            return
        velocity = driver.advance(self._guard.status(), now)
        if velocity is not None:
            self._command_out.publish(
                messages.fill_command(self._command, velocity, self._senses.stamp)
            )
        if driver.teleport_to and now - self._teleported_at > 1:
            target, self._teleported_at = PoseMessage(), now
            messages.fill_pose(target.position, target.orientation, driver.teleport_to)
            self._teleport_out.publish(target)
        is_new = driver.handshake.step != self._offered_step
        if not driver.handshake.answered and (is_new or now - self._offered_at > _REPEAT):
            state = driver.handshake.message(now)
            self._state_out.publish(String(data=wire.encode(state)))
            self._offered_step, self._offered_at = state.step, now
            if is_new:
                self._teleported_at = -math.inf
                self.wait_for(None)
                if state.outcome and state.outcome.aborted:
                    self.get_logger().warning(f"move aborted: {state.outcome.cause}")
                if driver.is_cut_off:
                    self.complain("cut off", "every way to the goal is shut; trying the doors")

    def wind_down(self) -> None:
        if self._driver and self._driver.is_moving:
            self._base.deliver_zero(self._senses.stamp_at(self.now()), self._sensing.base_frame)
        self._journal.close()
