"""A run that keeps no folder, and that takes what it knows from another task's run."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from rl_robot.config import settings_from
from rl_robot.errors import UserError
from rl_robot.experiments.checkpoint import Arrays, Checkpoint, arrays_of
from rl_robot.experiments.run import OF_A_FUNCTION, Run
from rl_robot.experiments.wiring import Wiring
from rl_robot.learning.agents import is_compiled
from rl_robot.learning.loop import EPISODE
from rl_robot.worlds.any_world import any_world
from rl_robot.worlds.changes import steady_for
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.pacman.game import Game
from rl_robot.worlds.simulator import Simulator
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

_OF_THE_TASK = ("dice", "promised", "is_current", ".game.", "banned")  # Parts of arrays' names.
_POLICY = ("q", "tables", *OF_A_FUNCTION)
_STEPS_AT_ONCE, _EPISODES_AT_ONCE = 10**7, 1000
_UNLIKE = "the tasks must have the same states, actions and features"
_LONG = 10**9  # Episodes.


class Pupil:
    def __init__(self, given: Mapping[str, Any]) -> None:
        settings = settings_from({**given, "learn": True}).updated(given)
        self.run = run = Run(settings, any_world(settings), has_map=False)
        if not is_compiled(run.agent):
            raise UserError(f"{run.settings.agent} cannot be taught; use a table or a linear agent")
        self.wiring = Wiring(run)
        self.world = self.wiring.environment  # It stays, when a drill takes its place there.
        if not isinstance(self.world, Simulator | Game) or _changes(run.world):
            raise UserError(
                f"{settings.world} must be Pac-Man, or a floor or table that stays as it is, "
                "with grid moves and no sensed state"
            )
        arrays = arrays_of(run.agent).items()
        self.knowledge: Arrays = {k: v for k, v in arrays if not any(p in k for p in _OF_THE_TASK)}

    @property
    def policy(self) -> Arrays:
        """The values alone, so that a pupil who takes them over learns at its first rates."""
        return {name: self.knowledge[name] for name in _POLICY if name in self.knowledge}

    def reseed(self, seed: int) -> None:
        for name, dice in arrays_of(self.run.agent).items():
            if name.endswith("dice"):
                dice[:] = new_dice(seed, Stream.AGENT)
        self.world.dice[:] = new_dice(seed, Stream.WORLD)

    def take_over(self, knowledge: Arrays) -> None:
        """Values, models and how far the rates have fallen. An agent may lack some of those."""
        for name, array in self.knowledge.items():
            if name in knowledge and array.size and knowledge[name].size:
                if knowledge[name].shape != array.shape:
                    raise UserError(_UNLIKE)
                array[...] = knowledge[name]
        if "tables" in self.knowledge and "q" in knowledge and "tables" not in knowledge:
            self.run.adopt_table(Checkpoint({}, knowledge))

    def require_like(self, other: "Pupil") -> None:
        if self.run.features != other.run.features:
            raise UserError(_UNLIKE)
        self.take_over(other.policy)

    def learn(self, steps: int = sys.maxsize, episodes: int = sys.maxsize) -> float:
        """Until either budget is spent. Returns the reward of the episodes that ended."""
        run, reward = self.run, 0.0
        steps, episodes = steps + run.steps, episodes + run.episodes
        while run.steps < steps and run.episodes < episodes:
            room = np.zeros(min(episodes - run.episodes, _EPISODES_AT_ONCE), EPISODE)
            self.wiring.learn(min(steps - run.steps, _STEPS_AT_ONCE), room)
            reward += float(room["reward"].sum())
        return reward


def _changes(world: Any) -> bool:
    if isinstance(world, World):
        return steady_for([placed.change for placed in world.changes], 1) < _LONG
    return isinstance(world, Table) and world.later is not None
