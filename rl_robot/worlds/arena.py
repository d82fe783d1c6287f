"""A world with too many states to list, which an agent knows only by features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_robot.settings import Settings
from rl_robot.worlds.mdp import Outline
from rl_robot.worlds.world import Fingerprint


@dataclass(frozen=True, eq=False)
class Arena:
    name: str
    settings: Settings
    action_names: Sequence[str]
    gamma: float
    max_episode_steps: int
    fingerprint: Fingerprint
    tile_widths: tuple[float, ...]  # For each number of an observation; NaN where none is known.

    is_solvable = False
    state_names = ("this state",)

    @cached_property
    def outline(self) -> Outline:
        return Outline(np.ones((1, len(self.action_names)), np.bool_), True, 1, 0.0)
