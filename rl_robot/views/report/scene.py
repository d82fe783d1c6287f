"""All that a run's plan shows, as numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.experiments.records.differences import Difference, differences
from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.stops import Stop
from rl_robot.experiments.records.travels import Replay, Visits, replay, visits
from rl_robot.learning.bellman import nearly_best
from rl_robot.learning.evaluation import greedy_route
from rl_robot.learning.exploration import QTable
from rl_robot.views.overlays import OUT_OF_REACH, cell_states
from rl_robot.views.report.sheet import Sheet
from rl_robot.worlds.world import NO_GOAL, World

Places = NDArray[np.intp]


class Scene(NamedTuple):
    record: Record
    sheet: Sheet
    values: NDArray[np.float64] | None  # By place. NaN where nothing is known, or no way leads on.
    best: NDArray[np.bool_] | None  # places x actions. None of them where all are alike.
    route: Places
    starts: Places
    ends: Places
    visits: Visits | None
    differences: list[Difference] | None
    stopped_at: Places
    replay: Replay | None

    @staticmethod
    def of(record: Record, stops: list[Stop]) -> "Scene | None":
        if (sheet := Sheet.of(record)) is None:
            return None
        world, q, share = sheet.world, record.q, record.states_per_place
        values = best = None
        route: list[int] = []
        if q is not None and share:
            # Where a table's moves or starts are by chance, no one route is meant.
            is_sure = not (world.outline.is_noisy or len(record.mdp.start_odds))
            if world.is_solvable and (isinstance(world, World) or is_sure):
                route = greedy_route(record.mdp, q)
            values, best = _by_place(record, q[cell_states(q, share, route)], q)
        if isinstance(world, World):
            starts = [route[0] // share if route else world.start]
            ends = [] if world.goal == NO_GOAL else [world.goal]
        else:
            starts = [] if len(world.mdp.start_odds) else [world.mdp.start]
            ends = np.flatnonzero(world.mdp.terminal).tolist()
        states = range(len(world.outline.legal) if share else 0)
        stopped = {stop.state // share for stop in stops if stop.state in states}
        places = [_places(some) for some in ([s // share for s in route], starts, ends)]
        found = visits(record), differences(record), _places(sorted(stopped)), replay(record)
        return Scene(record, sheet, values, best, places[0], places[1], places[2], *found)


def _places(numbers: list[int]) -> Places:
    return np.array(numbers, np.intp)


def _by_place(record: Record, rows: QTable, q: QTable) -> tuple[Any, Any]:
    world, values, best = record.world, rows.max(axis=1), nearly_best(rows)
    assert world
    legal = world.outline.legal[:: len(q) // len(rows)]
    is_untouched = ((rows == record.settings.initial) | ~legal).all(axis=1)
    is_blank = is_untouched | ~np.isfinite(values)
    if isinstance(world, World):
        is_blank |= values < OUT_OF_REACH
    is_even = (best == legal).all(axis=1) & (legal.sum(axis=1) > 1)
    return np.where(is_blank, np.nan, values), best & ~(is_blank | is_even)[:, None]
