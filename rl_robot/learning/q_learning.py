"""Q-learning (Sutton and Barto, section 6.5)."""

from typing import NamedTuple

from rl_robot.learning.exploration import QTable, best_value
from rl_robot.learning.explorers import Explorer
from rl_robot.learning.step_size import StepSize, back_up, next_alpha
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition


class QLearning(NamedTuple):
    """Q(S, A) <- Q(S, A) + alpha [R + gamma max_a Q(S', a) - Q(S, A)]."""

    q: QTable
    step_size: StepSize
    gamma: float
    explorer: Explorer
    dice: Dice

    def choose(self, state: int) -> int:
        return self.explorer.pick(self.q, state, self.dice)

    def learn(self, step: Transition) -> None:
        future = 0.0 if step.terminated else best_value(self.q, step.next_state)
        alpha = next_alpha(self.step_size, step.state, step.action)
        back_up(self.q, step.state, step.action, step.reward, self.gamma, future, alpha)
