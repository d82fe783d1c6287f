"""The bandit_routes node: in the learner's place, has the robot drive the bandit's routes.

Subscribes: bandit/arm, bandit/receipt, bandit/estimates, rl/state, rl/guard
Publishes: bandit/request, bandit/reward, rl/action, rl/episode
"""

import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from rl_robot import wire
from rl_robot.experiments.bandits.routes import Trips
from rl_robot.experiments.stops import StopLog
from rl_robot.robot.handshake import HEARTBEAT
from rl_robot.ros import messages
from rl_robot.ros.bandit_base import PlayerNode
from rl_robot.ros.map_topics import MapTopics
from rl_robot.settings import Settings
from rl_robot.worlds.loading import mapped_world
from rl_robot.worlds.world import require_same_world

_LONGEST_MOVE = 20.0  # s of silence from the robot that need no mention.


class BanditRoutesNode(PlayerNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("bandit_routes", settings, **node_options)
        self._maps, self._identity = MapTopics(self), uuid.uuid4().hex[:8]
        self._stops = StopLog(self.settings.teleports)
        self._trips: Trips | None = None
        self._state: wire.State | None = None  # While it is unanswered.
        self._answer: wire.Action | None = None
        self._robot_heard, self._moves, self._seconds = self.now(), 0, 0.0
        self._action_out = self.create_publisher(String, "rl/action", messages.RELIABLE)
        self._episode_out = self.create_publisher(String, "rl/episode", messages.LATCHED)
        self.listen(String, "rl/state", self._on_state, messages.RELIABLE)
        self.listen(String, "rl/guard", self._on_guard, messages.RELIABLE)
        self.every(HEARTBEAT, self._beat)

    def _settings_from(self, given: Mapping[str, Any]) -> Settings:
        self._has_explicit_reward = "reward" in given
        return super()._settings_from(given)

    @property
    def _missing(self) -> str | None:
        """A quick simulation could drive every trip before its schedule heard of the first."""
        scheduled = self.settings.base == "sim" and self.settings.changes
        unheard = scheduled and not self._episode_out.get_subscription_count()
        return "sim_base does not listen to rl/episode" if unheard else self._maps.missing

    def _on_guard(self, message: Any) -> None:
        trip = self._trips.trip if self._trips else None
        if (
            self._trips and trip and self.bandit.out and not self.done
        ):  # With a trip, the folder is there.
            status = wire.decode(wire.GuardStatus, message.data)
            moves = self._moves + trip.moves * (not trip.is_over)
            state = -1 if trip.is_over else trip.cell * self._trips.world.spaces.headings
            self._stops.note(Path(self.bandit.out), status, trip.pull, moves, max(state, -1))

    def _on_state(self, message: Any) -> None:
        state, answer = wire.decode(wire.State, message.data), self._answer
        if self._missing or state.learner not in ("", self._identity):
            return
        if self._trips is None:  # On hardware, only the robot may know the start and the goal.
            task: dict[str, Any] = {"start": state.start, "goal": state.goal or None}
            if not self._has_explicit_reward:  # Trips are timed under either reward.
                task["reward"] = state.world.get("reward")
            out = self.bandit.out
            journal = Path(out, "trip.json") if out else self.own_file(".json")
            self._trips = Trips(self.bandit, mapped_world(self.settings.updated(task)), journal)
        require_same_world(state.world, self._trips.world.fingerprint, "the robot node")
        self._robot_heard = self.now()
        if answer is None or state.run != answer.run or state.step > answer.step:
            self._state = state
            self.on_pull()

    def on_pull(self) -> None:
        pull, state, trips = self.player.pull, self._state, self._trips
        if not (pull and state and trips) or self.player.reward:
            return
        if action := trips.respond(pull, state):
            self._state, self._answer = None, self._action(state, action)
            self._beat()
        elif trip := trips.trip:
            self._moves, self._seconds = self._moves + trip.moves, self._seconds + trip.seconds
            self.get_logger().info(f"pull {trip.pull}: {trip.arm} took {trip.seconds:.1f} s")
            self.report(-round(trip.seconds, 6))

    def on_count(self, is_new_bandit: bool) -> None:
        """Each reward ends an episode, by which a simulated world keeps its schedule."""
        trip = self._trips.trip if self._trips and not is_new_bandit else None
        moves, reward = (trip.moves, -trip.seconds) if trip else (0, 0.0)
        is_truncated = trip and self._trips and trip.cell != self._trips.world.goal
        totals = self._moves, self._seconds
        ended = wire.Episode(self.player.rewards, moves, reward, not is_truncated, *totals)
        self._episode_out.publish(String(data=wire.encode(ended)))

    def lacks(self) -> str | None:
        silent = self.now() - self._robot_heard > _LONGEST_MOVE
        no_state = "no state on rl/state, or another learner has the robot" if silent else None
        return super().lacks() or self._missing or no_state

    def _action(self, state: wire.State, name: str) -> wire.Action:
        return wire.Action(state.run, state.step, name, self._identity)

    def _beat(self) -> None:
        if self._answer:
            self._action_out.publish(String(data=wire.encode(self._answer)))

    def finish(self) -> None:
        if self.done and self._state:
            self._answer = self._action(self._state, wire.LEAVE)
            self._beat()
