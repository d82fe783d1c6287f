"""All that a bandit agent keeps from one pull to the next."""

from typing import NamedTuple

from rl_robot.compiling import called, inlined
from rl_robot.learning.exploration import QTable
from rl_robot.learning.step_size import move_towards
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.draws import normal

STATE = 0  # A bandit has one state, so each table has one row.
SAMPLE_AVERAGE = 0.0


class Memory(NamedTuple):
    q: QTable
    pulls: QTable  # N(a): the rewards that have come in.
    earned: QTable  # Their sum.
    alpha: float
    initial: float
    starts_random: bool
    dice: Dice


@called
def forget(memory: Memory) -> None:
    for arm in range(memory.q.shape[1]):
        memory.q[STATE, arm] = normal(memory.dice) if memory.starts_random else memory.initial
        memory.pulls[STATE, arm] = memory.earned[STATE, arm] = 0.0


@inlined
def count(memory: Memory, arm: int, reward: float) -> None:
    memory.pulls[STATE, arm] += 1
    memory.earned[STATE, arm] += reward


@inlined
def estimate(memory: Memory, arm: int, reward: float) -> None:
    """Q(A) <- Q(A) + StepSize [R - Q(A)], where the step size is alpha or 1 / N(A)."""
    count(memory, arm, reward)
    alpha = 1 / memory.pulls[STATE, arm] if memory.alpha == SAMPLE_AVERAGE else memory.alpha
    move_towards(memory.q, STATE, arm, reward, alpha)


@inlined
def evidence(memory: Memory, arm: int) -> float:
    """How many rewards an estimate is worth. A constant step averages (2 - alpha) / alpha."""
    pulls, alpha = float(memory.pulls[STATE, arm]), memory.alpha
    return pulls if alpha == SAMPLE_AVERAGE else min(pulls, (2 - alpha) / alpha)
