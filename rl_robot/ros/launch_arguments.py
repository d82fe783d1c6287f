"""The arguments that were passed to one of our launch files, by a person or by an include.

launch keeps the arguments of all files in one dictionary. A parent's `world`, or an earlier
include's `goal`, is visible there, so only the include action knows which ones are ours.
"""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from launch import LaunchDescription, events, logging
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.substitutions import LaunchConfiguration
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from rl_robot.errors import UserError, did_you_mean
from rl_robot.ros.graph import LIMIT_SETTINGS
from rl_robot.settings import checked

_OF_ROS = (
    "use_sim_time", "launch-prefix", "launch-prefix-filter", "emulate_tty",
    "sigterm_timeout", "sigkill_timeout",
)  # fmt: skip
_LEAKED = "rl_robot_leaked_arguments"  # A key of the launch context's globals.


@dataclass(frozen=True)
class LaunchArguments:
    passed: dict[str, str]  # Without the empty ones.
    inherited: dict[str, str]  # A parent's own arguments that have the name of one of ours.
    is_included: bool

    def require_limits_passed(self, settings: Any) -> None:
        """A limit that was meant for the robot must not be dropped."""
        for name in sorted(self.inherited.keys() & LIMIT_SETTINGS):
            try:
                value = checked(name, self.inherited[name])
            except UserError:
                continue  # The parent means something else by this name.
            if value != getattr(settings, name):
                raise UserError(
                    f"the including launch file has {name}:={self.inherited[name]}, but does not "
                    f"pass {name} to rl_robot; pass it in launch_arguments, or pass it empty "
                    "from inside a GroupAction"
                )


def create_description(meanings: Mapping[str, str], start: Any, **fixed: str) -> Any:
    """Declare the arguments in a scope, and call `start(context, arguments)` inside it."""
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in meanings.items()
    ]

    def read_and_start(context: Any) -> Any:
        return start(context, _read_arguments(context, list(meanings), fixed))

    return LaunchDescription(
        [GroupAction([*declarations, OpaqueFunction(function=read_and_start)])]
    )


def _read_arguments(context: Any, known: list[str], fixed: Mapping[str, str]) -> LaunchArguments:
    values, include = context.launch_configurations, _find_include()
    expressions = {_evaluate(context, name): value for name, value in include.launch_arguments}
    names = expressions.keys()
    passed = {name: values[name] for name in names if values[name] != ""}
    for name, value in fixed.items():
        if passed.get(name, value).lower() != value:
            raise UserError(f"in this launch file {name} is always {value}, and not {passed[name]}")
    for name in sorted(passed.keys() - {*known, *fixed, *_OF_ROS}):
        raise UserError(f"unknown launch argument '{name}'{did_you_mean(name, known)}")

    # What an include sets stays in the parent's scope, but is not the parent's own.
    leaked = context.get_locals_as_dict().get(_LEAKED, set())
    leaked |= {name for name in names if not _is_forwarded(context, name, expressions[name])}
    context.extend_globals({_LEAKED: leaked})
    inherited = {
        name: values[name] for name in known if values[name] and name not in names | leaked
    }
    if inherited:
        logging.get_logger("rl_robot").info(
            f"not using the including file's {', '.join(inherited)}: only launch_arguments apply"
        )
    own = {name: passed[name] for name in known if name in passed}
    return LaunchArguments(own, inherited, _is_included(context, include))


def _evaluate(context: Any, expression: Any) -> str:
    return str(perform_substitutions(context, normalize_to_list_of_substitutions(expression)))


def _is_forwarded(context: Any, name: str, expression: Any) -> bool:
    """Whether the parent passes its own argument `name`, or has it from the command line."""
    return any(word.startswith(f"{name}:=") for word in context.argv) or any(
        isinstance(part, LaunchConfiguration) and _evaluate(context, part.variable_name) == name
        for part in normalize_to_list_of_substitutions(expression)
    )


def _find_include() -> Any:
    """The innermost include action. launch has no API for it, but visits entities recursively."""
    frame = inspect.currentframe()
    while frame:
        for value in frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                return value
        frame = frame.f_back
    raise UserError("start rl_robot's launch files with `ros2 launch` or IncludeLaunchDescription")


def _is_included(context: Any, include: Any) -> bool:
    """`ros2 launch` also includes the file that it is given, as its only entity."""
    event = context.locals.event
    is_root = isinstance(event, events.IncludeLaunchDescription)
    return not (is_root and event.launch_description.entities == [include])
