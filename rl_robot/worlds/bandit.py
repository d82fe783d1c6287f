"""The k-armed bandit (Sutton and Barto, section 2.1), as a program of your own would use it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_robot.bandits.arms import REWARD
from rl_robot.bandits.config import Configs, bandit_part, read_bandit_configs
from rl_robot.bandits.settings import BanditSettings
from rl_robot.errors import UserError
from rl_robot.values import Number, parse
from rl_robot.worlds.bandit_arms import BERNOULLI, Arms, switch
from rl_robot.worlds.bandit_keeper import Keeper


def load_bandit(config: Configs = (), **settings: Any) -> "Bandit":
    """`config` names files or shipped bandits, and `settings` go on top."""
    return Bandit(bandit_part(read_bandit_configs(config, settings)))


class Bandit:
    def __init__(self, settings: BanditSettings) -> None:
        self.settings, self.names = settings, settings.arm_names
        self.arms = Arms.create(settings)
        self.rules: Arms | Keeper = self.arms  # What a compiled loop pulls.
        if settings.keeper:
            dives = np.zeros(len(self.names))
            self.rules = Keeper(self.arms, dives, settings.keeper, settings.keeper_saves)
        self.reset()

    def reset(self) -> None:
        """Begin a new run: random arms are drawn afresh, and every change is undone."""
        self.rules.reset()

    def pull_arm(self, arm: int | str) -> float:
        """The reward for an arm, given by its name or its number from 0."""
        return self.rules.pull_arm(self.number_of(arm))

    def number_of(self, arm: int | str) -> int:
        if isinstance(arm, str) and arm in self.names:
            arm = self.names.index(arm)
        if np.ndim(arm) or arm not in range(len(self.names)):
            raise UserError(
                f"the arm must be a number from 0 to {len(self.names) - 1} or one of "
                f"{', '.join(self.names):.200}, not {arm!r:.40}"
            )
        return int(arm)

    def change_bandit(self, means: Sequence[float] | None = None) -> None:
        """Give the arms new means. With none given, they trade payouts at random."""
        arms = self.arms
        if means is None:
            switch(arms)
            return
        if np.shape(means) != arms.means.shape:
            raise UserError(f"means must be {len(self.names)} numbers, one for each arm")
        arms.means[arms.machines] = [
            parse(f"the mean of {name}", mean, Number(0, 1) if kind == BERNOULLI else REWARD)
            for name, mean, kind in zip(self.names, means, arms.kinds[arms.machines], strict=True)
        ]
        arms.best[0] = arms.means.max()

    @property
    def means(self) -> list[float]:
        """What each arm would pay now, on average."""
        return [self.rules.mean_of(arm) for arm in range(len(self.names))]
