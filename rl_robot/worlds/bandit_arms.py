"""Simulated arms: Gaussian, Bernoulli or a table of payouts; fixed, drifting or switching."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.bandits.settings import BanditSettings
from rl_robot.compiling import called, inlined
from rl_robot.errors import UserError
from rl_robot.worlds.dice import Dice, Stream, below, new_dice, uniform
from rl_robot.worlds.draws import normal, weighted

Floats = NDArray[np.float64]

GAUSSIAN, BERNOULLI, TABLE = range(3)
_KINDS = {"gaussian": GAUSSIAN, "bernoulli": BERNOULLI, "pays": TABLE}


class Arms(NamedTuple):
    """The arrays have a row for each machine. A switch hands the machines to other arms."""

    kinds: NDArray[np.int64]
    stated_means: Floats
    noise: Floats
    payouts: Floats  # machines x outcomes
    chances: Floats
    is_random: bool  # Each reset draws new means.
    spread: float
    drift: float
    switch_every: int
    machines: NDArray[np.uint64]  # Each arm's.
    means: Floats
    best: Floats  # One number: the highest mean.
    until_switch: NDArray[np.int64]  # One number: pulls.
    dice: Dice
    arm_dice: Dice  # Apart, so that every agent meets the same arms and the same changes.

    @staticmethod
    def create(settings: BanditSettings) -> "Arms":
        """They must be reset before the first pull."""
        arms = settings.arm_list
        if unpaid := next((arm for arm in arms if arm.kind not in _KINDS), None):
            raise UserError(
                f"the arm '{unpaid.name}' cannot be simulated; give it a payout, "
                f"as in '{unpaid.name} bernoulli 0.5'"
            )
        tables = np.zeros((2, len(arms), max(len(arm.pairs) for arm in arms)))
        for number, arm in enumerate(arms):
            tables[:, number, : len(arm.pairs)] = np.transpose(arm.pairs)
        return Arms(
            kinds=np.array([_KINDS[arm.kind] for arm in arms], np.int64),
            stated_means=np.array([arm.mean for arm in arms]),
            noise=np.array([settings.noise if arm.sd is None else arm.sd for arm in arms]),
            payouts=tables[0],
            chances=tables[1],
            is_random=isinstance(settings.arms, int),
            spread=settings.spread,
            drift=settings.drift,
            switch_every=settings.switch_every,
            machines=np.zeros(len(arms), np.uint64),
            means=np.zeros(len(arms)),
            best=np.zeros(1),
            until_switch=np.zeros(1, np.int64),
            dice=new_dice(settings.seed, Stream.WORLD),
            arm_dice=new_dice(settings.seed, Stream.ARMS),
        )

    def reset(self) -> None:
        _begin(self)

    def pull_arm(self, arm: int) -> float:
        machine = self.machines[arm]
        kind, mean = self.kinds[machine], self.means[machine]
        if kind == GAUSSIAN:
            reward = mean + self.noise[machine] * normal(self.dice)
        elif kind == BERNOULLI:
            reward = 1.0 if uniform(self.dice) < mean else 0.0
        else:  # Drift moves all of a table's payouts alike.
            payout = self.payouts[machine, weighted(self.chances[machine], self.dice)]
            reward = payout + (mean - self.stated_means[machine])
        if self.drift > 0:
            _wander(self)
        self.until_switch[0] -= 1
        if self.until_switch[0] == 0:
            self.until_switch[0] = self.switch_every
            switch(self)
        return float(reward)

    def mean_of(self, arm: int) -> float:
        return float(self.means[self.machines[arm]])

    def best_mean(self) -> float:
        return float(self.best[0])


@called
def _begin(arms: Arms) -> None:
    best = -np.inf
    for machine in range(len(arms.means)):
        mean = arms.stated_means[machine]
        if arms.is_random and arms.kinds[machine] == BERNOULLI:
            mean = uniform(arms.arm_dice)
        elif arms.is_random:
            mean += arms.spread * normal(arms.arm_dice)
        arms.machines[machine], arms.means[machine], best = machine, mean, max(best, mean)
    arms.best[0], arms.until_switch[0] = best, arms.switch_every


@inlined
def _wander(arms: Arms) -> None:
    best = -np.inf
    for machine in range(len(arms.means)):
        mean = arms.means[machine] + arms.drift * normal(arms.arm_dice)
        if arms.kinds[machine] == BERNOULLI:
            mean = min(max(mean, 0.0), 1.0)
        arms.means[machine], best = mean, max(best, mean)
    arms.best[0] = best


@inlined
def switch(arms: Arms) -> None:
    """Sattolo's shuffle, which leaves no arm with the machine that it had."""
    machines = arms.machines
    for arm in range(1, len(machines)):
        other = below(arms.arm_dice, arm)
        machines[arm], machines[other] = machines[other], machines[arm]
