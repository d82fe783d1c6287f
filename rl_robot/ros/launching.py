"""What the robot's launch files start. It runs under ROS's own Python, which may lack Numba."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from launch.actions import OpaqueFunction, TimerAction

from rl_robot.config import node_settings, overlaid, read_configs, resolve_for_external_learner
from rl_robot.ros import graph
from rl_robot.ros.launch_arguments import LaunchArguments, create_description
from rl_robot.ros.launch_group import ProcessGroup
from rl_robot.ros.watchdog_process import stop_base
from rl_robot.settings import FIELDS, checked, describe
from rl_robot.values import flag, parse

_OWN_ARGUMENTS = {
    "profile": "a shipped base profile, such as turtlebot3",
    "config": "a ROS 2 parameter file; it wins over the profile, and arguments win over both",
    "namespace": "the nodes' namespace",
}


def description(base: str, guard_only: bool = False, simulator: str | None = None) -> Any:
    """Launches the nodes for a kind of base, or the guard alone. Every setting is an argument.

    A `simulator` brings its shipped config, beneath whatever the user gives.
    """
    own = dict(_OWN_ARGUMENTS)
    if not guard_only:
        own["learner"] = "false to drive the robot node from your own code (default: true)"
        own["rviz"] = "true to watch the values, the policy and the route (default: false)"
    if base == "hardware" and not guard_only:
        own["guard"] = "false where guard.launch.py runs on board (default: true)"
    fixed = {"base": base} | ({"simulator": simulator} if simulator else {})
    meanings = own | {name: describe(name) for name in FIELDS if name not in fixed}
    return create_description(meanings, partial(_start, fixed, guard_only), **fixed)


def _start(
    fixed: dict[str, str], guard_only: bool, context: Any, arguments: LaunchArguments
) -> list[Any]:
    typed = arguments.passed
    files = read_configs(typed[name] for name in ("profile", "config") if name in typed)
    given = overlaid(files, {name: checked(name, typed[name]) for name in typed if name in FIELDS})
    if "simulator" in fixed and not given.get("resume"):
        given = overlaid(read_configs([fixed["simulator"]]), given)
    given = overlaid(given, fixed)
    settings = node_settings(given)
    arguments.require_limits_passed(settings)
    simulated = settings.base == "sim"
    group = ProcessGroup(context, typed.get("namespace"), simulated, arguments.is_included)
    if guard_only:  # A new guard's first act is to stop the base.
        return [group.start_restarting(graph.Process("guard"), given)]
    own_guard, learner = (parse(name, typed.get(name, True), flag) for name in ("guard", "learner"))
    actions = start_robot(group, given, own_guard, learner)
    if parse("rviz", typed.get("rviz", False), flag):  # Closing its window ends nothing else.
        actions.append(group.start(graph.rviz(settings), given, None))
    return actions


def start_robot(
    group: ProcessGroup, given: Mapping[str, Any], own_guard: bool, learner: bool
) -> list[Any]:
    """Return the actions that start the robot's nodes and, in simulation, its base."""
    given = given if learner else resolve_for_external_learner(given)
    settings = node_settings(given)

    def on_learner_exit(event: Any, context: Any) -> list[Any]:
        delay = graph.closing_seconds(settings)
        if event.returncode or context.is_shutdown or not delay:
            return group.end(event, context)
        ending = OpaqueFunction(function=partial(group.end, event))
        return [TimerAction(period=delay, actions=[ending])]

    def on_guard_exit(event: Any, context: Any) -> list[Any]:
        if event.returncode < 0 and settings.base == "hardware":
            stop_base(event.cmd, event.pid, event.env)
        return group.end(event, context)

    on_exit = {"learner": on_learner_exit, "guard": on_guard_exit}
    return [
        group.start(process, given, on_exit.get(process.name, group.end))
        for process in graph.processes_of(settings, own_guard, learner, str(id(group)))
    ]
