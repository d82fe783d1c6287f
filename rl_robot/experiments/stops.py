"""The run folder's log of what the guard did to the base, and why."""

import time
from dataclasses import dataclass
from pathlib import Path

from rl_robot import wire

STOPS = "stops.jsonl"
STOP, HOLD, BRAKE, CLEAR = "stop", "hold", "brake", "clear"


@dataclass(frozen=True)
class GuardEvent:
    time: float  # s since 1970
    kind: str  # CLEAR ends the one before.
    cause: str = ""
    episode: int = 0  # The one under way.
    steps: int = 0  # The run's, so far.
    state: int = -1  # The robot's last, if it is in an episode.


def kind_of(status: wire.GuardStatus) -> str:
    if status.ready:
        return BRAKE if status.reason else CLEAR
    return STOP if status.needs_start else HOLD


class StopLog:
    """It leaves out the wait for the first start, and that for a new scan after a teleport."""

    def __init__(self, teleports: bool) -> None:
        self._teleports = teleports
        self._last: tuple[str, str] | None = None

    def note(
        self, folder: Path, status: wire.GuardStatus, episode: int, steps: int, state: int
    ) -> None:
        """`state` is negative between episodes."""
        now = kind_of(status), status.reason
        is_placing = self._teleports and state < 0 and now[0] == HOLD
        if is_placing or (self._last is None and not status.ready):
            return
        if now != (self._last or (CLEAR, "")):
            event = GuardEvent(round(time.time(), 3), *now, episode, steps, state)
            _append_line(folder / STOPS, wire.encode(event))
        self._last = now


def _append_line(path: Path, line: str) -> None:
    """Start on a new line, even if a crash or a full disk truncated the last one."""
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(separator + line.encode() + b"\n")
