"""Thompson sampling: draw each arm's mean from what is believed of it, and take the highest."""

import math
from typing import NamedTuple

from rl_robot.learning.bandits.memory import STATE, Memory, estimate, evidence
from rl_robot.learning.exploration import QTable, greedy
from rl_robot.worlds.draws import beta, normal


class Thompson(NamedTuple):
    """Draws from Normal(Q(a), sd^2 / N(a)). The prior is flat, so untried arms come first."""

    memory: Memory
    sd: float
    draws: QTable

    def choose(self) -> int:
        memory = self.memory
        for arm in range(self.draws.shape[1]):
            n = evidence(memory, arm)
            doubt = self.sd / math.sqrt(n) * normal(memory.dice) if n else math.inf
            self.draws[STATE, arm] = memory.q[STATE, arm] + doubt
        return greedy(self.draws, STATE, memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        estimate(self.memory, arm, reward)


class ThompsonBeta(NamedTuple):
    """Draws from Beta(1 + wins, 1 + losses), for rewards from 0 to 1."""

    memory: Memory
    draws: QTable

    def choose(self) -> int:
        memory = self.memory
        for arm in range(self.draws.shape[1]):
            n = evidence(memory, arm)
            wins = n * min(max(memory.q[STATE, arm], 0.0), 1.0)  # A first estimate may lie outside.
            self.draws[STATE, arm] = beta(1 + wins, 1 + (n - wins), memory.dice)
        return greedy(self.draws, STATE, memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        estimate(self.memory, arm, reward)
