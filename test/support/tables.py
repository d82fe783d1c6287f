"""Tables for tests, and a solver that shares no code with ours."""

from pathlib import Path

import numpy as np
from scipy.optimize import linprog


def write_table(text, name="table.yaml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def values_by_linear_programming(rows, states, gamma):
    """The least v with v(s) >= the sum of p [r + gamma v(s')] for each action.

    A row is (state, action, next state, reward, chance); None as the next state ends the episode.
    """
    bounds, rewards = {}, {}
    for state, action, after, reward, chance in rows:
        bound = bounds.setdefault((state, action), -1.0 * (np.arange(states) == state))
        rewards[state, action] = rewards.get((state, action), 0) - chance * reward
        if after is not None:
            bound[after] += gamma * chance
    return linprog(np.ones(states), [*bounds.values()], [*rewards.values()], bounds=(None, None)).x
