"""Semi-gradient Q-learning (Sutton and Barto, section 11.1)."""

from typing import NamedTuple

from rl_robot.learning.exploration import best_value
from rl_robot.learning.explorers import Explorer, Falling, use
from rl_robot.learning.linear.function import Function, evaluate, take, td_error
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition


class LinearQ(NamedTuple):
    """w <- w + alpha [R + gamma max_a Q(S', a) - Q(S, A)] x(S, A)."""

    function: Function
    alpha: Falling
    gamma: float
    explorer: Explorer
    dice: Dice

    def choose(self, state: int) -> int:
        evaluate(self.function)
        return take(self.function, self.explorer.pick(self.function.values, 0, self.dice))

    def learn(self, step: Transition) -> None:
        function, x, future = self.function, self.function.taken, 0.0
        if not step.terminated:
            evaluate(function)
            future = best_value(function.values, 0)
        function.is_current[0] = not (step.terminated or step.truncated)
        change = use(self.alpha, 1) * td_error(function, step.reward, self.gamma, future)
        for entry in range(x.place.shape[1]):
            function.w[x.place[0, entry]] += change * x.value[0, entry]
