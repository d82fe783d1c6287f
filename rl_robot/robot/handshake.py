"""The robot's side of the handshake: each state is answered once, and by one learner."""

import math
import uuid
from typing import NamedTuple

from rl_robot import wire
from rl_robot.errors import MalformedMessage
from rl_robot.worlds.world import World

HEARTBEAT = 0.05  # s between a learner's repeats of its last action. Without them the robot stops.
LEASE = 1.0  # s of silence after which another learner may take the robot over.


class Offer(NamedTuple):
    world: World
    state: int
    observation: list[float]
    in_episode: bool = False
    outcome: wire.Outcome | None = None
    edges: list[list[int]] | None = None


class Handshake:
    def __init__(self, first: Offer) -> None:
        """Its outcome is an earlier run's last move, which the learner may never have received."""
        self.run, self.step, self.offered = uuid.uuid4().hex[:8], 0, first
        self.answered = False
        self.learners = 0  # How many have held the robot, one after another.
        self._learner, self._heard = "", -math.inf

    def offer(self, offered: Offer) -> None:
        self.step, self.offered, self.answered = self.step + 1, offered, False

    def message(self, now: float) -> wire.State:
        world, state, observation, in_episode, outcome, edges = self.offered
        return wire.State(
            run=self.run,
            step=self.step,
            state=state,
            actions=list(world.spaces.action_names),
            world=world.fingerprint,
            start=list(world.ends["start"]),
            goal=list(world.ends.get("goal", ())),
            new_goal=world.has_new_goal,
            in_episode=in_episode,
            outcome=outcome,
            learner=self._owner(now),
            observation=observation,
            edges=edges or None,
            hardware=world.settings.base == "hardware",
        )

    def accept(self, action: wire.Action, now: float) -> str | None:
        """The name of the action, if it is the first answer to the present state.

        Repeats are dropped, but they serve as the learner's heartbeat.
        """
        if action.learner == self._learner:
            self._heard = now
        elif self._owner(now):
            return None
        if self.answered or (action.run, action.step) != (self.run, self.step):
            return None
        name = action.action.strip().lower()
        actions = self.offered.world.spaces.action_names if self.offered.in_episode else ()
        allowed = (*actions, wire.RESET, wire.LEAVE)
        if name not in allowed:
            raise MalformedMessage(
                f"the action must now be one of {', '.join(allowed)}, not {name!r:.40}"
            )
        self.learners += action.learner != self._learner
        self.answered, self._heard = True, now
        self._learner = "" if name == wire.LEAVE else action.learner
        return name

    def silence(self, now: float) -> float:
        """Seconds since the learner was heard. A person at a terminal is never silent."""
        return now - self._heard if self._learner else 0.0

    def _owner(self, now: float) -> str:
        return self._learner if self.silence(now) < LEASE else ""
