"""What bandit.launch.py starts. It runs under ROS's own Python, which may lack Numba."""

from typing import Any

from rl_robot.bandits.config import KNOWN, read_bandit_configs
from rl_robot.config import node_settings
from rl_robot.ros.bandit_graph import ROUTES, BanditGraph
from rl_robot.ros.graph import Process
from rl_robot.ros.launch_arguments import LaunchArguments, create_description
from rl_robot.ros.launch_group import ProcessGroup
from rl_robot.ros.launching import start_robot
from rl_robot.settings import checked, describe
from rl_robot.values import flag, parse

_OWN_ARGUMENTS = {
    "profile": "for routes, a shipped base profile, such as turtlebot3",
    "config": "a ROS 2 parameter file, or a shipped bandit, such as two-arms or routes",
    "namespace": "the nodes' namespace",
    "guard": "for routes on hardware, false where guard.launch.py runs on board (default: true)",
}


def description() -> Any:
    meanings = _OWN_ARGUMENTS | {name: describe(name, KNOWN) for name in KNOWN}
    return create_description(meanings, _start)


def _start(context: Any, arguments: LaunchArguments) -> list[Any]:
    typed = arguments.passed
    options = {name: checked(name, typed[name], known=KNOWN) for name in typed if name in KNOWN}
    files = [typed[name] for name in ("profile", "config") if name in typed]
    nodes = BanditGraph.of(read_bandit_configs(files, options))
    group = ProcessGroup(context, typed.get("namespace"), nodes.is_simulated, arguments.is_included)
    # A new bandit goes on from the log, and whoever lacks an answer asks again.
    actions = [group.start_restarting(Process("bandit"), nodes.given)]
    if nodes.player:
        actions.append(group.start(Process(nodes.player), nodes.given, group.end))
    if nodes.player == ROUTES:
        arguments.require_limits_passed(node_settings(nodes.robot))
        own_guard = nodes.is_simulated or parse("guard", typed.get("guard", True), flag)
        actions += start_robot(group, nodes.robot, own_guard, learner=False)
    return actions
