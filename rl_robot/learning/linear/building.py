"""Building a linear agent from settings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.learning.explorers import Explorer, Falling
from rl_robot.learning.linear import pacman
from rl_robot.learning.linear.function import Encoded, Function, blank_encoding
from rl_robot.learning.linear.q_learning import LinearQ
from rl_robot.learning.linear.sarsa import NO_ACTION, LinearSarsa, Traces
from rl_robot.learning.linear.tiles import Tiles
from rl_robot.learning.plugins import is_plugin, plugin_class
from rl_robot.learning.schedule import Schedule
from rl_robot.settings import Settings
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.pacman.task import Pacman
from rl_robot.worlds.world import World

Linear = LinearQ | LinearSarsa

_TILE_SLOTS, _STATE_SLOTS = 65_521, 1_048_573  # Primes.


class Given(NamedTuple):
    """Features that a user's Python has worked out."""

    values: NDArray[np.float64]  # actions x features

    def encode(self, x: Encoded) -> None:
        for action in range(len(self.values)):
            for entry in range(self.values.shape[1]):
                x.value[action, entry] = self.values[action, entry]


def linear_agent(
    settings: Settings, world: World | Arena, alpha: Schedule, explorer: Explorer, dice: Dice
) -> Linear:
    """`settings` have their defaults filled in."""
    actions = len(world.action_names)
    features, entries, slots = _features(settings, world)
    w = np.zeros(entries)
    if slots:  # Each entry is then 1, so they share the first value and the step.
        w = np.zeros(slots * actions) + settings.initial / entries
        alpha = alpha._replace(first=alpha.first / entries)
    elif settings.initial:
        raise UserError("initial applies to tiles and tables; named weights start at 0")
    horizon = 1 / max(1 - world.gamma, 1 / world.max_episode_steps)
    function = Function.create(w, features, blank_encoding(actions, entries), horizon)
    agent = LinearQ(function, Falling.create(alpha), world.gamma, explorer, dice)
    if settings.agent == "linear-q" or not settings.learn:
        return agent
    traces = Traces.create(len(w), replace=bool(slots))
    return LinearSarsa(*agent, settings.trace_decay, traces, np.full(1, NO_ACTION, np.int64))


def _features(settings: Settings, world: World | Arena) -> tuple[Any, int, int]:
    """Also their entries for one action, and the slots of their keys."""
    if is_plugin(settings.features):
        actions, count = len(world.action_names), len(feature_names(settings))
        return Given(np.zeros((actions, count))), count, 0
    if isinstance(world, Pacman) == (settings.features == "tiles"):
        fitting = "surroundings, table" if isinstance(world, Pacman) else "tiles"
        raise UserError(f"on {world.name}, features must be {fitting}, or your own as module:Class")
    if isinstance(world, Pacman):
        if settings.features == "table":
            keys = np.zeros(_STATE_SLOTS, np.int64)
            return pacman.WholeState(world.new_game(), keys), 1, len(keys)
        return pacman.Surroundings(world.new_game(), np.zeros(5, np.bool_)), len(pacman.NAMES), 0
    widths = np.array(settings.tile_widths or world.tile_widths)
    if len(widths) != len(world.tile_widths) or np.isnan(widths).any():
        raise UserError(
            f"give tile_widths as {len(world.tile_widths)} numbers, one for each that is observed"
        )
    keys = np.zeros(_TILE_SLOTS, np.int64)
    return Tiles(np.zeros(len(widths)), widths, keys), settings.tilings, len(keys)


def feature_names(settings: Settings) -> Sequence[str]:
    """Empty for tiles and tables."""
    if not is_plugin(settings.features):
        return pacman.NAMES if settings.features == "surroundings" else ()
    names = getattr(features_class(settings), "names", None)
    if not (isinstance(names, list | tuple) and 0 < len(names) == len(set(map(str, names)))):
        raise UserError(f"{settings.features} needs `names`: a list of different names")
    return list(map(str, names))


def features_class(settings: Settings) -> Any:
    return plugin_class(str(settings.features), "the features", ("values",))
