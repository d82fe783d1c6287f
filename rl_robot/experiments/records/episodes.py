"""episodes.csv: its rows, or a few hundred points in a time that does not grow with the run."""

import io
import warnings
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.experiments.records.columns import read_columns
from rl_robot.learning.loop import EPISODE

COLUMNS = EPISODE.names or ()
HEADER = ",".join(COLUMNS).encode() + b"\n"
# `steps`, `reward` and `terminated` are means over the episodes from `first` to `episode`.
POINT = np.dtype([(name, "f8") for name in ("first", *COLUMNS)])

_NUMBERS = np.dtype([(name, "f8") for name in COLUMNS])  # A count may be saved as 12.0.
_LARGEST = 2**53
_POINTS = 400
_SHORT = 8_192  # Bytes, or some 300 rows. Such a file gets a point for each row.
_MOST_READ = 32_768  # Bytes for one point, or some thousand rows.


def as_rows(episodes: NDArray[Any]) -> bytes:
    numbers = tuple(chain.from_iterable(episodes.tolist()))
    return b"%d,%d,%.12g,%d,%d,%.12g\n" * len(episodes) % numbers


def read_episodes(path: Path) -> NDArray[Any]:
    """Every row, by rising episode. An interrupted attempt precedes the episode's next one."""
    rows = read_columns(path, _NUMBERS)
    rows = rows[np.lexsort((rows["total_steps"], rows["episode"]))]
    if fault := _fault_in(rows.view("f8").reshape(-1, len(COLUMNS))):
        raise UserError(f"{path} is damaged: {fault}")
    return rows


def _fault_in(table: NDArray[np.float64]) -> str | None:
    for name, column in zip(COLUMNS, table.T, strict=True):
        is_sound = (column >= (name == "episode")) & (column <= _LARGEST)
        if EPISODE[name].kind == "i":
            is_sound &= column == column.round()
        if name != "reward" and not is_sound.all():  # A user's own task may pay anything.
            return f"its column {name} cannot hold {column[~is_sound][0]:g}"
    episode, steps, _, terminated, total_steps, _ = table.T
    # A number is used again only after an interrupted attempt, and for later steps.
    is_retry = (
        (np.diff(episode) == 0) & (terminated[:-1] == 0) & (np.diff(total_steps) >= steps[1:])
    )
    repeats = episode[1:][(np.diff(episode) <= 0) & ~is_retry]
    return f"it has episode {repeats[0]:.0f} twice" if len(repeats) else None


def read_points(path: Path, episode_count: int = 0, step_count: int = 0) -> NDArray[Any]:
    """Later points stand for more episodes, since most is learned in the first few.

    The run is known to have completed `episode_count` episodes in its first `step_count` steps.
    A later episode's rows within those steps are incomplete, and get no point.
    """
    if not path.is_file() or not path.stat().st_size:
        return np.empty(0, POINT)
    with path.open("rb") as file, suppress(ValueError):
        if file.read(len(HEADER)) == HEADER:
            return _points(file, path.stat().st_size, episode_count, step_count)
    # It is not as the run wrote it, so samples of it would mislead.
    rows = as_rows(read_episodes(path))
    return _points(io.BytesIO(rows), len(rows), episode_count, step_count)


def _points(file: IO[bytes], size: int, episode_count: int, step_count: int) -> NDArray[Any]:
    tables = [_rows(file, *span) for span in pairwise(_edges(file, size))]
    if not any(map(len, tables)):
        return np.empty(0, POINT)
    rows, span_ends = np.vstack(tables), np.cumsum([len(table) for table in tables])[:-1]
    if fault := _fault_in(rows):
        raise ValueError(fault)
    episode, _, _, terminated, total_steps, _ = rows.T
    is_complete = np.append(np.diff(episode) > 0, True)
    is_complete &= (episode <= episode_count) | (total_steps > step_count) | (terminated > 0)
    _add_interrupted_costs(rows)
    spans = zip(np.split(rows, span_ends), np.split(is_complete, span_ends), strict=True)
    tables = [table[mask] for table, mask in spans]
    points = [(t[0, 0], t[-1, 0], *t[:, 1:4].mean(axis=0), *t[-1, 4:]) for t in tables if len(t)]
    return np.array(points, POINT)


def _add_interrupted_costs(rows: NDArray[np.float64]) -> None:
    """Add the steps and the reward of each interrupted attempt to the episode's last row.

    That row profits from what the attempt taught, so alone it would understate the cost of
    learning. An attempt with no cost is not added, since it would overstate the episode's reward.
    """
    episode, steps, reward = rows.T[:3]
    for index in np.flatnonzero((np.diff(episode) == 0) & (reward[:-1] < 0)):
        last_index = np.searchsorted(episode, episode[index], side="right") - 1
        steps[last_index] += steps[index]
        reward[last_index] += reward[index]


def _edges(file: IO[bytes], size: int) -> list[int]:
    """Offsets at which a row begins."""
    first = file.tell()
    if size - first <= _SHORT:
        return [first, *(file.tell() for line in file if line.endswith(b"\n"))]
    file.seek(size - _SHORT)
    end = size - _SHORT + file.read(_SHORT).rfind(b"\n") + 1  # A row may be half written.
    edges = {first, end}
    for offset in np.geomspace(1, end - first, _POINTS).astype(np.int64).tolist():
        file.seek(first + offset - 1)
        edges.add(min(end, first + offset - 1 + len(file.readline())))
    return sorted(edges)


def _rows(file: IO[bytes], begin: int, end: int) -> NDArray[np.float64]:
    """Of a long span, only the last rows."""
    file.seek(max(begin, end - _MOST_READ))
    lines = file.read(end - file.tell()).splitlines()[end - begin > _MOST_READ :]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Of a blank line.
        return np.loadtxt(lines, delimiter=",", usecols=range(len(COLUMNS)), ndmin=2)
