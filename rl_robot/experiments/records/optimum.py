"""What the best policy would have got in the episodes of a learning curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.experiments.records.record import Record
from rl_robot.experiments.scores import best_q, score_route, steps_and_value
from rl_robot.learning.bellman import nearly_best
from rl_robot.worlds.changes import in_force
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

# An episode's steps, its undiscounted reward and, on a floor, its seconds.
Best = tuple[float | None, ...]

_SAMPLES = 16  # Episodes of a point whose chance doors are drawn again.
_MOST_STATES = 3_000_000  # Solved in all, over the versions of a changing floor.


def optimum(record: Record) -> NDArray[np.float64]:
    """points x (steps, reward), in the world as it was then. NaN where there is no answer."""
    world, points = record.first_world, record.points
    if world is None or not world.is_solvable or not len(points):
        return np.full((len(points), 2), np.nan)
    if isinstance(world, World):
        return _of_floor(world, points, record.mdp.start)[:, :2]
    best = np.array([_of_table(world)] * len(points), float)
    if world.later:
        best[points["total_steps"] > world.later.step] = _of_table(world.after(world.later.step))
    return best


def compute_optimal_seconds(world: World, record: Record) -> NDArray[np.float64]:
    """By point: the time of the route with the least cost, without its penalty."""
    if not world.is_solvable:
        return np.full(len(record.points), np.nan)
    return _of_floor(world, record.points, record.mdp.start)[:, 2]


def _of_table(table: Table) -> Best:
    return steps_and_value(table.mdp, 1.0, nearly_best(best_q(table, table.mdp)))


def _of_floor(world: World, points: NDArray[Any], start: int) -> NDArray[np.float64]:
    best_in = _solver(world, start)
    if not world.changes:
        return np.array([best_in(1)] * len(points), float)
    means = []
    for first, last in points[["first", "episode"]].tolist()[::-1]:  # The latest matter most.
        episodes = np.linspace(first, last, int(np.clip(last - first + 1, 1, _SAMPLES)))
        means.append(np.array([best_in(round(e)) for e in episodes], float).mean(axis=0))
    return np.array(means[::-1])


def _solver(world: World, start: int) -> Callable[[int], Best]:
    changes = [placed.change for placed in world.changes]
    known: dict[Any, Best] = {}

    def solved(mdp: Mdp) -> Best:
        steps, cost, seconds, _ = score_route(mdp, best_q(world, mdp))
        return steps, None if cost is None else -cost, seconds

    def best_in(episode: int) -> Best:
        version = in_force(changes, world.settings.seed, episode)
        if version not in known and len(known) * world.spaces.states < _MOST_STATES:
            known[version] = solved(world.during(episode).mdp._replace(start=start))
        return known.get(version, (None, None, None))

    return best_in
