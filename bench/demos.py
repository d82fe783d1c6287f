"""The demos, from the command's start to its end"""

import json
import os
import subprocess
import sys
import time

from rl_robot import UserError
from rl_robot.simulators import programs
from support.isolation import isolate_ros


def _row(command):
    began, program = time.perf_counter(), [sys.executable, "-m", "rl_robot"]
    shown = subprocess.run([*program, *command.split(), "--json"], check=True, capture_output=True)
    result, seconds = json.loads(shown.stdout), time.perf_counter() - began
    counts = (f"{result[name]:g}" for name in ("greedy_steps", "optimal_steps", "collisions"))
    return f"`{command}`", *counts, f"{result['robot_seconds'] / 60:.1f}", f"{seconds:.0f}"


def rows():
    isolate_ros(os.getcwd())
    yield "Command", "Learned moves", "Optimal moves", "Collisions", "Robot-minutes", "Seconds"
    _row("demo")  # Compiles.
    yield _row("demo")
    try:
        programs.turtlesim()
    except UserError as error:
        yield "turtlesim", f"not run: {error}", "", "", "", ""
    else:
        yield _row("run turtlesim --no-window")
