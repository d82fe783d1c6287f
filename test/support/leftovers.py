"""Finding the processes that a test has left behind."""

import contextlib
import os
from pathlib import Path


def leftovers():
    """By id, the command line of each process that inherited this test's own ROS_HOME."""
    mark, found = f"ROS_HOME={os.environ['ROS_HOME']}".encode(), {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_bytes().split(b"\0"):
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found
