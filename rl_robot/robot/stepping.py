"""The handshake as an environment's `reset` and `step`, for a caller that waits for each."""

from typing import Protocol

from rl_robot import wire
from rl_robot.worlds.simulator import Transition


class Link(Protocol):
    state: wire.State  # The latest.

    def answer(self, action: str) -> None:
        """Returns once the next state has come."""


class Stepper:
    def __init__(self, link: Link) -> None:
        self.link = link

    @property
    def observation(self) -> list[float] | None:
        return self.link.state.observation

    def reset(self) -> int:
        self.link.answer(wire.RESET)
        while not self.link.state.in_episode:  # Each answer is one move towards the start.
            self.link.answer(wire.RESET)
        return self.link.state.state

    def step(self, state: int, action: int) -> Transition:
        """A move that a pause or a fault cut short is tried again from where the robot stands.

        If the robot node has restarted, the episode is truncated.
        """
        while self.link.state.in_episode:
            asked = self.link.state
            self.link.answer(asked.actions[action])
            outcome = self.link.state.outcome
            is_ours = outcome and (outcome.run, outcome.step) == (asked.run, asked.step)
            if outcome and is_ours and not outcome.aborted:
                return transition_of(outcome)
        return Transition(state, action, 0.0, self.link.state.state, truncated=True)


def transition_of(outcome: wire.Outcome) -> Transition:
    return Transition(*(getattr(outcome, name) for name in Transition._fields))
