"""Each time that the base was stopped: by the guard's account, and by the moves cut short."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rl_robot import wire
from rl_robot.experiments.records.lines import MISSHAPEN, damaged, numbered_lines
from rl_robot.experiments.records.steps import Log
from rl_robot.experiments.stops import CLEAR, STOP, STOPS, GuardEvent

ABORT = "abort"

# A record may directly follow a truncated one. Inside a JSON string, its quotes would be escaped.
_RECORD_PREFIX = '{"v":'
_RECORD_START = re.compile(f"(?={re.escape(_RECORD_PREFIX)})")


class Stop(NamedTuple):
    kind: str
    cause: str
    episode: int
    steps: int  # The run's, so far.
    state: int  # -1 if it is not known.
    time: float | None = None  # s since 1970
    seconds: float | None = None  # None if it was not seen to end.
    aborted: int = 0  # Moves that it cut short.


def read_stops(folder: Path, log: Log | None = None) -> list[Stop]:
    """A stop that is followed by a truncated record has no known end."""
    events = [event for _, event in _read_events(folder / STOPS)]
    stops = [
        Stop(
            e.kind, e.cause, e.episode, e.steps, e.state, e.time, end.time - e.time if end else None
        )
        for e, end in pairwise([*events, None])
        if e and e.kind != CLEAR
    ]
    return _with_aborts(stops, log) if log else stops


def find_truncated_lines(folder: Path) -> list[int]:
    """The numbers of the lines in which `read_stops` skips a truncated record."""
    return sorted({number for number, event in _read_events(folder / STOPS) if event is None})


def _read_events(path: Path) -> Iterator[tuple[int, GuardEvent | None]]:
    """Each record with its line number. A truncated one is None."""
    for number, line in numbered_lines(path):
        for record in filter(None, _RECORD_START.split(line)):
            try:
                json.loads(record)
                yield number, wire.decode(GuardEvent, record)
            except json.JSONDecodeError:
                # A power cut can leave zero bytes in place of a record's end.
                if not _RECORD_PREFIX.startswith(record.rstrip("\0\r\n")[: len(_RECORD_PREFIX)]):
                    raise damaged(path, number) from None
                yield number, None
            except MISSHAPEN:
                raise damaged(path, number) from None


def _with_aborts(stops: list[Stop], log: Log) -> list[Stop]:
    """An abort is a stop of its own only if the guard gave no such cause at that step."""
    said = {}
    for index, stop in enumerate(stops):
        status = wire.GuardStatus(False, stop.cause, needs_start=stop.kind == STOP)
        said[stop.steps, status.explanation] = index
    so_far = np.cumsum(~log.steps["homing"] & ~log.steps["aborted"])
    for row, cause in log.causes.items():
        step, steps = log.steps[row], int(so_far[row])
        if (found := said.get((steps, cause))) is None:
            stops.append(Stop(ABORT, cause, int(step["episode"]), steps, -1))
            found = len(stops) - 1
        stops[found] = stops[found]._replace(
            state=int(step["next_state"]), aborted=stops[found].aborted + 1
        )
    return sorted(stops, key=lambda stop: stop.steps)
