"""Following a Q-table without changing it."""

from typing import NamedTuple

from rl_robot.learning.exploration import QTable, greedy
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition


class FixedPolicy(NamedTuple):
    q: QTable
    dice: Dice

    def choose(self, state: int) -> int:
        return greedy(self.q, state, self.dice)

    def learn(self, step: Transition) -> None:
        """Learns nothing, by design."""
