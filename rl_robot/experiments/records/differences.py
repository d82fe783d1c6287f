"""Where what a run has learned of a floor differs from the floor's map."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.steps import Log
from rl_robot.learning.floor.doors import SHUT as SEEN_SHUT
from rl_robot.learning.floor.doors import UNSEEN
from rl_robot.worlds.world import World

SHUT, REOPENED, SLOW, COSTLY = "shut", "reopened", "slow", "costly"

Moves = NDArray[Any]  # cells x moves. Above 0 where there is a difference, and its size.

_SLOW = 1.3  # Times the expected time. Less than that may be noise.
_COSTLY = 0.25  # In reward.
_FLUKE = 0.01  # Bumps show a move to be shut once slips would cause as many less often than this.


class Difference(NamedTuple):
    """Neighbouring moves of one kind."""

    kind: str
    moves: NDArray[np.intp]  # Rows of a cell and the cell beyond.
    size: float  # The median: times as long if slow, and the reward lost if costly.


def differences(record: Record) -> list[Difference] | None:
    """None if the run has neither a model nor a log to tell."""
    world = record.world
    if not (isinstance(world, World) and world.is_grid):
        return None
    if "doors.edges" in record.arrays:
        found = _of_map_dyna(record, world)
    elif record.log:
        found = _of_log(record.log, world)
    elif record.array("model.pairs") is not None:
        found = _of_model(record, world)
    else:
        return None
    return [one for kind, sizes in found.items() for one in _grouped(kind, sizes, world)]


def _of_map_dyna(record: Record, world: World) -> dict[str, Moves]:
    arrays, cells = record.arrays, np.arange(len(world.cells))[:, None]
    # As `routes.edge_of`: the northern or western cell owns an edge.
    owner = arrays["cell_of"][np.where([False, True, True, False], cells, world.cells.neighbour)]
    edge = 2 * owner + 1 - np.arange(4) % 2
    doors, pace = arrays["doors.edges"], arrays["pace.edges"]
    is_shut = np.where(doors["now"] == UNSEEN, doors["before"], doors["now"]) == SEEN_SHUT
    was_shut = (doors["before"] == SEEN_SHUT) | (doors["shuts"] > 0) | (doors["flips"] > 0)
    slowness = (pace["own"] / arrays["pace.usual"][0] * (pace["timings"] > 0))[edge]
    if slowness.any() and not record.header.get("has_map"):
        # It expects every move to be plain, but the map explains a long or a bent one.
        plain = arrays["routes.drives"].max()
        slowness *= plain / np.maximum(plain, world.timing.drives)
    tolls = arrays["tolls"][arrays["cell_of"]]
    return {
        SHUT: is_shut[edge],
        REOPENED: (was_shut & ~is_shut)[edge],
        SLOW: slowness * (slowness >= _SLOW),
        COSTLY: tolls * (tolls >= _COSTLY),
    }


def _of_log(log: Log, world: World) -> dict[str, Moves]:
    steps, headings = log.steps[~log.steps["aborted"]], world.spaces.headings
    stays = steps["state"] // headings == steps["next_state"] // headings
    pair = 4 * steps["state"] + steps["action"]
    # A bump is charged obstacle_wait even if it took no time, and that is not a hazard.
    seconds = np.where(stays, -steps["reward"], steps["duration"])
    return _of_tries(world, pair, np.ones(len(pair)), 1.0 * stays, steps["reward"], seconds)


def _of_model(record: Record, world: World) -> dict[str, Moves]:
    model: dict[str, Any] = {
        name: record.array(f"model.{name}")
        for name in ("size", "pairs", "visits", "next_state", "counts")
    }
    rows = np.flatnonzero(model["visits"][: model["size"][0]])
    if (tried_at := record.array("tried_at")) is not None:  # Dyna-Q+ imagines the untried, too.
        rows = rows[tried_at[model["pairs"]["state"][rows], model["pairs"]["action"][rows]] > 0]
    pairs, after = model["pairs"][rows], model["next_state"][:, rows]
    in_use = np.arange(len(after))[:, None] < pairs["outcomes"]
    stays = (model["counts"][:, rows] * (in_use & (after == pairs["state"]))).sum(axis=0)
    pair, tries = 4 * pairs["state"].astype(np.int64) + pairs["action"], model["visits"][rows]
    return _of_tries(world, pair, tries, stays, tries * pairs["mean_reward"], seconds=None)


def _of_tries(
    world: World, pair: Any, tries: Any, stays: Any, reward: Any, seconds: Any | None
) -> dict[str, Moves]:
    """The arrays hold sums, for 4 * state + action. A model has no `seconds`; a log has."""
    mapped, headings = replace(world, changes=()).mdp, world.spaces.headings
    # The dearest outcome, since a few tries may all have slipped.
    expected = -mapped.reward.reshape(mapped.legal.size, -1).min(axis=1)[pair]
    is_timed, slip = world.settings.reward == "seconds", world.settings.slip
    if seconds is not None and is_timed and headings == 1:
        # A base turns, though the state knows nothing.
        expected = expected + world.timing.turns.max()
    move = pair // (4 * headings) * 4 + pair % 4
    base_cost = tries * expected  # All that exceeds it is reported as costly, not as slow.
    if is_timed and seconds is not None:
        base_cost = seconds
    elif is_timed and not world.has_hazards:
        base_cost = -reward
    tries, stays, cost, base_cost, expected = (
        np.bincount(move, part, 4 * len(world.cells)).reshape(-1, 4)
        for part in (tries, stays, -reward, base_cost, tries * expected)
    )
    # Under slip, a shut move may lead sideways. So only bumps beyond all slips' odds count.
    is_bumped = stays > 0
    if slip:
        from scipy.special import betainc  # SciPy is slow to import.

        odds = betainc(np.maximum(stays, 1), tries - stays + 1, slip)
        is_bumped &= odds < _FLUKE / max(1, int(np.count_nonzero(tries)))
    is_shut = is_bumped & (stays >= (1 - slip) * tries * (0.5 if slip else 0.999))
    ratio = base_cost / np.maximum(expected, 1e-9) * ~is_bumped
    toll = (cost - base_cost) / np.maximum(tries, 1) * ~is_bumped
    return {
        SHUT: is_shut,
        REOPENED: is_bumped & ~is_shut,
        SLOW: ratio * (ratio >= _SLOW),
        COSTLY: toll * (toll >= _COSTLY),
    }


def _grouped(kind: str, sizes: Moves, world: World) -> list[Difference]:
    """The largest first."""
    neighbour = world.cells.neighbour
    cell, move = np.nonzero((sizes > 0) & (neighbour != np.arange(len(neighbour))[:, None]))
    if not len(cell):
        return []
    from scipy.ndimage import label  # SciPy is slow to import.

    ends = np.sort(np.stack([cell, neighbour[cell, move]], axis=1), axis=1)
    state_at = world.cells.state_at
    group = label(np.isin(state_at, ends), np.ones((3, 3)))[0][state_at >= 0][cell]
    order, size = np.argsort(group, kind="stable"), sizes[cell, move]
    found = [
        Difference(kind, np.unique(ends[rows], axis=0), float(np.median(1.0 * size[rows])))
        for rows in np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    ]
    return sorted(found, key=lambda one: -len(one.moves))
