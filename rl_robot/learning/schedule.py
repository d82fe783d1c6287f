"""Rates that fall as learning goes on."""

from typing import NamedTuple

from rl_robot.compiling import inlined
from rl_robot.settings import DECAYS

_LINEAR, _EXPONENTIAL = DECAYS.index("linear"), DECAYS.index("exponential")


class Schedule(NamedTuple):
    """Every shape halves `first` in `half_life` uses. Only the harmonic one meets the conditions
    for convergence (Sutton and Barto, equation 2.7).
    """

    first: float
    half_life: float = 0.0  # 0 keeps the rate constant.
    shape: int = 0  # A place in DECAYS.
    least: float = 0.0


@inlined
def rate_after(schedule: Schedule, uses: float) -> float:
    first, half_life, shape, least = schedule
    if half_life == 0:
        return first
    if shape == _LINEAR:
        return max(first * (1 - uses / (2 * half_life)), least)
    if shape == _EXPONENTIAL:
        return max(first * 0.5 ** (uses / half_life), least)
    return max(first * half_life / (half_life + uses), least)
