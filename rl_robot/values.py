"""Parsers from what a user typed, or ROS delivered, to a checked value.

Each raises ValueError with the words that follow "must be", such as "a number from 0 to 1".
"""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rl_robot.errors import UserError

Parser = Callable[[Any], Any]

_LONGEST_NAME, _LONGEST_PATH = 255, 4095  # Bytes. Past these, even asking for a file raises.


def parse(name: str, value: Any, parser: Parser) -> Any:
    try:
        return parser(value)
    except ValueError as wanted:
        raise UserError(f"{name} must be {wanted}, not {value!r:.60}") from None


def _as_float(value: Any) -> float:
    """NaN for anything that is not a number, since NaN fails every range check."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    whole: bool = False
    above: bool = False  # Leaves out `low` itself.
    metavar = "N"

    def __call__(self, value: Any) -> float:
        number = _as_float(value)
        in_range = self.low <= number <= self.high and not (self.above and number == self.low)
        if not in_range or (self.whole and not number.is_integer()):
            raise ValueError(str(self))
        return int(number) if self.whole else number

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if self.above:
            return f"{kind} above {self.low:g} and at most {self.high:g}"
        return f"{kind} from {self.low:g} to {self.high:g}"


FIRST_EPISODES = Number(1, 1e6, whole=True)
SEEDS = Number(1, 1e6, whole=True)
WORKERS = Number(1, 1024, whole=True)


@dataclass(frozen=True)
class Numbers:
    """A fixed count of numbers, as a list or as text with commas."""

    metavar: str  # Their names, such as "X,Y".

    def __call__(self, value: Any) -> tuple[float, ...]:
        parts = value.strip("[]() ").split(",") if isinstance(value, str) else value
        numbers = tuple(map(_as_float, parts)) if hasattr(parts, "__len__") else ()
        if len(numbers) != len(self.metavar.split(",")) or not all(map(math.isfinite, numbers)):
            raise ValueError(f"the numbers {self.metavar}")
        return numbers


@dataclass(frozen=True)
class Interval(Numbers):
    low: float
    high: float

    def __call__(self, value: Any) -> tuple[float, ...]:
        first, last = super().__call__(value)
        if not self.low <= first <= last <= self.high:
            raise ValueError(f"two rising numbers from {self.low:g} to {self.high:g}")
        return first, last


@dataclass(frozen=True)
class OneOf:
    names: tuple[str, ...]

    def __call__(self, value: Any) -> str:
        name = str(value).strip().lower().replace("_", "-")
        if name not in self.names:
            raise ValueError(str(self))
        return name

    def __str__(self) -> str:
        return "one of " + ", ".join(self.names)


def flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "1", "1.0"):
        return True
    if word in ("false", "no", "off", "0", "0.0"):
        return False
    raise ValueError("true or false")


def path(value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or not str(value).strip() or "\0" in str(value):
        raise ValueError("a name or path")
    text = os.path.expanduser(os.fspath(value))
    whole = text.encode(errors="replace")
    if len(whole) > _LONGEST_PATH or max(map(len, whole.split(b"/"))) > _LONGEST_NAME:
        raise ValueError("a name or path that is short enough for a file")
    return text


def ros_name(value: Any) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", str(value), re.ASCII):
        raise ValueError("a ROS name: letters, digits and _, with / between its parts")
    return str(value)
