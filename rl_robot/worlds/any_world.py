"""What `train` and `solve` take: a floor, a table, or an arena."""

from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.errors import UserError
from rl_robot.files import read_yaml
from rl_robot.settings import FIELDS, Settings, is_gym, names_in
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.loading import real_world
from rl_robot.worlds.pacman.task import Pacman
from rl_robot.worlds.plans import is_pacman, table_file
from rl_robot.worlds.reachability import outward_from_goal
from rl_robot.worlds.tables.files import FORMS, table_of
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

type AnyWorld = World | Table | Arena
Solvable = World | Table

_ONLY_FOR_FLOORS = [name for name in names_in("world", "task") if name not in ("world", "gamma")]


def load_world(world: str | Path, **settings: Any) -> Any:
    """A built-in world, a world file or gym:ID. `settings` are those of `Settings`."""
    return any_world(Settings().updated({"world": world, **settings}))


def any_world(settings: Settings) -> AnyWorld:
    other = None if settings.area else _other_than_a_floor(settings)
    if not isinstance(other, Pacman):
        _require_defaults(settings, names_in("pacman"), "Pac-Man")
    if other is None:
        return real_world(settings)
    _require_defaults(settings, _ONLY_FOR_FLOORS, "a floor")
    if isinstance(other, Table) and other.gamma == 1 and other.mdp.reward.any():
        _require_an_end(other)
    return other


def _require_defaults(settings: Settings, names: list[str], owner: str) -> None:
    for name in names:
        if getattr(settings, name) != FIELDS[name].default:
            raise UserError(f"{name} applies to {owner}, and {settings.world} has rules of its own")


def _other_than_a_floor(settings: Settings) -> Table | Arena | None:
    if is_pacman(settings.world):
        return Pacman.of(settings)
    if is_gym(settings.world):
        from rl_robot.worlds.tables.gym import gym_world  # Gymnasium is slow to import.

        return gym_world(settings)
    path = table_file(settings.world)
    document = read_yaml(path) if path else {}
    if path and "image" not in document:
        if not document.keys() & FORMS:
            raise UserError(f"{path} needs 'image' as a Nav2 map, or one of {', '.join(FORMS)}")
        return table_of(document, path, settings.world, settings)
    return None


def _require_an_end(table: Table) -> None:
    for mdp in [table.mdp, *([table.later.mdp] if table.later else [])]:
        endless = ~mdp.terminal
        endless[outward_from_goal(mdp, mdp.legal)] = False
        for state in np.flatnonzero(endless)[:1]:
            raise UserError(
                f"{table.name}: no episode can end from the state '{table.state_names[state]}', "
                "so its rewards add up without limit; give a gamma below 1"
            )
