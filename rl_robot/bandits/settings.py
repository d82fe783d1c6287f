"""Every setting of a bandit, defined once for Python, the command line, YAML and ROS parameters."""

import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, fields, replace
from functools import cached_property
from typing import Any

from rl_robot.bandits.arms import REWARD, SPREAD, Arm, arm_list, arm_of, entries
from rl_robot.errors import UserError, did_you_mean
from rl_robot.settings import _setting, checked
from rl_robot.values import Number, OneOf, flag, path

AGENT_NAMES = (
    "greedy", "epsilon-greedy", "softmax", "ucb", "gradient", "thompson", "thompson-beta"
)  # fmt: skip

ROUTE_ALPHA = 0.7  # Travel times change, and vary little from one trip to the next.

_SHARE = Number(0, 1)
_STARTS = {"zero": 0.0, "optimistic": 5.0, "random": "random"}
_MOST_AGENTS = 100


def _initial(value: Any) -> Any:
    try:
        word = str(value).strip().lower()
        return _STARTS[word] if word in _STARTS else REWARD(value)
    except ValueError:
        raise ValueError(f"{', '.join(_STARTS)} or a number") from None


def _agents(value: Any) -> tuple[str, ...]:
    lines = [re.sub(" ?= ?", "=", line) for line in entries(value)]
    if len(lines) > _MOST_AGENTS:
        raise ValueError(f"at most {_MOST_AGENTS} agents")
    return tuple(dict.fromkeys(map(_agent, lines)))


def _agent(line: str) -> str:
    name, *words = line.split() or [""]
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        try:
            name = OneOf(AGENT_NAMES)(name)
        except ValueError as wanted:
            raise ValueError(f"{wanted}, or your own as module:Class") from None
    line = " ".join([name, *map(str.lower, words)])
    try:
        _own_settings(line)
    except UserError as error:
        raise ValueError(f"'NAME SETTING=VALUE...' ({error})") from None
    return line


def _own_settings(line: str) -> dict[str, Any]:
    """What follows the name in an entry of `agent`."""
    known = [name for name in names_in("agent") if name != "agent"]
    values = {}
    for word in line.split()[1:]:
        name, _, text = word.partition("=")
        name = name.replace("-", "_")
        if name not in known:
            raise UserError(f"an agent has no setting '{name:.40}'{did_you_mean(name, known)}")
        values[name] = checked(name, text, known=FIELDS)
    return values


