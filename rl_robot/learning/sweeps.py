"""Sweeping over states, outward from the goal, until their values settle."""

import math
from collections.abc import Callable

from rl_robot.worlds.reachability import States

TOLERANCE = 1e-10  # Sweeps end when no value changes by more than this share of its size.

# Updates the states in place. Returns the largest relative change, and how many of the first
# states changed by less than a tenth of the tolerance.
Sweep = Callable[[States], tuple[float, int]]


def settle(
    sweep: Sweep, order: States, most: int, on_sweep: Callable[[int, float], None] | None = None
) -> bool:
    """Returns whether the values settled within `most` full sweeps."""
    for number in range(1, most + 1):
        change, _ = sweep(order)
        if on_sweep:
            on_sweep(number, change)
        if change <= TOLERANCE:
            return True
        if number == 2:  # With no chance in the world, that one would have changed nothing.
            _roll_outward(sweep, order, most)
    return False


def _roll_outward(sweep: Sweep, order: States, most: int) -> None:
    """Sweep only a band of states, which moves outward as its inner edge settles.

    Far values cannot settle before near ones have, so this spares most of the full sweeps.
    No state gets more than `most` sweeps.
    """
    # On a square floor, a stride is about one more step from the goal.
    stride, inner = math.isqrt(len(order)) // 2 + 1, 0
    for outer in range(stride, len(order) + most * stride, stride):
        _, settled = sweep(order[inner:outer])
        if inner + settled >= len(order):
            break
        inner = max(inner + settled - 4 * stride, outer - most * stride, 0)
