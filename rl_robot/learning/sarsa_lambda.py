"""SARSA(lambda) with replacing traces (Sutton and Barto, section 12.7)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.exploration import QTable
from rl_robot.learning.sarsa import Sarsa, value_of_next_action
from rl_robot.learning.step_size import back_up, next_alpha
from rl_robot.worlds.simulator import Transition

TRACE = np.dtype([("state", "i4"), ("action", "i4"), ("alpha", "f8"), ("z", "f8")])
_FADED = 1e-3  # A weaker trace is dropped, so a step's cost does not grow with the table.


class SarsaLambda(NamedTuple):
    """Q(s, a) <- Q(s, a) + alpha delta z(s, a) for every pair, where delta is SARSA's error.

    z is 1 for the pair just tried, and fades by gamma lambda at each step.
    """

    sarsa: Sarsa
    trace_decay: float  # lambda
    traces: NDArray[Any]  # TRACE records, each with the step size of its pair's last visit.
    live: NDArray[np.int64]  # One number: the traces in use.

    @property
    def q(self) -> QTable:
        return self.sarsa.q

    def choose(self, state: int) -> int:
        if state != self.sarsa.promised[0]:  # This does not follow on from the last step.
            self.live[0] = 0
        return self.sarsa.choose(state)

    def learn(self, step: Transition) -> None:
        sarsa, state, action, kept = self.sarsa, step.state, step.action, 0
        future = value_of_next_action(sarsa, step)
        delta = step.reward + sarsa.gamma * future - sarsa.q[state, action]
        for trace in self.traces[: self.live[0]]:
            trace["z"] *= sarsa.gamma * self.trace_decay
            if trace["z"] >= _FADED and (trace["state"] != state or trace["action"] != action):
                sarsa.q[trace["state"], trace["action"]] += trace["alpha"] * delta * trace["z"]
                self.traces[kept], kept = trace, kept + 1
        alpha = next_alpha(sarsa.step_size, state, action)
        back_up(sarsa.q, state, action, step.reward, sarsa.gamma, future, alpha)
        new, self.live[0] = self.traces[kept], kept + 1
        new["state"], new["action"], new["alpha"], new["z"] = state, action, alpha, 1.0
