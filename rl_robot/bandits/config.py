"""A bandit's config files. Where the arms are routes, they hold the robot's settings too."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from rl_robot import config, settings
from rl_robot.bandits import settings as bandit_settings
from rl_robot.bandits.settings import BanditSettings

Configs = str | PathLike[str] | Iterable[str]

_OF_THE_ROBOT = settings.names_in("world", "task", "episode", *settings.NODE_GROUPS)
KNOWN = {name: settings.FIELDS[name] for name in _OF_THE_ROBOT} | bandit_settings.FIELDS

_NODES = ("bandit", "bandit_arms", "bandit_routes", *config.NODES)


def shipped_bandits() -> dict[str, Path]:
    home = config.shipped_configs()["demo"].parent
    return {path.stem: path for path in sorted(home.glob("bandits/*.yaml"))}


def read_bandit_configs(names: Configs, on_top: Mapping[str, Any]) -> dict[str, Any]:
    """Merge files, or shipped configs by name, a base's profile included. Later ones win."""
    merged: dict[str, Any] = {}
    for name in [str(names)] if isinstance(names, str | PathLike) else names:
        path = config.config_path(name, shipped_bandits() | config.shipped_configs())
        merged = config.overlaid(merged, config.read_config(path, KNOWN, _NODES))
    return config.overlaid(merged, on_top)


def bandit_part(given: Mapping[str, Any]) -> BanditSettings:
    values = {name: settings.checked(name, given[name], known=KNOWN) for name in given}
    return BanditSettings(**{name: values[name] for name in values.keys() & bandit_settings.FIELDS})


def robot_part(given: Mapping[str, Any]) -> dict[str, Any]:
    robot_settings = {name: given[name] for name in given if name in _OF_THE_ROBOT}
    return config.resolve_for_external_learner(robot_settings)
