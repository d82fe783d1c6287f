"""How slow each move is: its measured time over the time that it should take on clear floor.

A slow move makes its untried neighbours suspect, so a slow room is learned from one crossing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, inlined
from rl_robot.learning.floor.doors import Doors, is_way
from rl_robot.learning.floor.routes import edge_of

EDGE = np.dtype([("own", "f8"), ("timings", "f8"), ("nearby", "f8"), ("weight", "f8")])

_RADIUS = 6  # Cells to which a timing spreads.
_FALL_OFF, _THROUGH_A_DOOR = 0.6, 0.1  # What is left of its weight after a cell, and a doorway.
_USUAL_WEIGHT = 0.01
_MOST_TIMINGS = 2  # Older ones give way, so that a change shows within a trip or two.
_MOST_WEIGHT = 4.0
_SUSPICION_KEPT = 0.96  # Of that weight, each trip, so that untried floor is tried in the end.
_SURPRISE = 0.1  # A share of the expected time.
_CLEAR_TIMINGS = 30  # Assumed at the outset, so that one slow corridor is not taken as usual.
_BINS, _BINS_PER_DOUBLING = 64, 8  # From a quarter of the clear time up.


class Pace(NamedTuple):
    edges: NDArray[Any]  # EDGE records
    usual: NDArray[np.float64]  # One number: the pace of floor that nothing is known of.
    histogram: NDArray[np.float64]  # bins x 2: the count and the sum of first timings
    reached: NDArray[np.int64]  # The cells that the last timing spread to.
    weights: NDArray[np.float64]  # By cell; zero outside `measure`.

    @staticmethod
    def create(cells: int) -> "Pace":
        reached = np.zeros(2 * (_RADIUS + 2) ** 2, np.int64)
        edges, histogram = np.zeros(2 * cells, EDGE), np.zeros((_BINS, 2))
        histogram[2 * _BINS_PER_DOUBLING] = _CLEAR_TIMINGS
        return Pace(edges, np.ones(1), histogram, reached, np.zeros(cells))


@inlined
def expected_pace(pace: Pace, edge: int) -> float:
    record, usual = pace.edges[edge], pace.usual[0]
    if record["timings"]:
        return record["own"]
    return usual + (record["nearby"] - usual) * record["weight"] / (
        record["weight"] + _USUAL_WEIGHT
    )


@inlined
def measure(
    pace: Pace, doors: Doors, neighbour: NDArray[np.int32], cell: int, move: int, ratio: float
) -> int:
    """Take in a timing. Returns how many cells of `reached` have moves whose pace has changed."""
    record = pace.edges[edge_of(neighbour, cell, move)]
    is_news = record["timings"] == 0 or abs(ratio - record["own"]) > _SURPRISE * record["own"]
    if record["timings"] == 0:
        place = min(max(int(_BINS_PER_DOUBLING * np.log2(4 * ratio) + 0.5), 0), _BINS - 1)
        pace.histogram[place, 0] += 1
        pace.histogram[place, 1] += ratio
    record["timings"] = min(record["timings"] + 1, _MOST_TIMINGS)
    record["own"] += (ratio - record["own"]) / record["timings"]
    pace.reached[0], pace.reached[1] = cell, neighbour[cell, move]
    return _spread(pace, doors, neighbour, ratio) if is_news else 2


@inlined
def _spread(pace: Pace, doors: Doors, neighbour: NDArray[np.int32], ratio: float) -> int:
    """Breadth-first from the move's two cells. The weight falls, most of all in doorways."""
    reached, weights = pace.reached, pace.weights
    weights[reached[0]] = weights[reached[1]] = 1.0
    head, tail = 0, 2
    while head < tail:
        cell, head, ways = reached[head], head + 1, 0
        for move in range(4):
            ways += (1 + 3 * (move % 2)) * is_way(doors, neighbour, cell, move)
        in_doorway = ways == 2 or ways == 8  # Open only north and south, or only east and west.
        onward = weights[cell] * _FALL_OFF * (_THROUGH_A_DOOR if in_doorway else 1.0)
        for move in range(4):
            beyond = neighbour[cell, move]
            if is_way(doors, neighbour, cell, move):
                _hear(pace.edges[edge_of(neighbour, cell, move)], ratio, onward)
                if weights[beyond] == 0 and onward > _FALL_OFF**_RADIUS:
                    weights[beyond], reached[tail], tail = onward, beyond, tail + 1
    for i in range(tail):
        weights[reached[i]] = 0.0
    return tail


@inlined
def _hear(record: Any, ratio: float, weight: float) -> None:
    """Speeds are averaged, and not times, so floor between the fast and the slow gets tried."""
    share, before = weight / (record["weight"] + weight), record["nearby"] or ratio
    record["nearby"] = 1 / (share / ratio + (1 - share) / before)
    record["weight"] = min(record["weight"] + weight, _MOST_WEIGHT)


@compiled
def end_trip(pace: Pace, kept: float) -> None:
    """The usual pace is the lower quartile, and what was measured fades towards it."""
    left = pace.histogram[:, 0].sum() / 4
    for place in range(_BINS):
        count = pace.histogram[place, 0]
        if 0 < left <= count:
            pace.usual[0] = pace.histogram[place, 1] / count
        left -= count
    usual = pace.usual[0]
    for record in pace.edges:
        if record["weight"]:
            record["own"] = usual + (record["own"] - usual) * kept
            record["nearby"] = usual + (record["nearby"] - usual) * kept
            record["weight"] *= _SUSPICION_KEPT
