import numpy as np
import pytest

from rl_robot.learning.exploration import softmax, softmax_chances, ucb
from rl_robot.worlds.dice import Stream, new_dice

ILLEGAL = -np.inf

pytestmark = pytest.mark.filterwarnings("error")


def shares(rule, values, *arguments, draws=4000):
    q, dice = np.array([np.zeros(len(values)), values]), new_dice(0, Stream.AGENT)
    picks = [rule(q, 1, *arguments, dice) for _ in range(draws)]
    return np.bincount(picks, minlength=len(values)) / draws


@pytest.mark.parametrize(
    ("values", "temperature", "expected"),
    [
        ([0, 2 * np.log(3), ILLEGAL, 2 * np.log(4)], 2.0, [1 / 8, 3 / 8, 0, 4 / 8]),
        ([1e6, 1e6 + np.log(3)], 1.0, [0.25, 0.75]),
        ([ILLEGAL, -1e15, 1e15, 1e15], 5e-324, [0, 0, 0.5, 0.5]),
        ([-50, ILLEGAL, 50], 1e300, [0.5, 0, 0.5]),
    ],
)
def test_softmax_at_any_temperature(values, temperature, expected):
    chances = np.empty(len(values))
    softmax_chances(np.array([values], float), 0, temperature, chances)
    drawn = shares(softmax, values, temperature)
    assert chances == pytest.approx(expected)
    assert drawn == pytest.approx(expected, abs=0.03)
    assert not drawn[chances == 0].any()


@pytest.mark.parametrize(
    ("values", "tries", "confidence", "expected"),
    [
        # At t = 10 the bonuses are 0.536 c and 1.517 c, so the second wins from c = 1.02 on.
        ([1, 0], [8, 1], 1.01, [1, 0]),
        ([1, 0], [8, 1], 1.03, [0, 1]),
        ([9, 0, ILLEGAL, -9], [1, 0, 0, 0], 0.0, [0, 0.5, 0, 0.5]),
        ([0, 1, 1], [2, 2, 2], 2.0, [0, 0.5, 0.5]),
    ],
)
def test_ucb(values, tries, confidence, expected):
    counts = np.array([np.ones(len(tries)), tries])
    assert shares(ucb, values, counts, confidence) == pytest.approx(expected, abs=0.03)
