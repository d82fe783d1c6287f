"""The layout of rl/state, rl/action, rl/episode and rl/guard: JSON in a std_msgs/String.

docs/topics.md explains the handshake. Readers ignore keys that they do not know, and a writer
leaves out those at their default, so a field can be added without a new version.
"""

import json
import math
import types
import typing
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from typing import Any

from rl_robot.errors import MalformedMessage
from rl_robot.spaces import LEAVE as LEAVE
from rl_robot.spaces import RESET as RESET

VERSION = 1
MAX_MESSAGE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Outcome:
    """What came of the action that answered step `step` of robot run `run`."""

    run: str
    step: int
    state: int
    action: int
    next_state: int
    reward: float = 0.0
    duration: float = 0.0  # s on the base's clock
    terminated: bool = False
    truncated: bool = False
    aborted: bool = False  # Cut short by a fault or a pause: it says nothing of the world.
    homing: bool = False  # The robot chose this move itself, on its way back to the start.
    cause: str = ""  # Why it was aborted.


@dataclass(frozen=True)
class State:
    run: str  # New each time the robot node starts.
    step: int
    state: int
    actions: list[str]
    world: dict[str, Any]  # The world's fingerprint.
    start: list[float]  # As the start and goal settings take them.
    goal: list[float]
    new_goal: bool = False  # The goal came on goal_pose, and not from the robot's settings.
    in_episode: bool = False  # When false, the only way on is RESET.
    outcome: Outcome | None = None
    learner: str = ""  # The learner that the robot obeys.
    legal: list[bool] | None = None  # None: all actions.
    observation: list[float] | None = None
    edges: list[list[int]] | None = None  # [cell, move, open] for each move seen by laser.
    hardware: bool = False  # The robot node drives a real base.


@dataclass(frozen=True)
class Action:
    run: str
    step: int
    action: str  # One of the state's `actions`, RESET or LEAVE.
    learner: str = ""  # Empty from a person, who is not asked for a heartbeat.


@dataclass(frozen=True)
class Episode:
    episode: int
    steps: int
    reward: float
    terminated: bool
    total_steps: int
    robot_seconds: float = 0.0

    @staticmethod
    def of(row: tuple[Any, ...]) -> "Episode":
        """From a row of episodes.csv."""
        return Episode(row[0], row[1], row[2], bool(row[3]), *row[4:])


@dataclass(frozen=True)
class GuardStatus:
    ready: bool
    reason: str = ""
    needs_start: bool = False
    started: bool = False  # rl/start has been called, and nothing has stopped the robot since.
    guard: str = ""  # Names the guard. An older guard's name sorts first.
    limits: dict[str, Any] | None = None  # Its settings that no other node applies.
    simulated: bool = False  # It commands a simulated base.

    @property
    def explanation(self) -> str:
        return f"{self.reason}; call rl/start to go on" if self.needs_start else self.reason


def encode(message: Any) -> str:
    return json.dumps({"v": VERSION, **_as_dict(message)}, default=_as_dict)


def _as_dict(message: Any) -> dict[str, Any]:
    values = vars(message)
    return {
        key: values[key] for key, _, default in _layout(message.__class__) if values[key] != default
    }


def decode[Message](kind: type[Message], text: str) -> Message:
    try:
        if len(text) > MAX_MESSAGE_CHARACTERS:
            raise ValueError(f"it is over {MAX_MESSAGE_CHARACTERS:,} characters long")
        document = json.loads(text)
        if isinstance(document, dict) and document.get("v", VERSION) != VERSION:
            raise ValueError(f"it has layout version {document['v']}, and this node {VERSION}")
        return typing.cast(Message, _checked(kind, document, "the message"))
    except json.JSONDecodeError as error:
        raise MalformedMessage(
            f"malformed {kind.__name__} message: it is not JSON ({error})"
        ) from None
    except (ValueError, RecursionError, OverflowError) as error:
        raise MalformedMessage(f"malformed {kind.__name__} message: {error}") from None


@cache
def _layout(kind: Any) -> list[tuple[str, Any, Any]]:
    return [(field.name, field.type, field.default) for field in fields(kind)]


def _checked(kind: Any, value: Any, name: str) -> Any:
    if type(value) is kind and (kind is not float or math.isfinite(value)):
        return value
    if kind in (int, float) and type(value) in (int, float):
        if math.isfinite(value) and kind(value) == value:
            return kind(value)
    elif isinstance(kind, types.UnionType):
        return None if value is None else _checked(kind.__args__[0], value, name)
    elif isinstance(value, dict) and isinstance(kind, type) and is_dataclass(kind):
        found = {}
        for key, field_kind, default in _layout(kind):
            if key in value:
                found[key] = _checked(field_kind, value[key], f"'{key}'")
            elif default is MISSING:
                raise ValueError(f"{name} lacks '{key}'")
        return kind(**found)
    elif type(value) is typing.get_origin(kind):
        items = isinstance(value, list)
        return [_checked(kind.__args__[0], item, name) for item in value] if items else value
    wanted = "a finite number" if kind is float else f"of type {kind.__name__}"
    raise ValueError(f"{name} must be {wanted}, not {value!r:.40}")
