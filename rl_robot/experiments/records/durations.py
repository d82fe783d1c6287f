"""The time that episodes took, apart from their penalties."""

import numpy as np
from numpy.typing import NDArray

from rl_robot.experiments.records.record import Record

_ROUNDING = 1e-3  # A logged reward and duration are rounded separately.


def has_logged_penalty(record: Record) -> bool:
    """Whether any logged step cost more than its duration."""
    if record.log is None:
        return False
    steps = record.log.learned
    return bool((-steps["reward"] - steps["duration"] > _ROUNDING).any())


def compute_episode_seconds(record: Record) -> NDArray[np.float64]:
    """By point: the mean duration of its episodes. NaN where the log lacks their steps."""
    points = record.points
    episode_counts = points["episode"] - points["first"] + 1
    if record.log is None:
        return np.asarray(np.diff(points["robot_seconds"], prepend=0) / episode_counts)
    # On the nodes, robot_seconds also counts homing and aborted moves.
    elapsed = np.append(0, record.log.learned["duration"].cumsum())
    end = points["total_steps"]
    bounds = np.stack([np.maximum(end - points["steps"] * episode_counts, 0), end])
    before, after = np.interp(bounds, np.arange(len(elapsed)), elapsed, right=np.nan)
    return np.asarray((after - before) / episode_counts)
