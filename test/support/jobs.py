"""Jobs for the runner's tests. Workers import them by name."""

import os
import time
from pathlib import Path
from unittest import mock

import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile

from rl_robot.compiling import compiled
from rl_robot.errors import UserError


def eventually(condition, timeout=200):
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return found


def draw(seed):
    if seed < 0:
        raise UserError(f"no seed {seed}")
    return {"seed": seed, "numbers": np.random.default_rng(seed).random(2), "pair": (1, None)}


def noted(number, held_from=None):
    """Leaves a file in calls/ for each call. From `held_from` on, waits for a file named go."""
    Path("calls").mkdir(exist_ok=True)
    Path("calls", f"{number}-{os.getpid()}-{time.monotonic_ns()}").touch()
    if held_from is not None and number >= held_from:
        eventually(Path("go").exists)
    return number**2


def calls(least=0):
    """The number and the process id of each call of `noted`."""
    found = (tuple(map(int, path.name.split("-")[:2])) for path in Path("calls").glob("*"))
    return sorted(call for call in found if call[0] >= least)


def process_id(number, seconds=0):
    time.sleep(seconds)  # The job's length.
    return os.getpid()


def compilations(kinds, cache):
    """Calls one function for several types, and returns how many it had to compile."""

    def twice(value):
        return value + value

    with mock.patch.object(numba.config, "CACHE_DIR", str(cache)):
        twice = compiled(twice)
    assert [twice(np.dtype(kind).type(3)) for kind in kinds] == [6] * len(kinds)
    return twice.stats.cache_misses.total()


def racing_compilations(number, cache):
    """Two of these begin together, with other types, and are slow to write the cache's index."""
    noted(number)
    eventually(lambda: len(calls()) == 2)
    save = IndexDataCacheFile._save_index

    def slowly(*arguments):
        time.sleep(0.2)  # The length of the race.
        save(*arguments)

    with mock.patch.object(IndexDataCacheFile, "_save_index", slowly):
        return compilations(("bhi", "lfd")[number], cache)


def die(number):
    os._exit(1)
