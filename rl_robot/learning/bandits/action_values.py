"""Agents that estimate each arm's mean, and differ in how they explore."""

from typing import NamedTuple

from rl_robot.learning.bandits.memory import STATE, Memory, estimate
from rl_robot.learning.exploration import epsilon_greedy, softmax, ucb


class EpsilonGreedy(NamedTuple):
    """Section 2.2. With an epsilon of 0 it is greedy."""

    memory: Memory
    epsilon: float

    def choose(self) -> int:
        return epsilon_greedy(self.memory.q, STATE, self.epsilon, self.memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        estimate(self.memory, arm, reward)


class Softmax(NamedTuple):
    """Each arm in proportion to exp(Q(a) / temperature)."""

    memory: Memory
    temperature: float

    def choose(self) -> int:
        return softmax(self.memory.q, STATE, self.temperature, self.memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        estimate(self.memory, arm, reward)


class Ucb(NamedTuple):
    """Section 2.7: the highest Q(a) + c sqrt(ln t / N(a))."""

    memory: Memory
    confidence: float

    def choose(self) -> int:
        return ucb(self.memory.q, STATE, self.memory.pulls, self.confidence, self.memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        estimate(self.memory, arm, reward)