# fmt: off
@dataclass(frozen=True)
class BanditSettings:
    """Checked on creation."""

    arms: int | tuple[str, ...] = _setting("arms", 10, arm_list,
        "a count of random arms, drawn afresh for each run; or a list of 'NAME', "
        "'NAME gaussian MEAN SD', 'NAME bernoulli CHANCE', 'NAME pays REWARD at CHANCE...' "
        "or, for a robot's route, 'NAME via X,Y...'")
    payout: str = _setting("arms", "gaussian", OneOf(("gaussian", "bernoulli")),
        "what random arms pay; Bernoulli chances are drawn evenly from 0 to 1")
    mean: float = _setting("arms", 0.0, REWARD,
        "random Gaussian arms have their means round this")
    spread: float = _setting("arms", 1.0, SPREAD,
        "standard deviation of those means")
    noise: float = _setting("arms", 1.0, SPREAD,
        "standard deviation of a Gaussian arm's rewards, unless it gives its own")
    drift: float = _setting("arms", 0.0, SPREAD,
        "standard deviation of the random step that every mean takes after each pull")
    switch_every: int = _setting("arms", 0, Number(0, 1e15, whole=True),
        "pulls after which the arms trade payouts; 0 is never")
    keeper: float = _setting("arms", 0.0, _SHARE,
        "step size with which a goalkeeper learns where the kicks go; 0 is no keeper")
    keeper_saves: float = _setting("arms", 0.9, _SHARE,
        "chance that the keeper saves a kick after diving the right way")
    pull_seconds: float = _setting("arms", 0.01, Number(0.001, 3600),
        "time between the rewards of simulated arms on ROS, s")

    agent: tuple[str, ...] | None = _setting("agent", None, _agents,
        f"{', '.join(AGENT_NAMES)}, or your own as module:Class; a list compares them, and "
        "each may bring settings, as in 'ucb confidence=1' (default: all; a node epsilon-greedy)")
    alpha: float | None = _setting("agent", None, Number(0, 100),
        "constant step size; 0 is the sample average "
        f"(default: 0; 0.1 for gradient; else {ROUTE_ALPHA} for routes)")
    initial: float | str = _setting("agent", 0.0, _initial,
        "every arm's first estimate: a number, zero, optimistic (5) or random (standard normal)")
    epsilon: float = _setting("agent", 0.1, _SHARE,
        "epsilon-greedy's chance of a random arm")
    temperature: float = _setting("agent", 0.2, Number(0, 1e300, above=True),
        "softmax's temperature, in units of reward")
    confidence: float = _setting("agent", 2.0, SPREAD,
        "UCB's c, in units of reward")
    baseline: bool = _setting("agent", True, flag,
        "gradient measures each reward against the mean of the earlier ones")
    reward_sd: float = _setting("agent", 1.0, SPREAD,
        "the standard deviation that thompson takes a reward to have")

    steps: int = _setting("run", 1000, Number(1, 1e6, whole=True),
        "pulls in a run")
    runs: int = _setting("run", 2000, Number(1, 1e6, whole=True),
        "runs that a comparison averages")
    seed: int = _setting("run", 0, Number(0, 1e15, whole=True),
        "seed of every random choice")
    out: str | None = _setting("run", None, path,
        "the folder for a comparison's curves and figures, or for the bandit node's log")
    # fmt: on

    def __post_init__(self) -> None:
        for name in FIELDS:
            object.__setattr__(self, name, checked(name, getattr(self, name), known=FIELDS))

    def updated(self, values: Mapping[str, Any]) -> "BanditSettings":
        return replace(self, **{key: checked(key, values[key], known=FIELDS) for key in values})

    @cached_property
    def arm_list(self) -> list[Arm]:
        if isinstance(self.arms, int):
            return [Arm(f"arm{number}", self.payout, self.mean) for number in range(self.arms)]
        return [arm_of(line) for line in self.arms]

    @property
    def arm_names(self) -> list[str]:
        return [arm.name for arm in self.arm_list]

    @property
    def has_routes(self) -> bool:
        return any(arm.kind == "via" for arm in self.arm_list)

    @property
    def pays_0_or_1(self) -> bool:
        return all(arm.kind == "bernoulli" for arm in self.arm_list)

    @property
    def agent_name(self) -> str:
        return self.agent[0].split()[0] if self.agent else "epsilon-greedy"

    def of_agent(self, entry: str) -> "BanditSettings":
        """With one entry of `agent` alone, and the settings that it brings."""
        one = self.updated({**_own_settings(entry), "agent": entry})
        name, alpha = one.agent_name, one.alpha
        if name == "gradient" and alpha == 0:
            raise UserError("gradient has no sample average; give it an alpha above 0")
        if name != "gradient" and (alpha or 0) > 1:
            raise UserError(f"alpha must be at most 1 for {name}, not {alpha:g}")
        return one

    def require_fitting_agent(self) -> None:
        """For one agent, on arms that are simulated or driven."""
        if self.agent_name == "thompson-beta" and not self.pays_0_or_1:
            raise UserError("thompson-beta needs Bernoulli arms; for any others use thompson")

    def of_only_agent(self) -> "BanditSettings":
        first, *others = self.agent or (self.agent_name,)
        if others:
            raise UserError(f"the bandit node takes one agent, not {1 + len(others)}")
        return self.of_agent(first)


FIELDS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(BanditSettings)}


def names_in(group: str) -> list[str]:
    return [name for name, setting in FIELDS.items() if setting.metadata["group"] == group]
