"""Dyna-Q+ (Sutton and Barto, section 8.3)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.dyna_q import DynaQ, plan_with
from rl_robot.learning.exploration import QTable
from rl_robot.learning.model import forget, record
from rl_robot.worlds.dice import below
from rl_robot.worlds.simulator import Transition

_NEVER = 0


class DynaQPlus(NamedTuple):
    """Dyna-Q that plans with the reward R + kappa sqrt(tau), tau steps after a pair was last tried.

    It also plans with a visited state's untried actions, which it takes to stay put for nothing.
    """

    dyna: DynaQ
    kappa: float
    tried_at: NDArray[np.int64]  # states x actions: the step
    steps: NDArray[np.int64]  # One number.

    @property
    def q(self) -> QTable:
        return self.dyna.q

    def choose(self, state: int) -> int:
        return self.dyna.choose(state)

    def learn(self, step: Transition) -> None:
        (direct, model, planning_steps), state = self.dyna, step.state
        direct.learn(step)
        for action in range(direct.q.shape[1]):
            if model.row_of[state, action] < 0 and direct.q[state, action] > -np.inf:
                record(model, Transition(state, action, 0.0, state, False, False, 0.0))
        if self.tried_at[state, step.action] == _NEVER:
            forget(model, model.row_of[state, step.action])
        record(model, step)
        self.steps[0] += 1
        self.tried_at[state, step.action] = self.steps[0]
        for _ in range(planning_steps):
            row = below(direct.dice, model.size[0])
            pair = model.pairs[row]
            tau = self.steps[0] - self.tried_at[pair["state"], pair["action"]]
            plan_with(self.dyna, row, self.kappa * math.sqrt(tau))
