"""The rules of `exploration`, each with the numbers that it keeps as an agent goes on."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled_method, inlined
from rl_robot.learning.exploration import (
    QTable,
    best_value,
    epsilon_greedy,
    softmax,
    softmax_chances,
    ucb,
)
from rl_robot.learning.schedule import Schedule, rate_after
from rl_robot.worlds.dice import Dice


class Explorer(Protocol):
    @compiled_method
    def pick(self, q: QTable, state: int, dice: Dice) -> int: ...

    @compiled_method
    def mean_value(self, q: QTable, state: int, dice: Dice) -> float:
        """The sum over a of pi(a | state) Q(state, a), where pi is how `pick` would choose."""


class Falling(NamedTuple):
    """A rate that falls with each choice."""

    schedule: Schedule
    choices: NDArray[np.float64]  # One number; empty for a constant rate.

    @staticmethod
    def create(schedule: Schedule) -> "Falling":
        return Falling(schedule, np.zeros(1 if schedule.half_life else 0))


@inlined
def use(rate: Falling, choices: int) -> float:
    if rate.schedule.half_life == 0:
        return rate.schedule.first
    earlier = rate.choices[0]
    rate.choices[0] += choices
    return rate_after(rate.schedule, earlier)


class EpsilonGreedy(NamedTuple):
    epsilon: Falling

    def pick(self, q: QTable, state: int, dice: Dice) -> int:
        return epsilon_greedy(q, state, use(self.epsilon, 1), dice)

    def mean_value(self, q: QTable, state: int, dice: Dice) -> float:
        epsilon, total, legal = use(self.epsilon, 0), 0.0, 0
        for value in q[state]:
            if value > -np.inf:
                total, legal = total + value, legal + 1
        return (1 - epsilon) * best_value(q, state) + epsilon * total / legal


class Softmax(NamedTuple):
    temperature: Falling
    chances: NDArray[np.float64]  # By action; `mean_value` works in it.

    def pick(self, q: QTable, state: int, dice: Dice) -> int:
        return softmax(q, state, use(self.temperature, 1), dice)

    def mean_value(self, q: QTable, state: int, dice: Dice) -> float:
        softmax_chances(q, state, use(self.temperature, 0), self.chances)
        total = 0.0
        for action in range(len(self.chances)):
            if self.chances[action] > 0:
                total += self.chances[action] * q[state, action]
        return total


class Ucb(NamedTuple):
    confidence: float
    tries: QTable

    def pick(self, q: QTable, state: int, dice: Dice) -> int:
        action = ucb(q, state, self.tries, self.confidence, dice)
        self.tries[state, action] += 1
        return action

    def mean_value(self, q: QTable, state: int, dice: Dice) -> float:
        return q[state, ucb(q, state, self.tries, self.confidence, dice)]
