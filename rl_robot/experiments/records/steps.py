"""transitions.jsonl as arrays."""

import json
import math
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot import wire
from rl_robot.experiments.records.lines import MISSHAPEN, damaged, whole_lines

STEP = np.dtype(
    [
        ("state", "i8"),
        ("action", "i8"),
        ("next_state", "i8"),
        ("reward", "f8"),
        ("duration", "f8"),
        ("episode", "i8"),  # For a homing move, the one that is about to begin.
        ("homing", "?"),
        ("aborted", "?"),
        ("follows", "?"),  # It began where the step before ended, with no reset or abort between.
    ]
)


class _Bookmark(NamedTuple):
    offset: int = 0  # Of the last line read.
    line: bytes = b""
    number: int = 0
    asked: tuple[str, int] | None = None  # The run and the step of that line's state.
    ended_in: int | None = None
    episode: int = 1


class Log(NamedTuple):
    steps: NDArray[Any]  # STEP records
    sightings: NDArray[np.int64]  # Rows of: steps so far, cell, move, and whether it was open.
    causes: dict[int, str]  # Of the aborted steps, by index.
    bookmark: _Bookmark

    @property
    def episode_count(self) -> int:
        """Of complete episodes."""
        return self.bookmark.episode - 1

    @property
    def learned(self) -> NDArray[Any]:
        """The steps of episodes."""
        return self.steps[~self.steps["homing"] & ~self.steps["aborted"]]


_UNREAD = Log(np.empty(0, STEP), np.empty((0, 4), np.int64), {}, _Bookmark())


def read_log(path: Path, earlier: Log | None = None) -> Log:
    """Like the learner, it takes only an outcome that answers the last action, and so each once.

    It goes on from `earlier`, if that was read from this very log.
    """
    if (
        not earlier
        or next(whole_lines(path, earlier.bookmark.offset), b"") != earlier.bookmark.line
    ):
        earlier = _UNREAD
    steps: list[tuple[Any, ...]] = []
    sightings: list[tuple[int, ...]] = []
    causes, known = dict(earlier.causes), len(earlier.steps)
    offset, last, number, asked, ended_in, episode = earlier.bookmark
    for line in whole_lines(path, offset + len(last)):
        offset, last, number = offset + len(last), line, number + 1
        if not line.removeprefix(BOM_UTF8).strip():
            continue
        try:
            state = json.loads(line)  # wire.decode's checks would take much longer.
            outcome = state.get("outcome")
            if outcome and (outcome["run"], outcome["step"]) == asked:
                where = [int(outcome[key]) for key in ("state", "action", "next_state")]
                paid = float(outcome.get("reward", 0)), float(outcome.get("duration", 0))
                homing, aborted = bool(outcome.get("homing")), bool(outcome.get("aborted"))
                if not (0 <= min(where) <= max(where) < 2**31 and math.isfinite(sum(paid))):
                    raise ValueError
                if aborted:
                    causes[known + len(steps)] = str(
                        outcome.get("cause", "its cause was not recorded")
                    )
                steps.append((*where, *paid, episode, homing, aborted, where[0] == ended_in))
                ended_in = None if homing or aborted else where[2]
                episode += not homing and bool(
                    outcome.get("terminated") or outcome.get("truncated")
                )
            for cell, move, is_open in state.get("edges") or ():
                sightings.append((known + len(steps), int(cell), int(move), bool(is_open)))
            asked = state["run"], state["step"]
            ended_in = None if state["answer"] == wire.RESET else ended_in
        except MISSHAPEN:
            raise damaged(path, number) from None
    return Log(
        np.append(earlier.steps, np.array(steps, STEP)),
        np.vstack([earlier.sightings, np.array(sightings, np.int64).reshape(-1, 4)]),
        causes,
        _Bookmark(offset, last, number, asked, ended_in, episode),
    )
