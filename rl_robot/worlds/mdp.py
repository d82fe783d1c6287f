"""A finite Markov decision process: the one model that sampling and exact solving read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.worlds.dice import Dice, uniform


class Outline(NamedTuple):
    """What an agent may know of any task before it begins."""

    legal: NDArray[np.bool_]  # states x actions
    is_noisy: bool  # Whether one state and action can have several outcomes.
    slots: int  # The next states that a model should keep for each.
    best_reward: float


class Mdp(NamedTuple):
    """p(s', r | s, a) as sparse arrays, with one entry per outcome.

    The outcomes of action a in state s are the entries from `first[s * actions + a]` up to the
    next pair's first.
    """

    first: NDArray[np.uint32]
    next_state: NDArray[np.uint32]
    reward: NDArray[np.float64]
    probability: NDArray[np.float64]
    duration: NDArray[np.float64]  # s. Empty where steps are not timed.
    legal: NDArray[np.bool_]  # states x actions
    terminal: NDArray[np.bool_]
    start: int
    start_odds: NDArray[np.float64] = np.empty(0)  # Cumulative by state; empty for always `start`.

    @property
    def states(self) -> int:
        return int(self.legal.shape[0])

    @property
    def actions(self) -> int:
        return int(self.legal.shape[1])

    @property
    def base_cost(self) -> NDArray[np.float64]:
        """By outcome of a navigation task: its seconds if steps are timed, and otherwise 1."""
        return self.duration if len(self.duration) else np.ones(len(self.reward))

    @property
    def penalty(self) -> NDArray[np.float64]:
        """By outcome of a navigation task: the cost beyond `base_cost`, which is not time."""
        return -self.reward - self.base_cost

    @property
    def start_chances(self) -> NDArray[np.float64]:
        odds = self.start_odds if len(self.start_odds) else np.arange(self.states) >= self.start
        return np.diff(odds.astype(float), prepend=0.0)


@inlined
def outcomes(mdp: Mdp, state: int, action: int) -> tuple[int, int]:
    """The range of entries that belong to a state and action."""
    pair = state * mdp.legal.shape[1] + action
    return mdp.first[np.uint64(pair)], mdp.first[np.uint64(pair + 1)]


@inlined
def sample(mdp: Mdp, state: int, action: int, dice: Dice) -> int:
    """Draw one of the entries that belong to a state and action."""
    first, end = outcomes(mdp, state, action)
    outcome = np.uint32(first)
    if end - first > 1:
        chance = uniform(dice) - mdp.probability[outcome]
        while chance >= 0 and outcome + 1 < end:
            outcome = np.uint32(outcome + 1)
            chance -= mdp.probability[outcome]
    return outcome  # type: ignore[return-value]
