"""Double Q-learning (Sutton and Barto, section 6.7)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.exploration import QTable, greedy
from rl_robot.learning.explorers import Explorer
from rl_robot.learning.step_size import StepSize, back_up, next_alpha
from rl_robot.worlds.dice import Dice, below
from rl_robot.worlds.simulator import Transition


class DoubleQ(NamedTuple):
    """Q1(S, A) <- Q1(S, A) + alpha [R + gamma Q2(S', argmax_a Q1(S', a)) - Q1(S, A)].

    A coin says which table is Q1. One picks the action and the other values it, so a lucky
    estimate is not taken for the maximum.
    """

    q: QTable  # The mean of the two, on which it acts.
    step_size: StepSize
    gamma: float
    explorer: Explorer
    dice: Dice
    tables: NDArray[np.float64]  # 2 x states x actions

    def choose(self, state: int) -> int:
        return self.explorer.pick(self.q, state, self.dice)

    def learn(self, step: Transition) -> None:
        coin, state, action = below(self.dice, 2), step.state, step.action
        q1, q2, future = self.tables[coin], self.tables[1 - coin], 0.0
        if not step.terminated:
            future = q2[step.next_state, greedy(q1, step.next_state, self.dice)]
        alpha = next_alpha(self.step_size, state, action)
        back_up(q1, state, action, step.reward, self.gamma, future, alpha)
        self.q[state, action] = (q1[state, action] + q2[state, action]) / 2
