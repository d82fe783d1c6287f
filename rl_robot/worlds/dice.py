"""Random numbers that are the same in compiled and in plain Python, and easy to save.

The generator is David Thomas's MWC64X, a multiply-with-carry. Its arithmetic never overflows
64 bits, so numpy does not warn when it runs uncompiled.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined

Dice = NDArray[np.uint64]

_MULTIPLIER = np.uint64(4294883355)
_LOW_HALF = np.uint64(2**32 - 1)
_HALF = np.uint64(32)


class Stream(IntEnum):
    """The agent and the world draw apart, so that they can live in different processes."""

    AGENT = 0
    WORLD = 1
    ARMS = 2  # How a bandit's arms begin and change, whichever are pulled.
    DRILL = 3


def new_dice(seed: int, stream: Stream, count: int = 1) -> Dice:
    """With a `count`, a starting state for each of that many runs."""
    bits = np.random.SeedSequence([seed, int(stream)]).generate_state(count, np.uint64)
    return (bits >> np.uint64(1)) | np.uint64(1)  # Clear of the generator's two fixed points.


@inlined
def _draw_32_bits(dice: Dice) -> np.uint64:
    low, carry = dice[0] & _LOW_HALF, dice[0] >> _HALF
    dice[0] = low * _MULTIPLIER + carry
    return low ^ carry


@inlined
def uniform(dice: Dice) -> float:
    """A number in [0, 1)."""
    return float(np.int64(_draw_32_bits(dice))) * 2.0**-32


@inlined
def below(dice: Dice, count: int) -> int:
    """One of 0, 1, ..., count - 1."""
    return int(np.int64((_draw_32_bits(dice) * np.uint64(count)) >> _HALF))
