"""Child processes that end with their parent, however that ends."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

PARENT_VARIABLE = "RL_ROBOT_PARENT"  # A process id. The child ends if that parent dies.

_INITIAL_PARENT = os.getppid()
_GRACE = 5.0  # s for a child to stop the base and end, before it is killed.


def as_parent() -> dict[str, str]:
    """The environment that ties a child of ours to this process."""
    return {PARENT_VARIABLE: str(os.getpid())}


def is_orphan() -> bool:
    parent = int(os.environ.get(PARENT_VARIABLE, 0))
    if parent in (0, os.getppid()):
        return False
    # A launch prefix, such as a debugger, can stand between the parent and this process.
    try:
        os.kill(parent, 0)
    except OSError:
        return True
    return parent == _INITIAL_PARENT  # It has exited, and is not yet reaped.


def kept(*command: str) -> tuple[str, ...]:
    """A command for someone else's program, which makes it end as a child of ours does."""
    return sys.executable, "-m", "rl_robot.simulators.keeper", *command


@contextmanager
def child(
    command: Sequence[str], environment: Mapping[str, str], **popen_options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    whole_environment = {**os.environ, **environment, **as_parent()}
    popen_options.setdefault("stdout", sys.stderr)
    process = subprocess.Popen(command, env=whole_environment, **popen_options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
