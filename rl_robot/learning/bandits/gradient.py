"""The gradient bandit (Sutton and Barto, section 2.8)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.bandits.memory import STATE, Memory, count
from rl_robot.learning.exploration import softmax_chances
from rl_robot.worlds.draws import weighted


class Gradient(NamedTuple):
    """H(a) <- H(a) + alpha (R - baseline) (1[a = A] - pi(a)), where pi is the softmax of H.

    The memory's q holds the preferences H. The baseline is the mean of the earlier rewards.
    """

    memory: Memory
    has_baseline: bool
    pi: NDArray[np.float64]  # As at the last choice.

    def choose(self) -> int:
        softmax_chances(self.memory.q, STATE, 1.0, self.pi)
        return weighted(self.pi, self.memory.dice)

    def learn(self, arm: int, reward: float) -> None:
        memory, baseline = self.memory, 0.0
        if self.has_baseline:
            pulls, earned = 0.0, 0.0
            for a in range(len(self.pi)):
                pulls, earned = pulls + memory.pulls[STATE, a], earned + memory.earned[STATE, a]
            baseline = earned / pulls if pulls else reward
        for a in range(len(self.pi)):
            memory.q[STATE, a] += memory.alpha * (reward - baseline) * ((a == arm) - self.pi[a])
        count(memory, arm, reward)
