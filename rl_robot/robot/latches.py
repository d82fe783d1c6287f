"""Latched alarms: each holds until its own source releases it, or a person resets it."""

from dataclasses import dataclass, field

from rl_robot import wire
from rl_robot.errors import MalformedMessage
from rl_robot.robot.guard import EMERGENCY_STOP

_REPEAT_TIMEOUT = 1.0  # s after an active signal during which its source counts as pressed.


@dataclass(frozen=True)
class Sender:
    """What the middleware reports about the origin of a message."""

    source: str = ""  # The publisher's id. Jazzy's rclpy does not report it.
    sequence: int | None = None  # Counts that publisher's messages.
    candidates: list[str] = field(default_factory=list)  # Ids of publishers that may have sent it.


@dataclass
class Latch:
    alarm: str
    sender: Sender  # Of the latest active signal.
    is_ambiguous: bool = False  # Several publishers may have set it, so none can release it.
    is_pressed: bool = True  # No message may have been its sender's release.


@dataclass(frozen=True)
class _StoredLatches:
    latches: list[Latch]


class AlarmLatches:
    def __init__(self) -> None:
        self._latches: dict[tuple[str, str], Latch] = {}  # By alarm and source.
        self._active_at: dict[tuple[str, str], float] = {}

    def is_active(self, alarm: str) -> bool:
        return any(latch.alarm == alarm for latch in self._latches.values())

    def get_sources(self) -> set[tuple[str, str, bool]]:
        """The part of the state that must be stored whenever it changes."""
        return {(*key, latch.is_ambiguous) for key, latch in self._latches.items()}

    def engage(self, alarm: str, sender: Sender, now: float) -> None:
        key = alarm, sender.source
        previous = self._latches.get(key)
        is_ambiguous = len(sender.candidates) != 1 or bool(
            previous and (previous.is_ambiguous or previous.sender.candidates != sender.candidates)
        )
        # Each QoS has its own subscription, so duplicates can arrive out of order.
        if previous and not is_ambiguous and _is_older(sender, previous.sender):
            return
        self._latches[key] = Latch(alarm, sender, is_ambiguous)
        if sender.candidates:
            self._active_at[key] = now

    def release(self, alarm: str, sender: Sender) -> None:
        """Remove the latch that `sender` set, if `sender` is proven to be its source."""
        key = alarm, sender.source
        latch = self._latches.get(key)
        if latch is None or _is_older(sender, latch.sender):
            return
        is_sole = not latch.is_ambiguous and sender.candidates == latch.sender.candidates
        is_next = sender.sequence is None or sender.sequence - 1 == latch.sender.sequence
        # A publisher that has just exited is missing from the candidates, so is_sole is no proof.
        if is_sole and (sender.source or is_next):
            del self._latches[key]
        elif is_sole:
            latch.sender, latch.is_pressed = sender, False
        elif is_next:
            latch.is_pressed = False

    def is_pressed(self, alarm: str, publishers: list[str], now: float) -> bool:
        """Whether a source still signals `alarm`. `publishers` are the live ones of its topic."""
        for key, latch in self._latches.items():
            candidates = latch.sender.candidates
            is_live = bool(candidates) and set(candidates) <= set(publishers)
            is_repeating = key in self._active_at and now - self._active_at[key] < _REPEAT_TIMEOUT
            if latch.alarm == alarm and ((latch.is_pressed and is_live) or is_repeating):
                return True
        return False

    def reset(self) -> None:
        self._latches.clear()
        self._active_at.clear()

    def encode(self) -> str | None:
        """The text to store, or None if nothing is latched."""
        return wire.encode(_StoredLatches([*self._latches.values()])) if self._latches else None

    def restore(self, content: bytes) -> None:
        """Load what `encode` returned. Any other content is an emergency stop with no source."""
        try:
            latches = wire.decode(_StoredLatches, content.decode()).latches
        except (MalformedMessage, UnicodeDecodeError):
            latches = [Latch(EMERGENCY_STOP, Sender(), is_ambiguous=True)]
        self._latches = {(latch.alarm, latch.sender.source): latch for latch in latches}


def _is_older(sender: Sender, other: Sender) -> bool:
    return (sender.sequence or 0) < (other.sequence or 0)
