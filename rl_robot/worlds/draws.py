"""Draws from distributions, on the same dice in compiled and in plain Python."""

import math

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, inlined
from rl_robot.worlds.dice import Dice, below, uniform

# Marsaglia and Tsang's ziggurat covers the bell curve with layers of equal area.
_LAYERS, _TAIL_BEGINS, _LAYER_AREA = 256, 3.6541528853610088, 0.00492867323399


@inlined
def _bell(x: float) -> float:
    return math.exp(-x * x / 2)


def _layer_widths() -> NDArray[np.float64]:
    widths = [_LAYER_AREA / _bell(_TAIL_BEGINS), _TAIL_BEGINS]
    while len(widths) < _LAYERS:
        widths.append(math.sqrt(-2 * math.log(_LAYER_AREA / widths[-1] + _bell(widths[-1]))))
    return np.array([*widths, 0.0])


_WIDTHS = _layer_widths()


@inlined
def normal(dice: Dice) -> float:
    """A standard normal number. All but one draw in 70 take the first return."""
    while True:
        bits = below(dice, 2**31)
        layer = bits & (_LAYERS - 1)
        x = ((bits >> 8) - (2**22 - 0.5)) * 2.0**-22 * _WIDTHS[layer]
        if abs(x) < _WIDTHS[layer + 1]:
            return float(x)
        x = _on_the_edge(x, layer, dice)
        if not math.isnan(x):
            return float(x)


@called
def _on_the_edge(x: float, layer: int, dice: Dice) -> float:
    """The draw for a point that may lie outside the curve, or NaN if it does."""
    if layer > 0:
        low, high = _bell(_WIDTHS[layer]), _bell(_WIDTHS[layer + 1])
        return x if low + uniform(dice) * (high - low) < _bell(x) else math.nan
    while True:
        beyond = -math.log(1 - uniform(dice)) / _TAIL_BEGINS
        if -2 * math.log(1 - uniform(dice)) > beyond * beyond:
            return math.copysign(_TAIL_BEGINS + beyond, x)


@called
def _gamma(shape: float, dice: Dice) -> float:
    """Marsaglia and Tsang's method, for a shape of 1 or more."""
    d = shape - 1 / 3
    while True:
        x = normal(dice)
        root = 1 + x / math.sqrt(9 * d)
        v = root * root * root
        if v > 0 and math.log(1 - uniform(dice)) < x * x / 2 + d * (1 - v + math.log(v)):
            return d * v


@inlined
def beta(a: float, b: float, dice: Dice) -> float:
    """From Beta(a, b), where both are 1 or more."""
    x = _gamma(a, dice)
    return x / (x + _gamma(b, dice))


@inlined
def weighted(chances: NDArray[np.float64], dice: Dice) -> int:
    """An index, by chances that sum to 1. One whose chance is 0 is never drawn."""
    left, chosen = uniform(dice), 0
    for index in range(len(chances)):
        if chances[index] > 0 and left >= 0:
            chosen = index
        left -= chances[index]
    return chosen
