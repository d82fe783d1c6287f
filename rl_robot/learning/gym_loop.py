"""The training loop on a Gymnasium environment with discrete states and actions."""

import sys
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.loop import EPISODE, Agent, new_tally, run
from rl_robot.worlds.tables.gym import Numbered


def run_on_gymnasium(
    agent: Agent, env: gymnasium.Env[Any, Any], episodes: int, seed: int = 0
) -> NDArray[Any]:
    """Let any object with `choose` and `learn` learn. Returns one record per episode."""
    history = np.zeros(episodes, EPISODE)
    if episodes:
        run(agent, Numbered(env, seed), new_tally(), sys.maxsize, history)
    return history
