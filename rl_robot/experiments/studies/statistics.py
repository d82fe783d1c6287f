"""Means over seeds, with their uncertainty."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit  # scipy.stats takes several times as long to import.


class Interval(NamedTuple):
    mean: Any  # Each is a number, or an array if the samples are curves.
    low: Any
    high: Any

    def columns(self, name: str) -> dict[str, float | None]:
        """For a row of a table. JSON has no NaN."""
        names = name, f"{name}_low", f"{name}_high"
        return {k: float(v) if np.isfinite(v) else None for k, v in zip(names, self, strict=True)}


def mean_interval(samples: ArrayLike) -> Interval:
    """The mean along axis 0, and Student's 95% interval for it.

    One sample gives NaN for the ends. A NaN or None among the samples makes all three NaN.
    """
    values = np.asarray(samples, float)
    count, unknown = len(values), np.full(values.shape[1:], np.nan)[()]
    mean = values.mean(axis=0) if count else unknown
    half = unknown
    if count > 1:
        half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return Interval(mean, mean - half, mean + half)


def ratio_interval(upper: ArrayLike, lower: ArrayLike) -> Interval:
    """The ratio of two means over the same seeds, with a 95% bootstrap interval."""
    samples = np.array([upper, lower], float)
    picks = np.random.default_rng(0).integers(samples.shape[1], size=(2000, samples.shape[1]))
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.percentile(np.divide(*samples[:, picks].mean(axis=2)), [2.5, 97.5])
        return Interval(np.divide(*samples.mean(axis=1)), *ends)
