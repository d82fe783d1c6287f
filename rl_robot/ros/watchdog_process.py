"""Starting the watchdog node for a guard. Launch files import this, so it needs no rclpy."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence

from rl_robot.simulators.children import PARENT_VARIABLE

_STOP_TIMEOUT = 30.0  # s. The watchdog itself exits after 5.


def get_watchdog_command(guard_command: Sequence[str]) -> list[str]:
    """The watchdog takes the guard's namespace, remappings and parameters, but not its name."""
    first = guard_command.index("--ros-args") if "--ros-args" in guard_command else None
    ros_arguments = [] if first is None else guard_command[first:]
    program = sys.executable, "-m", "rl_robot.ros.watchdog"
    return [*program, "--ros-args", "-r", "__node:=watchdog", *ros_arguments]


def stop_base(
    guard_command: Sequence[str], guard_pid: int, environment: Mapping[str, str] = os.environ
) -> None:
    """Send zero in place of a killed guard, whose own watchdog may have been killed with it."""
    subprocess.run(
        get_watchdog_command(guard_command),
        env={**environment, PARENT_VARIABLE: str(guard_pid)},
        stdout=sys.stderr,
        start_new_session=True,
        timeout=_STOP_TIMEOUT,
    )
