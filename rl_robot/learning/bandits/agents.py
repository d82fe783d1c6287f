"""Building a bandit agent from settings."""

from typing import Any

import numpy as np

from rl_robot.bandits.settings import BanditSettings
from rl_robot.learning.bandits.action_values import EpsilonGreedy, Softmax, Ucb
from rl_robot.learning.bandits.gradient import Gradient
from rl_robot.learning.bandits.memory import SAMPLE_AVERAGE, STATE, Memory, forget
from rl_robot.learning.bandits.thompson import Thompson, ThompsonBeta
from rl_robot.learning.plugins import checked_choice, is_plugin, own_agent
from rl_robot.worlds.dice import Stream, new_dice

_GRADIENT_ALPHA = 0.1


def make_agent(settings: BanditSettings) -> Any:
    """`settings` are those of one agent."""
    name, arms = settings.agent_name, len(settings.arm_list)
    if is_plugin(name):
        return Checked(own_agent(name, arms=arms, settings=settings), arms)
    q, pulls, earned, scratch = np.zeros((4, 1, arms))
    alpha = settings.alpha or (_GRADIENT_ALPHA if name == "gradient" else SAMPLE_AVERAGE)
    is_random = settings.initial == "random"
    initial = 0.0 if is_random else float(settings.initial)
    dice = new_dice(settings.seed, Stream.AGENT)
    memory = Memory(q, pulls, earned, alpha, initial, is_random, dice)
    forget(memory)
    return {
        "greedy": EpsilonGreedy(memory, 0.0),
        "epsilon-greedy": EpsilonGreedy(memory, settings.epsilon),
        "softmax": Softmax(memory, settings.temperature),
        "ucb": Ucb(memory, settings.confidence),
        "gradient": Gradient(memory, settings.baseline, np.full(arms, 1 / arms)),
        "thompson": Thompson(memory, settings.reward_sd, scratch),
        "thompson-beta": ThompsonBeta(memory, scratch),
    }[name]


def estimates_of(agent: Any) -> list[float] | None:
    """None for a user's agent that keeps no finite `q` with a number for each arm."""
    if not isinstance(agent, Checked):
        return list(agent.memory.q[STATE].tolist())
    try:
        q = np.asarray(agent.own.q, float)
    except (AttributeError, TypeError, ValueError):
        return None
    return q.tolist() if q.shape == (agent.arms,) and np.isfinite(q).all() else None


class Checked:
    """A user's agent, kept from choosing an arm that does not exist."""

    def __init__(self, own: Any, arms: int) -> None:
        self.own, self.arms, self.learn = own, arms, own.learn

    def choose(self) -> int:
        return checked_choice(self.own, self.own.choose(), self.arms)
