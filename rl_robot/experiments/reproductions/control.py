"""Chapter 6: SARSA and Q-learning. A mean's tolerance covers the noise of both sets of seeds."""

import numpy as np

from rl_robot import evaluate, solve, train
from rl_robot.experiments.reproductions.results import Figure, Reproduction, Result

_BOOK = {"alpha": 0.5, "epsilon": 0.1, "max_episode_steps": 10**9}
_SEEDS = range(50)


def windy() -> Reproduction:
    """Example 6.5: SARSA in the windy gridworld."""
    yield Result.near("the shortest path", 15, solve("windy").optimal_steps, 0, "published")
    exploring = -_value_when_exploring("windy")
    yield Result.near("steps of epsilon-greedy on q*", 17, exploring, 0.5, "published")
    runs = [train("windy", agent="sarsa", episodes=500, seed=seed, **_BOOK) for seed in _SEEDS]
    steps = np.mean([run.history["steps"] for run in runs], axis=0)
    yield Result.near("steps for 170 episodes", 8209, steps[:170].sum(), 250, "recomputed")
    yield Result.near("steps in episodes 151-170", 22.0, steps[150:170].mean(), 2, "recomputed")
    yield Result.near("steps in episodes 481-500", 20.0, steps[480:].mean(), 2, "recomputed")
    curves = {"SARSA": (steps[:170].cumsum(), np.arange(1, 171))}
    yield Figure("windy", "Windy gridworld (Example 6.5)", "Steps", "Episodes", curves)


def cliff() -> Reproduction:
    """Example 6.6: Q-learning finds the edge of the cliff, and SARSA earns more."""
    curves = {}
    for agent, plateau, route in ("sarsa", -27.7, "no edge"), ("q-learning", -49.8, "the edge"):
        runs = [train("cliff", agent=agent, episodes=500, seed=seed, **_BOOK) for seed in _SEEDS]
        reward = np.mean([run.history["reward"] for run in runs], axis=0)
        curves[agent] = np.arange(1, 501), reward
        name = f"{agent}: reward in the last 100 episodes"
        yield Result.near(name, plateau, reward[400:].mean(), 4, "recomputed")
        on_the_edge = sum(run.greedy_steps == 13 for run in runs)
        taken = "the edge" if on_the_edge == len(runs) else "mixed" if on_the_edge else "no edge"
        yield Result.equal(f"{agent}: every seed's route", route, taken, "published")
    exploring = _value_when_exploring("cliff")
    yield Result.near("reward of epsilon-greedy on q*", -50.8, exploring, 0.5, "recomputed")
    title = "Cliff walking (Example 6.6)"
    yield Figure("cliff", title, "Episode", "Reward", curves, y_limits=(-100, 0))


def _value_when_exploring(world: str) -> float:
    q, epsilon = solve(world).q, _BOOK["epsilon"]
    best = q == q.max(axis=1, keepdims=True)
    policy = (1 - epsilon) * best / best.sum(axis=1, keepdims=True) + epsilon / q.shape[1]
    return evaluate(world, policy).start_value


RESULTS = {"windy": windy, "cliff": cliff}
