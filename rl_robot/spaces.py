"""What a state is made of, and what the actions are, as the `state` and `actions` settings say."""

import bisect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

CELL, HEADING = "cell", "heading"
MOVES = ("north", "east", "south", "west")  # North is up in the image.
RESET = "reset"  # An answer that means: go to the start, and begin an episode.
LEAVE = "leave"  # An answer that only acknowledges: the learner is done.

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SECTOR = re.compile(rf"laser ({_NUMBER}) to ({_NUMBER}) at((?: {_NUMBER})+)", re.IGNORECASE)
_FIELD = re.compile(
    rf"(/?[a-z_]\w*(?:/[a-z_]\w*)*)((?:\.[a-z]\w*|\[-?\d+\])+) at((?: {_NUMBER})+)",
    re.IGNORECASE | re.ASCII,
)
_COMMAND = re.compile(rf"([a-z][\w-]*) ({_NUMBER}) ({_NUMBER})", re.ASCII)


class Sector(NamedTuple):
    """The distance from the robot's centre to the nearest laser return between two bearings."""

    first: float  # Degrees to the left of straight ahead.
    last: float
    edges: tuple[float, ...]


class TopicField(NamedTuple):
    topic: str
    path: str  # Such as ".twist.linear.x" or ".data[2]".
    edges: tuple[float, ...]


class Blocked(NamedTuple):
    """1 if the last action was blocked. It lets a fixed policy try something else."""

    edges: tuple[float, ...] = (0.5,)


Reading = Sector | TopicField | Blocked


class Command(NamedTuple):
    name: str
    forward: float  # m/s
    turn: float  # rad/s, to the left


def _items(value: Any) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else value
    if not isinstance(parts, Sequence) or not all(isinstance(part, str) for part in parts):
        raise ValueError("a list of texts")
    return [" ".join(part.split()) for part in parts if part.strip()]


def _reading(text: str) -> Reading:
    if text.lower() == "blocked":
        return Blocked()
    found = _SECTOR.fullmatch(text) or _FIELD.fullmatch(text)
    if not found:
        raise ValueError(
            "a list of: cell, heading, blocked, 'laser FROM to TO at EDGE...', "
            "'TOPIC.FIELD at EDGE...'"
        )
    edges = tuple(map(float, found[3].split()))
    if list(edges) != sorted(set(edges)) or not all(map(math.isfinite, edges)):
        raise ValueError(f"rising in its bin edges, unlike '{text}'")
    if found.re is _FIELD:
        return TopicField(found[1], found[2].lower(), edges)
    first, last = float(found[1]), float(found[2])
    if not (-360 <= first < last <= min(360, first + 360) and edges[0] > 0):
        raise ValueError(f"rising degrees and positive metres in a laser sector, unlike '{text}'")
    return Sector(first, last, edges)


def _command(text: str) -> Command:
    found = _COMMAND.fullmatch(text)
    if not found or found[1] in (RESET, LEAVE):
        raise ValueError("'moves', or a list of 'NAME FORWARD TURN' in m/s and rad/s")
    return Command(found[1], float(found[2]), float(found[3]))


def state_parts(value: Any) -> tuple[str, ...]:
    """The `state` setting, with the cell and the heading first."""
    items = _items(value)
    places = [name for name in (CELL, HEADING) if name in map(str.lower, items)]
    readings = [item for item in items if item.lower() not in places]
    if not places + list(map(_reading, readings)):
        raise ValueError("at least one part, such as cell")
    return (*places, *readings)


def action_list(value: Any) -> tuple[str, ...]:
    items = [item.lower() for item in _items(value)]
    if items != ["moves"] and len({_command(item).name for item in items}) < max(len(items), 2):
        raise ValueError("two or more commands with different names")
    return tuple(items)


@dataclass(frozen=True)
class Spaces:
    """A state's number has one digit for each part: the cell, the heading, then each reading."""

    parts: tuple[str, ...]
    cells: int  # 1 where the cell is no part of the state.
    headings: int  # Likewise.
    readings: tuple[Reading, ...]
    commands: tuple[Command, ...]  # Empty for grid moves.

    @staticmethod
    def of(state: tuple[str, ...], actions: tuple[str, ...], cells: int) -> "Spaces":
        return Spaces(
            parts=state,
            cells=cells if CELL in state else 1,
            headings=len(MOVES) if HEADING in state else 1,
            readings=tuple(_reading(part) for part in state if part not in (CELL, HEADING)),
            commands=() if actions == ("moves",) else tuple(map(_command, actions)),
        )

    @property
    def states(self) -> int:
        bins = (len(reading.edges) + 1 for reading in self.readings)
        return self.cells * self.headings * math.prod(bins)

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(command.name for command in self.commands) or MOVES

    @property
    def is_grid(self) -> bool:
        """Whether the map alone says what each action does to the state."""
        return CELL in self.parts and not self.readings and not self.commands

    def number(self, cell: int, heading: int, values: Sequence[float] = ()) -> int:
        """A value that equals a bin edge falls in the bin above it."""
        state = cell % self.cells * self.headings + heading % self.headings
        for reading, value in zip(self.readings, values, strict=True):
            state = state * (len(reading.edges) + 1) + bisect.bisect_right(reading.edges, value)
        return state


def field_getter(path: str) -> Callable[[Any], Any]:
    """Follows a TopicField's path into a message."""
    steps = re.findall(r"\.(\w+)|\[(-?\d+)\]", path)

    def get(value: Any) -> Any:
        for name, index in steps:
            value = getattr(value, name) if name else value[int(index)]
        return value

    return get
