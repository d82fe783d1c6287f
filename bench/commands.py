"""Seconds for a whole command, on a small input and on one ten times as large"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from bench.inputs import building, scattered_grid
from rl_robot import train
from support.isolation import isolate_ros


def seconds(arguments, **environment):
    began = time.perf_counter()
    command = [sys.executable, "-m", "rl_robot", *arguments]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - began


def _commands():
    """By label: the arguments for a size, the small size, and the large one."""

    def grid(side):
        return scattered_grid(side, seed=11)

    def floor(pixels):
        return " ".join(building(pixels, seed=11))

    def run(episodes):
        train("maze", agent="q-learning", episodes=episodes, out=f"run{episodes}")
        return f"run{episodes}"

    agents = "--agent q-learning --agent dyna-q"
    return {
        "train maze, N episodes": (lambda n: f"train maze --episodes {n}", 20, 200),
        "train, an NxN grid": (lambda n: f"train {grid(n)}", 100, 316),
        "train, an NxN grid, slip 0.1": (lambda n: f"train {grid(n)} --slip 0.1", 16, 50),
        "train, an NxN grid, map-dyna": (lambda n: f"train {grid(n)} --agent map-dyna", 316, 1000),
        "train, an NxN grid, linear-q": (lambda n: f"train {grid(n)} --agent linear-q", 16, 50),
        "train pacman, N episodes": (lambda n: f"train pacman --episodes {n}", 500, 5000),
        "train Taxi, N steps": (lambda n: f"train gym:Taxi-v4 --steps {n}", 10**5, 10**6),
        "train avoid, N episodes": (lambda n: f"train --config avoid --episodes {n}", 10, 100),
        "solve, an NxN grid": (lambda n: f"solve {grid(n)}", 316, 1000),
        "solve, an NxN grid, slip 0.5": (lambda n: f"solve {grid(n)} --slip 0.5", 100, 316),
        "solve, a map of NxN pixels": (lambda n: f"solve {floor(n)}", 1300, 4000),
        "evaluate, an NxN grid": (lambda n: f"evaluate {grid(n)}", 100, 316),
        "bandit, N runs": (lambda n: f"bandit testbed --runs {n}", 2000, 20_000),
        "compare on a map, N seeds": (
            lambda n: f"compare {floor(400)} {agents} --episodes 50 --seeds {n}", 20, 200
        ),
        "curriculum rooms, N seeds": (lambda n: f"curriculum rooms --seeds {n}", 4, 40),
        "transfer rooms, N seeds": (lambda n: f"transfer rooms --seeds {n}", 1, 10),
        "report, N episodes": (lambda n: f"report {run(n)}", 10**5, 10**6),
        "demo, N episodes": (lambda n: f"demo --episodes {n}", 2, 20),
    }  # fmt: skip


def rows():
    isolate_ros(os.getcwd())
    yield "Command", "N", "First run, which compiles", "Later runs", "Large N", "Later runs"
    for label, (command, small, large) in _commands().items():
        cache, arguments = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")}, command(small).split()
        first, *later = (seconds(arguments, **cache) for _ in range(4))
        larger = seconds(command(large).split(), **cache)
        of_small = f"{small:,}", f"{first:.1f}", f"{median(later):.2f}"
        yield label, *of_small, f"{large:,}", f"{larger:.2f}"
