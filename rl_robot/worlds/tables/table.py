"""A finite MDP with names for its states and actions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.settings import Settings
from rl_robot.worlds.mdp import Mdp, Outline
from rl_robot.worlds.world import Fingerprint

MAX_PAIRS = 25_000_000

ROW = np.dtype(
    [("state", "i8"), ("action", "i8"), ("next_state", "i8"), ("reward", "f8"), ("chance", "f8")]
)

_UNKNOWN_OUTCOMES = 16  # A model keeps this many of a pair's successors, where they are not known.


class Later(NamedTuple):
    step: int  # The steps after which it applies.
    mdp: Mdp


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    settings: Settings
    mdp: Mdp  # With no outcomes, if they are a Gymnasium environment's secret.
    state_names: Sequence[str]
    action_names: Sequence[str]
    gamma: float
    layout: NDArray[np.int64] | None = None  # rows x columns of states to draw; -1 is a wall
    later: Later | None = None

    has_route_cost = False  # Its rewards are arbitrary.

    @property
    def is_solvable(self) -> bool:
        return len(self.mdp.next_state) > 0

    @cached_property
    def outline(self) -> Outline:
        mdp = self.mdp
        most = int(np.diff(mdp.first).max()) or _UNKNOWN_OUTCOMES
        return Outline(mdp.legal, most > 1, min(most, mdp.states + 1), mdp.reward.max(initial=0))

    @property
    def max_episode_steps(self) -> int:
        return self.settings.max_episode_steps or max(1000, 100 * self.mdp.states)

    def after(self, steps: int) -> "Table":
        """The table once that many steps were taken. It is this very object if nothing differs."""
        if self.later and steps >= self.later.step:
            return replace(self, mdp=self.later.mdp, later=None)
        return self

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """Odds and rewards are left out, so that a policy can be tried under other ones."""
        names = repr([list(self.state_names), list(self.action_names)]).encode()
        digest = hashlib.sha256(names + self.mdp.legal.tobytes()).hexdigest()[:16]
        return {"states": self.mdp.states, "table of states and actions": digest}


def mdp_of(
    rows: NDArray[np.void], actions: int, terminal: NDArray[np.bool_], starts: NDArray[np.float64]
) -> Mdp:
    """From ROW records in any order. `starts` weighs each state's chance of being the first."""
    pairs = len(terminal) * actions
    require_few_pairs(pairs)
    rows = rows[(rows["chance"] > 0) & ~terminal[rows["state"]]]
    pair = rows["state"] * actions + rows["action"]
    rows, counts = rows[np.argsort(pair, kind="stable")], np.bincount(pair, minlength=pairs)
    odds = np.cumsum(starts)
    return Mdp(
        first=np.cumsum(np.append(0, counts), dtype=np.uint32),
        next_state=rows["next_state"].astype(np.uint32),
        reward=rows["reward"].copy(),
        probability=rows["chance"].copy(),
        duration=np.empty(0),
        legal=(counts > 0).reshape(-1, actions) | terminal[:, None],
        terminal=terminal,
        start=int(starts.argmax()),
        start_odds=odds / odds[-1] if np.count_nonzero(starts) > 1 else np.empty(0),
    )


def require_few_pairs(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise UserError(f"states times actions is {pairs:,}, and the limit is {MAX_PAIRS:,}")
