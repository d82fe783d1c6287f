"""Does the step before help to predict a step, once its state and action are known?

Steps are grouped by their state and action, and within that by those of the step before. If the
state is Markov, the inner groups differ only by chance, so shuffling the steps among them gives
the statistic's distribution: a stratified permutation test, which assumes no law for the noise.

A short run seldom repeats a group. So the reward is also grouped by just the two actions, over all
states, which shows a cause that is the same everywhere, such as a turn, far sooner.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]

SHUFFLES = 199
LEVEL = 1 / (1 + SHUFFLES)  # For each of the two tests, so 1% of Markov runs fail one.
_SUSPICIOUS = 0.05  # A p that is too low for a clean bill.
# A long run shows the smallest flaw, such as where in its cell the robot stopped.
LEAST_REWARD_GAIN, LEAST_STATE_GAIN = 0.05, 0.05
FEWEST_STEPS = 30
MOST_STEPS = 20_000  # The latest.
_ROUNDING = 1e-9


class Evidence(NamedTuple):
    gain: float  # From knowing the step before, beyond what chance gives.
    p: float
    matters: bool | None  # None if it would, but may yet be chance.


class Example(NamedTuple):
    """A state and action whose mean reward depends much on the step before."""

    state: int
    action: int
    before: list[tuple[int, int, float]]  # The worst and the best: state, action, mean reward.


class MarkovTest(NamedTuple):
    steps: int
    comparable: int  # Those whose state and action were also met after some other step.
    reward: Evidence | None = None  # The spread explained, as a share of the mean reward's size.
    next_state: Evidence | None = None  # The fall in the Brier score.
    example: Example | None = None

    @property
    def too_coarse(self) -> bool | None:
        """None if it takes more steps to tell."""
        if self.reward is None or self.next_state is None:
            return None
        verdicts = self.reward.matters, self.next_state.matters
        return True if any(verdicts) else None if None in verdicts else False


def markov_test(steps: NDArray[Any]) -> MarkovTest:
    """`steps` are STEP records, in their order."""
    at = 1 + np.flatnonzero(steps["follows"][1:])[-MOST_STEPS:]
    pair = _labels(steps["state"][at], steps["action"][at])
    group = _labels(pair, steps["state"][at - 1], steps["action"][at - 1])
    groups_of_pair = np.bincount(pair[np.unique(group, return_index=True)[1]])
    kept = np.flatnonzero(groups_of_pair[pair] > 1)
    if len(kept) < FEWEST_STEPS:
        return MarkovTest(len(at), len(kept))
    kept = kept[np.argsort(pair[kept], kind="stable")]
    now, before = steps[at[kept]], steps[at[kept] - 1]
    pair, group = _labels(pair[kept]), _labels(group[kept])
    sizes = np.bincount(group)
    surprise = now["reward"] - (np.bincount(pair, now["reward"]) / np.bincount(pair))[pair]
    outcome = _labels(now["next_state"])
    outcomes = outcome.max() + 1

    pooled = _labels(now["action"], before["action"], before["state"] == before["next_state"])
    pooled_sizes = np.bincount(pooled)

    def fits(order: Any) -> tuple[float, float, float]:
        """The squared error that the groups' means save: twice of the reward, then of the state."""
        found, counts = np.unique(group[order] * outcomes + outcome, return_counts=True)
        return (
            (np.bincount(group[order], surprise) ** 2 / sizes).sum(),
            (np.bincount(pooled[order], surprise) ** 2 / pooled_sizes).sum(),
            (counts**2 / sizes[found // outcomes]).sum(),
        )

    dice = np.random.default_rng(0)  # So that a run always gets the same verdict.
    shuffled = (np.argsort(pair + dice.random(len(pair))) for _ in range(SHUFFLES))
    saved = np.array([fits(slice(None)), *map(fits, shuffled)]) / len(pair)
    size = float(np.abs(now["reward"]).mean()) or 1.0
    reward = _evidence(saved[:, :2], lambda gain: gain**0.5 / size, LEAST_REWARD_GAIN)
    next_state = _evidence(saved[:, 2:], float, LEAST_STATE_GAIN)
    example = _example(now, before, pair, group, surprise) if reward.matters else None
    return MarkovTest(len(at), len(kept), reward, next_state, example)


def _labels(*columns: Labels) -> Labels:
    """From 0, one for each different row."""
    labels = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        labels = np.unique(labels * (column.max(initial=0) + 1) + column, return_inverse=True)[1]
    return labels


def _evidence(
    saved: NDArray[np.float64], scaled: Callable[[float], float], least: float
) -> Evidence:
    """`saved` has a column for each grouping, and the shuffles' rows after the run's own."""
    spread = saved.std(axis=0)
    varies = spread > _ROUNDING * (1 + saved.mean(axis=0))
    scores = ((saved - saved.mean(axis=0)) / np.where(varies, spread, np.inf)).max(axis=1)
    p = float((scores >= scores[0] - _ROUNDING).mean())
    gain = scaled(float(((saved[0] - saved[1:].mean(axis=0)) * varies).max(initial=0)))
    if gain < least or p > _SUSPICIOUS:
        return Evidence(gain, p, False)
    return Evidence(gain, p, True if p <= LEVEL else None)


def _example(
    now: NDArray[Any], before: NDArray[Any], pair: Labels, group: Labels, surprise: Any
) -> Example:
    sizes = np.bincount(group)
    explained = np.bincount(pair, (np.bincount(group, surprise) / sizes)[group] ** 2)
    among = np.flatnonzero(pair == explained.argmax())
    means = (np.bincount(group, now["reward"]) / sizes)[group]
    ends = among[means[among].argmin()], among[means[among].argmax()]
    cases = [(int(before["state"][i]), int(before["action"][i]), float(means[i])) for i in ends]
    return Example(int(now["state"][ends[0]]), int(now["action"][ends[0]]), cases)
