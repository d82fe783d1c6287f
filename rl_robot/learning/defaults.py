"""The defaults that depend on the agent and the world. docs/algorithms.md gives the reasons."""

import math
from dataclasses import replace
from typing import Any

from rl_robot.learning.plugins import is_plugin
from rl_robot.settings import LINEAR_AGENTS, Settings, names_in
from rl_robot.worlds.any_world import AnyWorld
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.pacman.task import Pacman
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

PLANNERS = ("dyna-q", "dyna-q-plus", "prioritized-sweeping", "map-dyna")

_ON_POLICY = ("sarsa", "expected-sarsa", "sarsa-lambda")
# At a step size of 1, these leave values too low on moves that are then seldom tried again.
_OVERSHOOTING = ("double-q", "sarsa-lambda")
_SENSING_EPISODES, _ARENA_EPISODES = 50, 500
_HARDWARE_MINUTES = 45.0  # Leaves a quarter of the guard's default max_run_time for holds.
_MOST_UPDATES = 500_000_000  # A table's default budget ends within about a quarter of a minute.


def with_defaults(settings: Settings, world: AnyWorld) -> Settings:
    has_features = bool(settings.features) or isinstance(world, Arena)
    agent = settings.agent or ("linear-sarsa" if has_features else "dyna-q")
    chosen: dict[str, Any] = {
        "agent": agent,
        "gamma": world.gamma,
        "alpha": 0.3 if agent in _OVERSHOOTING else 1.0,
        "alpha_half_life": 0 if settings.alpha else _half_life(agent, world),
        "epsilon": _epsilon(agent, world),
        "planning_steps": 40_000 if agent == "map-dyna" else 50,
    }
    if agent in LINEAR_AGENTS:
        chosen |= _for_features(settings, world)
    settings = replace(
        settings, **{k: v for k, v in chosen.items() if getattr(settings, k) is None}
    )
    if settings.has_budget:
        return settings
    if not settings.learn:
        return replace(settings, episodes=1)
    if isinstance(world, Arena):
        return replace(settings, episodes=_ARENA_EPISODES)
    if isinstance(world, Table):
        return replace(settings, steps=_enough_steps(settings, world))
    return replace(settings, episodes=_enough_episodes(settings, world))


def add_hardware_budget(settings: Settings, world: World) -> Settings:
    """Limit the robot time of the default budget, where the nodes learn on hardware."""
    if settings.base != "hardware" or settings.has_budget or not settings.learn:
        return settings
    episodes = with_defaults(settings, world).episodes
    if episodes and settings.has_goal:
        distance = math.dist(*map(world.cells.stop_point, (world.start, world.goal)))
        if episodes * distance / settings.max_speed > 60 * _HARDWARE_MINUTES:
            episodes = None  # Unreachable in that time, even in a straight line.
    return replace(settings, episodes=episodes, robot_minutes=_HARDWARE_MINUTES)


def _for_features(settings: Settings, world: AnyWorld) -> dict[str, Any]:
    """Tiles and tables start optimistic where steps cost. A few shared weights cannot."""
    features = settings.features or ("surroundings" if isinstance(world, Pacman) else "tiles")
    steps_cost = isinstance(world, World) and world.settings.has_goal
    is_dense = features not in ("tiles", "table")
    return {
        "features": features,
        "alpha": 0.01 if is_dense else 0.3,
        "alpha_half_life": 0 if settings.alpha else 10_000 if is_dense else 50_000,
        "epsilon": 0.0 if steps_cost and not is_dense else 0.05,
        "test_episodes": 100 if isinstance(world, Arena) else None,
    }


def _half_life(agent: str, world: AnyWorld) -> int:
    """An exact target can replace the estimate, but a noisy one must be averaged.

    Values have further to travel in a larger world, so the step size falls more slowly there.
    """
    is_noisy = world.outline.is_noisy or agent in ("sarsa", "sarsa-lambda")
    return round(16 * math.sqrt(len(world.outline.legal))) if is_noisy else 0


def _epsilon(agent: str, world: AnyWorld) -> float:
    """A slip carries the robot off its route, so it must know the way back from there too.

    SARSA learns the best route for an explorer, and beyond 0.4 that is another route.
    """
    if agent == "map-dyna":
        return 0.0
    if world.settings.slip or (isinstance(world, Table) and agent not in _ON_POLICY):
        return 0.4 if agent in _ON_POLICY else 0.6
    return 0.25 if agent in _OVERSHOOTING else 0.1


def unused_by(settings: Settings, world: AnyWorld) -> set[str]:
    """The settings that cannot change what an agent learns. A user's own may read any."""
    agent, how = str(settings.agent), settings.exploration
    on_floor = agent == "map-dyna" and isinstance(world, World) and world.is_grid
    by_rule = settings.learn and not on_floor
    explorers = {"epsilon": "epsilon-greedy", "temperature": "softmax", "confidence": "ucb"}
    used = {
        **dict.fromkeys(("alpha", "alpha_half_life", "exploration", "decay"), by_rule),
        **{name: by_rule and how == explorer for name, explorer in explorers.items()},
        "exploration_half_life": by_rule and how != "ucb",
        "min_exploration": by_rule and how != "ucb" and settings.exploration_half_life > 0,
        "trace_decay": agent in ("sarsa-lambda", "linear-sarsa"),
        "kappa": agent == "dyna-q-plus",
        "planning_steps": agent in PLANNERS,
        "initial": not on_floor,
        **dict.fromkeys(("memory", "sight"), on_floor),
        **dict.fromkeys(("tilings", "tile_widths"), settings.features == "tiles"),
    }
    if isinstance(world, Arena) or world.is_solvable:  # No base is simulated.
        used |= dict.fromkeys(names_in("robot", "base", "guard", "sim"), False)
    return set() if is_plugin(agent) else {name for name in used if not used[name]}


def planning_steps_of(settings: Settings) -> int:
    return (settings.planning_steps or 0) if settings.agent in PLANNERS else 0


def _enough_episodes(settings: Settings, world: World) -> int:
    if not world.is_grid:
        return _SENSING_EPISODES
    if settings.agent == "map-dyna":
        return 50 if settings.slip else 10
    planning = planning_steps_of(settings)
    per_state = 6 / ((settings.alpha or 1.0) * (1 + planning))
    if settings.slip:  # Planning cannot replace real samples of the odds.
        per_state = max(per_state, 15, 300 / (1 + planning))
    elif settings.agent in (*_ON_POLICY, *_OVERSHOOTING):
        per_state = max(per_state, 60 if settings.agent in _OVERSHOOTING else 30)
    return 10 + math.ceil(per_state * world.spaces.states)


def _enough_steps(settings: Settings, table: Table) -> int:
    """A table's episodes may never end, so its budget is in steps."""
    planning = planning_steps_of(settings)
    per_pair = 400 / ((settings.alpha or 1.0) * math.sqrt(1 + planning))
    if table.outline.is_noisy:
        per_pair = max(per_pair, 5000)
    steps = max(10_000, per_pair * table.mdp.legal.sum()) + (table.later.step if table.later else 0)
    return math.ceil(min(steps, _MOST_UPDATES / (1 + planning)))
