"""The bandit loop. The same code runs compiled, and uncompiled for a user's agent."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, compiled_method, inlined, method_call
from rl_robot.learning.bandits.memory import forget
from rl_robot.worlds.bandit_arms import Arms, Floats


class Agent(Protocol):
    def choose(self) -> int: ...

    def learn(self, arm: int, reward: float) -> None: ...


@method_call
def choose(self: Agent) -> int:
    return self.choose()


@method_call
def learn(self: Agent, arm: int, reward: float) -> None:
    self.learn(arm, reward)


class Rules(Protocol):
    @compiled_method
    def reset(self) -> None: ...

    @compiled_method
    def pull_arm(self, arm: int) -> float: ...

    @compiled_method
    def mean_of(self, arm: int) -> float: ...

    @compiled_method
    def best_mean(self) -> float: ...


class Sums(NamedTuple):
    """For each step, over the runs so far."""

    reward: Floats
    best_picks: Floats
    regret: Floats  # By how much the arm's mean fell short of the best.


@inlined
def play(agent: Agent, bandit: Rules, sums: Sums) -> float:
    """One run. Returns its mean reward."""
    bandit.reset()
    total = 0.0
    for step in range(len(sums.reward)):
        arm = max(choose(agent), 0)  # Spares every index its check for a negative number.
        regret = bandit.best_mean() - bandit.mean_of(arm)
        reward = bandit.pull_arm(arm)
        learn(agent, arm, reward)
        total += reward
        sums.reward[step] += reward
        sums.best_picks[step] += regret == 0
        sums.regret[step] += regret
    return total / len(sums.reward)


@compiled
def play_runs(
    agent: Any, bandit: Rules, arms: Arms, dice: NDArray[np.uint64], sums: Sums, means: Floats
) -> None:
    """A run for each row of `dice`: the starting states of the agent's, the rewards' and arms'."""
    for run in range(len(dice)):
        agent.memory.dice[0], arms.dice[0], arms.arm_dice[0] = (
            dice[run, 0],
            dice[run, 1],
            dice[run, 2],
        )
        forget(agent.memory)
        means[run] = play(agent, bandit, sums)
