"""Learning curves with a bounded number of points, however long the run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_POINTS = 100
MEASURES = ("reward", "steps")  # Columns of an episode's record.


def learning_curve(history: NDArray[Any], steps: int | None = None) -> dict[str, Any] | None:
    """Points at `x`, along the episodes or else along a run of `steps`. None if no episode ended.

    A point is the mean of the episodes that ended since the last point. Where none did, it is
    the episode under way, or the last one if that never ended.
    """
    if not len(history):
        return None
    ends = history["total_steps"] if steps else np.arange(1, len(history) + 1)
    length = steps or len(history)
    points = MOST_POINTS if steps else min(MOST_POINTS, length)
    x = -(-np.arange(1, points + 1) * length // points)
    stop = np.searchsorted(ends, x, side="right")
    start = np.minimum(np.r_[0, stop[:-1]], len(history) - 1)
    stop = np.maximum(stop, start + 1)
    totals = {name: np.r_[0, np.cumsum(history[name])] for name in MEASURES}
    return {"x": x, **{name: (t[stop] - t[start]) / (stop - start) for name, t in totals.items()}}
