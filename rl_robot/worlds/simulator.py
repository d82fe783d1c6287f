"""Episodes in an MDP, one step at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.worlds.dice import Dice, Stream, new_dice, uniform
from rl_robot.worlds.mdp import Mdp, sample


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool = False  # The goal was reached: nothing follows.
    truncated: bool = False  # Time ran out: the next state still has a value.
    duration: float = 0.0  # s of the robot's time.


class Simulator(NamedTuple):
    mdp: Mdp
    max_episode_steps: int
    dice: Dice
    episode_steps: NDArray[np.int64]  # One number, in an array so that it can change.

    @staticmethod
    def create(mdp: Mdp, max_episode_steps: int, seed: int) -> "Simulator":
        dice = new_dice(seed, Stream.WORLD)
        return Simulator(mdp, max_episode_steps, dice, np.zeros(1, np.int64))

    def reset(self) -> int:
        self.episode_steps[0] = 0
        if len(self.mdp.start_odds):
            return int(np.searchsorted(self.mdp.start_odds, uniform(self.dice), side="right"))
        return self.mdp.start

    def step(self, state: int, action: int) -> Transition:
        mdp = self.mdp
        outcome = sample(mdp, state, action, self.dice)
        next_state, reward = int(np.int64(mdp.next_state[outcome])), mdp.reward[outcome]
        terminated = mdp.terminal[mdp.next_state[outcome]]
        duration = mdp.duration[outcome] if len(mdp.duration) else 0.0
        self.episode_steps[0] += 1
        truncated = self.episode_steps[0] >= self.max_episode_steps and not terminated
        return Transition(state, action, reward, next_state, terminated, truncated, duration)
