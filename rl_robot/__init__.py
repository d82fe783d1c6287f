"""Reinforcement learning for mobile robots, in-process or over ROS 2."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that the guard and the launch files start without Numba.
_HOMES = {
    "Settings": "rl_robot.settings",
    "UserError": "rl_robot.errors",
    "compare_bandits": "rl_robot.views.bandit_results",
    "load_bandit": "rl_robot.worlds.bandit",
    "compare": "rl_robot.experiments.studies.comparing",
    "curriculum": "rl_robot.experiments.curricula.study",
    "transfer": "rl_robot.experiments.transfer.study",
    "load_world": "rl_robot.worlds.any_world",
    "report": "rl_robot.views.report.writing",
    "solve": "rl_robot.experiments.solving",
    "train": "rl_robot.experiments.training",
    "evaluate": "rl_robot.experiments.evaluating",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
