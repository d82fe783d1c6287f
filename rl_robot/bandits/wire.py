"""The layout of the bandit/ topics: JSON in a std_msgs/String, read and written by `wire`."""

from dataclasses import dataclass

CREDITED, REPEAT, REFUSED = "credited", "repeat", "refused"


@dataclass(frozen=True)
class Request:
    id: str = ""  # Asking again with the same id gives the same pull.


@dataclass(frozen=True)
class Pull:
    run: str  # Names the bandit's log, and outlasts a restart.
    pull: int  # From 1.
    arm: str
    id: str = ""  # The request's.


@dataclass(frozen=True)
class Claim:
    """The pull that a reward is for. It can be read even where the reward cannot."""

    pull: int
    run: str = ""  # Empty from a person.


@dataclass(frozen=True)
class Reward:
    pull: int
    reward: float
    run: str = ""


@dataclass(frozen=True)
class Receipt:
    run: str
    pull: int
    status: str  # CREDITED, REPEAT or REFUSED.
    rewards: int  # How many have been credited in all.
    reason: str = ""


@dataclass(frozen=True)
class Estimates:
    run: str
    agent: str
    arms: list[str]
    estimates: list[float] | None
    counts: list[int]  # Of each arm's rewards.
    earned: list[float]  # Their sums.
    pulls: int
    rewards: int
    waiting: list[int]  # The latest pulls that have no reward yet.
