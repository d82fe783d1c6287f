"""Overhearing the updates of an agent that runs as plain Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from rl_robot.compiling import uncompiled_only


class Update(NamedTuple):
    state: int
    action: int
    before: float
    alpha: float
    reward: float
    gamma: float
    future: float
    after: float


_HEARD: ContextVar[list[Update] | None] = ContextVar("heard", default=None)


@uncompiled_only
def announce(*numbers: float) -> None:
    """Takes the fields of an Update."""
    if (heard := _HEARD.get()) is not None:
        heard.append(Update._make(numbers))


@contextmanager
def overheard() -> Iterator[list[Update]]:
    heard: list[Update] = []
    token = _HEARD.set(heard)
    try:
        yield heard
    finally:
        _HEARD.reset(token)
