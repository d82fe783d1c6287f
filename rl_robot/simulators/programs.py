"""Finding the simulators' programs, and saying what to install where one is missing."""

import os
import shutil
from pathlib import Path

from rl_robot.errors import UserError
from rl_robot.settings import Settings

INSTALL_ROS_GZ = "`sudo apt install ros-$ROS_DISTRO-ros-gz`"


def turtlesim() -> str:
    if found := _ros_program("turtlesim", "turtlesim_node"):
        return found
    raise UserError(
        "turtlesim is not installed: run `sudo apt install ros-$ROS_DISTRO-turtlesim`, "
        "and source your ROS 2 setup file"
    )


def gz() -> str:
    if found := shutil.which("gz"):
        return found
    raise UserError(
        f"Gazebo is not installed (no `gz` on the PATH): run {INSTALL_ROS_GZ} on Jazzy or later, "
        "or install conda-forge's gz-sim and gz-transport-python; see docs/simulators.md"
    )


def ros_gz_bridge(settings: Settings) -> str | None:
    """Its path, or None where our own bridge is to serve."""
    if settings.bridge == "python":
        return None
    found = _ros_program("ros_gz_bridge", "parameter_bridge")
    if found is None and settings.bridge == "ros-gz":
        raise UserError(
            f"ros_gz_bridge is not installed: run {INSTALL_ROS_GZ}, or set bridge to python"
        )
    return found


def shows_window(settings: Settings) -> bool:
    return settings.window and any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _ros_program(package: str, name: str) -> str | None:
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    paths = (Path(prefix, "lib", package, name) for prefix in prefixes)
    return next((str(path) for path in paths if path.is_file()), None)
