"""SARSA (Sutton and Barto, section 6.4)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.exploration import QTable
from rl_robot.learning.explorers import Explorer
from rl_robot.learning.step_size import StepSize, back_up, next_alpha
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition

NO_STATE = -1


class Sarsa(NamedTuple):
    """Q(S, A) <- Q(S, A) + alpha [R + gamma Q(S', A') - Q(S, A)].

    The update needs A', so `learn` draws it, and the next `choose` keeps that promise.
    """

    q: QTable
    step_size: StepSize
    gamma: float
    explorer: Explorer
    dice: Dice
    promised: NDArray[np.int64]  # S' and A'

    def choose(self, state: int) -> int:
        promised_state, promised_action = self.promised[0], self.promised[1]
        self.promised[0] = NO_STATE
        if state == promised_state:
            return promised_action
        return self.explorer.pick(self.q, state, self.dice)

    def learn(self, step: Transition) -> None:
        future = value_of_next_action(self, step)
        alpha = next_alpha(self.step_size, step.state, step.action)
        back_up(self.q, step.state, step.action, step.reward, self.gamma, future, alpha)


@inlined
def value_of_next_action(agent: Sarsa, step: Transition) -> float:
    """Draws and promises A', and returns Q(S', A')."""
    if step.terminated:
        return 0.0
    next_action = agent.explorer.pick(agent.q, step.next_state, agent.dice)
    if not step.truncated:
        agent.promised[0], agent.promised[1] = step.next_state, next_action
    return agent.q[step.next_state, next_action]
