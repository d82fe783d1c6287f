"""The chance that a move is open, from how it was last seen and how often it has been open.

Doors change together: at night, at lunch, when a lecture ends. So a sighting is trusted until
some door is caught having changed. Such an upheaval makes every older sighting stale, and
leaves only the counts. Between upheavals a sighting fades as fast as its own door has proved
fickle, and never not at all, so a shut shortcut is rechecked.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, inlined
from rl_robot.learning.floor.routes import Routes, edge_of, state_after

UNSEEN, OPEN, SHUT = 0, 1, 2

EDGE = np.dtype(
    [
        ("now", "i1"),  # What was last seen on this trip.
        ("before", "i1"),  # And on the last trip that saw it.
        ("bumps", "i4"),  # On this trip, since it was last seen open.
        ("staleness", "f4"),  # The chance that it has been redrawn since `before`.
        ("detour", "f4"),  # What it cost to go round, when it was shut.
        ("opens", "f4"),
        ("shuts", "f4"),
        ("looks", "f4"),
        ("flips", "f4"),  # Looks that found it otherwise than the one before.
    ],
    align=True,
)
BUILDING = np.dtype(
    [
        ("flips", "i8"),  # Trusted sightings that this trip has overturned.
        ("upheavals", "f8"),
        ("trips", "f8"),
        ("reopened", "f8"),  # Of the stale shut edges that were seen again,
        ("rechecked", "f8"),  # and all of those.
    ]
)

_FADING = 0.003  # The least chance, on each trip, that a door changes by itself.
_PRIOR_FLIPS = 0.05  # What was seen shut only once may have been a passer-by.
_PRIOR_WEIGHT = 2.0  # Sightings of one door that count for as much as the building's experience.
_POOL_WEIGHT = 10.0  # Rechecks that count for as much as the first guess.
_HORIZON = 8.0  # Trips. No find is counted on for longer.
_CAUTION = 1.0  # Moves. Detours are measured roughly, so long odds need a clear gain.


class Doors(NamedTuple):
    edges: NDArray[Any]  # EDGE records
    building: NDArray[Any]  # One BUILDING record.
    reopening: float  # The first guess at the share of shut edges that an upheaval opens.

    @staticmethod
    def create(edges: int, has_map: bool) -> "Doors":
        """What the map shows open and is shut is a door. With no map it is most likely a wall."""
        return Doors(np.zeros(edges, EDGE), np.zeros(1, BUILDING), 0.6 if has_map else 0.01)


@inlined
def last_seen(doors: Doors, edge: int) -> int:
    record = doors.edges[edge]
    return record["now"] if record["now"] != UNSEEN else record["before"]


@inlined
def is_way(doors: Doors, neighbour: NDArray[np.int32], cell: int, move: int) -> bool:
    exists = neighbour[cell, move] != cell
    return exists and last_seen(doors, edge_of(neighbour, cell, move)) != SHUT


@inlined
def note(doors: Doors, edge: int, status: int) -> bool:
    """Returns whether that makes this trip an upheaval, or takes one back."""
    record, building = doors.edges[edge], doors.building[0]
    was_upheaval = building["flips"] > 0
    if record["before"] != UNSEEN and record["staleness"] < 0.5:
        had_flipped = record["now"] != UNSEEN and record["now"] != record["before"]
        building["flips"] += 1 * (status != record["before"]) - 1 * had_flipped
    record["now"] = status
    record["bumps"] *= status == SHUT
    return was_upheaval != (building["flips"] > 0)


@inlined
def _upheaval_rate(doors: Doors) -> float:
    return doors.building[0]["upheavals"] / (doors.building[0]["trips"] + 1)


@inlined
def _fickleness(record: Any) -> float:
    """Its flips, as a share of those of a door that is redrawn on every trip."""
    share = (record["opens"] + 2) / (record["opens"] + record["shuts"] + 4)
    expected = 2 * share * (1 - share) * max(record["looks"], 1.0)
    return min(1.0, (record["flips"] + _PRIOR_FLIPS) / expected)


@inlined
def chance_open(doors: Doors, edge: int) -> float:
    record, building = doors.edges[edge], doors.building[0]
    if record["now"] != UNSEEN or record["shuts"] == 0:
        return 1.0 * (record["now"] != SHUT)
    usual = (building["reopened"] + _POOL_WEIGHT * doors.reopening) / (
        building["rechecked"] + _POOL_WEIGHT
    )
    counted = record["opens"] + max(record["shuts"] - 1, 0.0)  # One shut made it a door at all.
    share = (record["opens"] + _PRIOR_WEIGHT * usual) / (counted + _PRIOR_WEIGHT)
    # A rare upheaval will show at some other door first, so only frequent ones are forestalled.
    trust = (1 - record["staleness"]) * (1 - _upheaval_rate(doors) ** 2) * (building["flips"] == 0)
    return trust * (record["before"] == OPEN) + (1 - trust) * share


@inlined
def risk(doors: Doors, edge: int, unit: float) -> float:
    """What it costs to count on a move: the detour, by the chance that it is shut.

    Finding a door open pays on every trip until it is redrawn. That lengthens the odds at
    which a look is worth while.
    """
    chance = chance_open(doors, edge)
    if chance == 0 or chance == 1:
        return 0.0 if chance else np.inf
    redraws = max(_upheaval_rate(doors), _fickleness(doors.edges[edge]))
    odds = chance / (1 - chance) * max(1.0, 1 / (redraws + 1 / _HORIZON))
    return doors.edges[edge]["detour"] / (1 + odds) + _CAUTION * unit / odds


@compiled
def note_detours(doors: Doors, routes: Routes, at_most: float) -> None:
    """The costs to go from the two sides of a shut door differ by the way round it."""
    for edge in range(len(doors.edges)):
        cell, move = edge // 2, 1 + edge % 2
        if doors.edges[edge]["now"] == SHUT:
            here = state_after(routes, routes.neighbour[cell, move], (move + 2) & 3)
            gap = abs(routes.cost_to_go[here] - routes.cost_to_go[state_after(routes, cell, move)])
            if gap < at_most:
                doors.edges[edge]["detour"] = gap + 2 * routes.turns[2]


@compiled
def end_trip(doors: Doors, kept: float) -> None:
    """Count each edge as it was last seen, so that a passer-by who left counts for nothing."""
    building = doors.building[0]
    upheaval, building["flips"] = building["flips"] > 0, 0
    building["upheavals"] = kept * building["upheavals"] + upheaval
    building["trips"] = kept * building["trips"] + 1
    building["reopened"] *= kept
    building["rechecked"] *= kept
    for record in doors.edges:
        now, before = record["now"], record["before"]
        if upheaval or before == UNSEEN:
            record["staleness"] = 1
        news = record["staleness"] * (now != UNSEEN)  # A trusted sighting, repeated, is no news.
        record["opens"] = kept * record["opens"] + news * (now == OPEN)
        record["shuts"] = kept * record["shuts"] + news * (now == SHUT)
        building["rechecked"] += news * (before == SHUT)
        building["reopened"] += news * (before == SHUT and now == OPEN)
        if now != UNSEEN:
            record["looks"] = kept * record["looks"] + 1
            record["flips"] = kept * record["flips"] + (before != UNSEEN and now != before)
            record["before"], record["staleness"] = now, 0
        # Squared, since a rare flip is more likely part of an upheaval than the door's own.
        record["staleness"] += (_FADING + _fickleness(record) ** 2) * (1 - record["staleness"])
        record["staleness"] = min(record["staleness"], 1)
        record["now"], record["bumps"] = UNSEEN, 0
