"""Penalty kicks: each arm is a place to aim, and a goalkeeper learns the kicker's habits."""

from typing import NamedTuple

import numpy as np

from rl_robot.worlds.bandit_arms import Arms, Floats
from rl_robot.worlds.dice import uniform


class Keeper(NamedTuple):
    """Dives to each place as often as it has lately been aimed at. A saved kick pays 0."""

    arms: Arms  # What each kick pays into an empty goal.
    dives: Floats  # The chance of each.
    step_size: float
    saves: float  # The share of kicks that a dive the right way stops.

    def reset(self) -> None:
        self.arms.reset()
        for arm in range(len(self.dives)):
            self.dives[arm] = 1 / len(self.dives)

    def pull_arm(self, arm: int) -> float:
        reward = self.arms.pull_arm(arm)
        is_saved = uniform(self.arms.dice) < self.dives[arm] * self.saves
        for other in range(len(self.dives)):
            self.dives[other] += self.step_size * ((other == arm) - self.dives[other])
        return 0.0 if is_saved else reward

    def mean_of(self, arm: int) -> float:
        return float(self.arms.mean_of(arm) * (1 - self.dives[arm] * self.saves))

    def best_mean(self) -> float:
        best = -np.inf
        for arm in range(len(self.dives)):
            best = max(best, self.mean_of(arm))
        return best
