"""How far an estimate moves towards its target."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.blackboard import announce
from rl_robot.learning.exploration import QTable
from rl_robot.learning.schedule import Schedule, rate_after


class StepSize(NamedTuple):
    """It falls with each pair's own real updates, so rare states learn fast, and busy ones
    average their noise away.
    """

    alpha: Schedule
    updates: NDArray[np.float64]  # states x actions; empty for a constant step size


@inlined
def next_alpha(step_size: StepSize, state: int, action: int) -> float:
    alpha, updates = step_size
    if alpha.half_life == 0:
        return alpha.first
    earlier = updates[state, action]
    updates[state, action] += 1
    return rate_after(alpha, earlier)


@inlined
def move_towards(q: QTable, state: int, action: int, target: float, alpha: float) -> None:
    """NewEstimate <- OldEstimate + StepSize [Target - OldEstimate]."""
    q[state, action] += alpha * (target - q[state, action])


@inlined
def back_up(
    q: QTable, state: int, action: int, reward: float, gamma: float, future: float, alpha: float
) -> None:
    """Q(S, A) <- Q(S, A) + alpha [R + gamma future - Q(S, A)]. Rules differ in the future."""
    before = q[state, action]
    move_towards(q, state, action, reward + gamma * future, alpha)
    announce(state, action, before, alpha, reward, gamma, future, q[state, action])
