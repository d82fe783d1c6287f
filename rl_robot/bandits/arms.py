"""A bandit's arms, as the `arms` setting describes them."""

import math
import re
from typing import Any, NamedTuple

from rl_robot.errors import did_you_mean
from rl_robot.values import Number

MAX_ARMS = 1000
MAX_REWARD = 1e15  # Sums of such rewards never overflow.
REWARD = Number(-MAX_REWARD, MAX_REWARD)
SPREAD = Number(0, MAX_REWARD)

_MOST_ENTRIES = 100  # Payouts or waypoints of one arm.
_CHANCE = Number(0, 1)
_FORMS = {
    "gaussian": "'NAME gaussian MEAN SD'",
    "bernoulli": "'NAME bernoulli CHANCE'",
    "pays": "'NAME pays REWARD at CHANCE, REWARD at CHANCE...'",
    "via": "'NAME via X,Y X,Y...'",
}


class Arm(NamedTuple):
    name: str
    kind: str = ""  # A key of _FORMS. Empty for an arm that only someone else can pull.
    mean: float = 0.0
    sd: float | None = None
    pairs: tuple[tuple[float, float], ...] = ()  # Each payout and its chance, or each waypoint.


def entries(value: Any) -> list[str]:
    """A list, or text with commas. A comma before a number is part of its entry."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise ValueError("a list of lines of text")
    text = " ".join(",".join(map(str, items)).split()).strip("[], ")
    return [entry.strip(", ") for entry in re.split(r", ?(?=[^\W\d])", text)]


def arm_list(value: Any) -> int | tuple[str, ...]:
    """The parser of the setting: a count, or a line for each arm."""
    lines = tuple(entries(value))
    if len(lines) == 1 and not lines[0][:1].isalpha():
        try:
            return int(Number(2, MAX_ARMS, whole=True)(lines[0]))
        except ValueError as wanted:
            raise ValueError(f"{wanted}, or a list of names that begin with a letter") from None
    if not 2 <= len(lines) <= MAX_ARMS:
        raise ValueError(f"a list of 2 to {MAX_ARMS} arms")
    arms = [arm_of(line) for line in lines]
    names, kinds = [arm.name.lower() for arm in arms], {arm.kind for arm in arms}
    if "via" in kinds and kinds - {"via", ""}:
        raise ValueError("either routes, whose reward is their time, or arms with payouts")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"named apart ('{twice}' is there twice)")
    return lines


def arm_of(line: str) -> Arm:
    """The name keeps its letter case, since other nodes compare it with their own."""
    name, *words = line.replace(",", " ").split() or [""]
    if not re.fullmatch(r"[^\W\d_][\w-]{0,63}", name):
        raise ValueError(
            f"named by a letter, then up to 63 letters, digits, - or _ (see '{line:.40}')"
        )
    if not words:
        return Arm(name)
    kind, *words = map(str.lower, words)
    if kind not in _FORMS:
        forms = ", ".join(_FORMS.values())
        raise ValueError(f"'NAME' or one of {forms} (see '{line:.40}'{did_you_mean(kind, _FORMS)})")
    try:
        if kind == "gaussian" and re.search(r"\d,\d", line):  # 1,5 is 1.5, or a mean and an SD.
            raise ValueError("a point for decimals, and a space between numbers")
        return _described(name, kind, words)
    except ValueError as wanted:
        raise ValueError(f"of the form {_FORMS[kind]} ('{name}' needs {wanted})") from None


def _described(name: str, kind: str, words: list[str]) -> Arm:
    if kind == "gaussian" and len(words) in (1, 2):
        return Arm(name, kind, REWARD(words[0]), SPREAD(words[1]) if words[1:] else None)
    if kind == "bernoulli" and len(words) == 1:
        return Arm(name, kind, _CHANCE(words[0]))
    if kind == "pays" and len(words) % 3 == 0 and set(words[1::3]) == {"at"}:
        table = _pairs(map(REWARD, words[::3]), map(_CHANCE, words[2::3]))
        left = 1 - math.fsum(chance for _, chance in table)
        if left < -1e-9:
            raise ValueError(f"chances that sum to at most 1, and they sum to {1 - left:g}")
        mean = math.fsum(payout * chance for payout, chance in table)
        return Arm(name, kind, mean, pairs=(*table, (0.0, left)) if left > 1e-9 else table)
    if kind == "via" and words and len(words) % 2 == 0:
        return Arm(name, kind, pairs=_pairs(map(REWARD, words[::2]), map(REWARD, words[1::2])))
    raise ValueError("just those words and numbers, with a point for decimals")


def _pairs(firsts: Any, seconds: Any) -> tuple[tuple[float, float], ...]:
    pairs = tuple(zip(firsts, seconds, strict=True))
    if len(pairs) > _MOST_ENTRIES:
        raise ValueError(f"at most {_MOST_ENTRIES} of them")
    return pairs
