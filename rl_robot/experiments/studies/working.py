"""What happens inside a worker."""

import functools
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from rl_robot.experiments.studies.journal import as_json

Numbered = tuple[int, str]  # A job's place in the list, and the job or its result as JSON.
Answer = tuple[list[Numbered], list[Numbered]]  # Results, and the jobs that were not begun.
Task = Callable[[list[Numbered]], Answer]

_BATCH_SECONDS = 0.1  # Also the most finished work that a worker holds and the disk does not.
_WATCH_PERIOD = 0.5  # s


def result_of(function: Callable[..., Any], job: str) -> str:
    return as_json(function(**json.loads(job)))


def work_through(function: Callable[..., Any], directory: Path, jobs: list[Numbered]) -> Answer:
    """Run jobs until it is time to report. Their relative paths start from `directory`."""
    with suppress(OSError):  # Another machine may have no such directory.
        os.chdir(directory)
    done, deadline = [], time.monotonic() + _BATCH_SECONDS
    for number, job in jobs:
        with redirect_stdout(sys.stderr):  # A user's agent must not print into the result.
            done.append((number, result_of(function, job)))
        if time.monotonic() > deadline:
            break
    return done, jobs[len(done) :]


def as_child(parent: int, task: Task, jobs: list[Numbered]) -> Answer:
    _end_with(parent)
    return task(jobs)


@functools.cache
def _end_with(parent: int) -> None:
    """A study that is killed outright cannot dismiss its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_PERIOD)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
