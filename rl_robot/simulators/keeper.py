"""`python -m rl_robot.simulators.keeper PROGRAM...` runs a program and leaves nothing of it behind.

A simulator may be a wrapper with children, may ignore signals, and outlives a killed parent.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from rl_robot.errors import exit_status
from rl_robot.signals import deferred_signals
from rl_robot.simulators.children import is_orphan

_POLL, _GRACE = 0.05, 2.0  # s


def keep(command: list[str]) -> int:
    with deferred_signals("SIGTSTP", "SIGQUIT") as signals, _reaper() as reaper:
        program = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            # It names itself before it runs, so that there is no moment in which it is unwatched.
            preexec_fn=lambda: print(os.getpid(), file=reaper.stdin, flush=True),
        )
        while program.poll() is None and not signals and not is_orphan():
            time.sleep(_POLL)
        status = program.returncode or 0
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(program.pid, signal.SIGINT)
            program.wait(_GRACE)
    program.wait()
    return status if status >= 0 else 128 - status  # As a shell reports a signal.


def _reaper() -> "subprocess.Popen[str]":
    """Reads a process group's id, and kills the group when its input closes, even by our death."""
    shell = "/bin/sh", "-c", 'read group && { read _; kill -s KILL -- "-$group" 2>/dev/null; }'
    return subprocess.Popen(shell, stdin=subprocess.PIPE, text=True, start_new_session=True)


if __name__ == "__main__":
    sys.exit(exit_status(sys.argv[1], lambda: keep(sys.argv[1:])))
