"""Finding and ending the processes that a test has started."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

from rl_robot.robot.pose import STILL
from support.leftovers import leftovers


def find_nodes(*names):
    """The process ids of this test's nodes with these names."""
    pattern = re.compile(rf"(/|process |ros\.)({'|'.join(names)}) --ros-args")
    return [pid for pid, command_line in leftovers().items() if pattern.search(command_line)]


def kill_together(pids):
    """Freeze all first, so that none can react to the death of another."""
    for action in signal.SIGSTOP, signal.SIGKILL:
        for pid in pids:
            os.kill(pid, action)


@contextmanager
def start_process_group(command, **options):
    """Whatever remains of the group is killed when the block ends."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until_driving(rig):
    """Until the base speeds up at the start of a move, so that no zero is due for seconds."""

    def is_accelerating():
        rig.tend()
        speeds = [velocity.forward for _, velocity in rig.commands[-2:]]
        return len(speeds) == 2 and 0 < speeds[0] < speeds[1]

    rig.commands.clear()
    rig.wait(is_accelerating, "the robot to drive", timeout=120)


def wait_until_stopped(rig, timeout=10):
    rig.wait(lambda: rig.commands[-1][1] == STILL, "a zero on cmd_vel", timeout)


def wait_for_watchdog(rig):
    def is_connected():
        publishers = rig.probe.get_publishers_info_by_topic(f"{rig.namespace}/cmd_vel")
        return "watchdog" in [publisher.node_name for publisher in publishers]

    with suppress(AssertionError):  # The test's own assertion must show what its absence costs.
        rig.wait(is_connected, "the watchdog", timeout=20)
