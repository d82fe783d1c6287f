"""Which processes a run has, and how a simulation is kept apart from real robots.

Launch files import this under ROS's own Python, so it needs nothing beyond PyYAML.
"""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field

from rl_robot.config import shipped_configs
from rl_robot.errors import UserError
from rl_robot.settings import FIELDS, Settings, as_text, names_in
from rl_robot.simulators import programs
from rl_robot.simulators.children import kept
from rl_robot.simulators.gazebo_topics import ROS_GZ_ARGUMENTS

SIM_NAMESPACE = "sim"
# A simulation is commanded on this topic, to which no real base subscribes.
SIM_COMMAND_TOPIC = "rl/sim_cmd_vel"
SIMULATION_BESIDE_HARDWARE = (
    "a node with base hardware runs in this namespace; give the simulation a namespace of its own"
)
# tf2 names its topics absolutely, but Nav2 keeps each robot's tree in that robot's namespace.
TF_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]
# The settings that our launch file gave, as JSON. Among the parameters they cannot be told from an
# including file's, and ROS lets that file's number win over our later text.
SETTINGS_VARIABLE = "RL_ROBOT_SETTINGS"
# The settings that restrict motion. An including file's value for one is never dropped.
LIMIT_SETTINGS = frozenset(
    ["robot_radius", "clearance", "area", "keepout", "keepout_topic", *names_in("motion", "guard")]
)

_ROUTE_SHOWN = 10.0  # s
_QUIRKS = ("pose_source", "base_timeout", "latency", "motion_noise", "odom_drift", "pose_noise")
_NOT_IMITATED = {"turtlesim": _QUIRKS, "gazebo": (*_QUIRKS, "laser_dropout", "laser_zeros")}


@dataclass(frozen=True)
class Process:
    name: str
    command: tuple[str, ...] = ()  # That of someone else's node. Ours are started by name.
    environment: Mapping[str, str] = field(default_factory=dict)


def processes_of(
    settings: Settings, own_guard: bool = True, learner: bool = True, instance: str = ""
) -> list[Process]:
    """Raises a UserError, which says what to install, if the simulator is missing.

    `instance` keeps apart the simulators that one process starts.
    """
    wanted = {"guard": own_guard, "robot": True, "learner": learner}
    nodes = [Process(name) for name in wanted if wanted[name]]
    return [*_simulator(settings, instance), *nodes] if settings.base == "sim" else nodes


def _simulator(settings: Settings, instance: str) -> list[Process]:
    lacks = _NOT_IMITATED.get(settings.simulator, ())
    if asked := [name for name in lacks if getattr(settings, name) != FIELDS[name].default]:
        quirks = ", ".join(f"{name} {as_text(getattr(settings, name))}" for name in asked)
        defaults = ", ".join(f"{name} to {as_text(FIELDS[name].default)}" for name in asked)
        raise UserError(
            f"{settings.simulator} cannot imitate {quirks}: set {defaults}, "
            "or use the simulator sim-base"
        )
    if settings.simulator == "turtlesim":
        screen = {} if programs.shows_window(settings) else {"QT_QPA_PLATFORM": "offscreen"}
        return [Process("turtlesim", kept(programs.turtlesim()), screen), Process("turtle_base")]
    if settings.simulator == "gazebo":
        return _gazebo(settings, instance)
    return [Process("sim_base")]


def _gazebo(settings: Settings, instance: str) -> list[Process]:
    programs.gz()
    apart = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"rl_robot_{os.getpid()}_{instance}"}
    ros_gz = programs.ros_gz_bridge(settings)
    bridge = kept(ros_gz, *ROS_GZ_ARGUMENTS) if ros_gz else ()
    return [
        Process("gazebo", environment=apart),
        Process("gazebo_bridge", bridge, apart),
        Process("gazebo_base", environment=apart),
    ]


def rviz(settings: Settings) -> Process:
    if not (program := shutil.which("rviz2")):
        raise UserError("rviz needs rviz2; install it with `apt install ros-$ROS_DISTRO-rviz2`")
    config = shipped_configs()["demo"].with_name("rl_robot.rviz")
    return Process("rviz", (program, "-d", str(config), "-f", settings.map_frame))


def closing_seconds(settings: Settings) -> float:
    """How long the rest outlive a learner that has finished, so that its route can be seen."""
    draws = settings.base == "sim" and settings.simulator == "turtlesim"
    return _ROUTE_SHOWN if draws and programs.shows_window(settings) else 0.0


def this_machine_only() -> dict[str, str]:
    """The environment that keeps DDS traffic off the network. rmw_zenoh ignores it."""
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
