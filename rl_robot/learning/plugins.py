"""Users' own agents and features, named as module:Class."""

import inspect
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from rl_robot.errors import UserError, did_you_mean


def is_plugin(name: str | None) -> bool:
    return ":" in (name or "")


def own_agent(name: str, **arguments: Any) -> Any:
    return made(plugin_class(name, "the agent", ("choose", "learn")), **arguments)


def made(kind: type, **arguments: Any) -> Any:
    """The arguments go by position. Their names are for the message if they do not fit."""
    try:
        inspect.signature(kind).bind(*arguments.values())
    except TypeError:
        raise UserError(
            f"here {kind.__name__} needs the method __init__(self, {', '.join(arguments)})"
        ) from None
    return kind(*arguments.values())


def plugin_class(name: str, role: str, methods: Sequence[str]) -> Any:
    """The module may be installed, or lie in the working directory."""
    module_name, class_name = name.split(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise UserError(f"cannot load {role} {name}: {error}") from None
    if (found := getattr(module, class_name, None)) is None:
        hint = did_you_mean(class_name, vars(module))
        raise UserError(f"{role} {name} must be a class, and {module_name} has none such{hint}")
    if not (isinstance(found, type) and all(callable(getattr(found, m, None)) for m in methods)):
        wanted = f"method{'s' * (len(methods) > 1)} {' and '.join(methods)}"
        raise UserError(f"{role} {name} must be a class with the {wanted}")
    return found


def checked_choice(agent: Any, choice: Any, choices: int) -> int:
    if choice not in range(choices):
        raise UserError(
            f"{type(agent).__name__}.choose must return a whole number from 0 to {choices - 1}, "
            f"not {choice!r:.40}"
        )
    return int(choice)
