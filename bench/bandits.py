"""Epsilon-greedy pulls per second on the 10-armed testbed"""

import time
from functools import partial
from statistics import median

import numpy as np
from mabwiser.mab import MAB, LearningPolicy

from rl_robot import compare_bandits

ARMS, STEPS, EPSILON = 10, 1000, 0.1
ROUNDS = 7


def ours(runs):
    """The whole public call. Like each peer, it returns the mean reward at every step."""
    settings = {"arms": ARMS, "steps": STEPS, "epsilon": EPSILON, "runs": runs}
    (curves,) = compare_bandits(agent="epsilon-greedy", **settings).values()
    return curves.reward


def vectorised(runs, random_ties):
    """All runs at once, on flat indices. It skips the best picks and regret that ours sums."""
    draws = np.random.Generator(np.random.SFC64(0))
    means, counts = draws.standard_normal(runs * ARMS), np.zeros(runs * ARMS)
    q = np.zeros((runs, ARMS))
    flat, firsts, curve = q.reshape(-1), np.arange(runs) * ARMS, np.zeros(STEPS)
    for step in range(STEPS):
        scores = (q == q.max(axis=1)[:, None]) * draws.random(q.shape) if random_ties else q
        arms, luck = scores.argmax(axis=1), draws.random(runs)
        exploring = np.flatnonzero(luck < EPSILON)
        arms[exploring] = luck[exploring] * (ARMS / EPSILON)  # One draw serves twice.
        pulled = firsts + arms
        rewards = means[pulled] + draws.standard_normal(runs)
        tries, before = counts[pulled] + 1, flat[pulled]
        counts[pulled], flat[pulled] = tries, before + (rewards - before) / tries
        curve[step] = rewards.mean()
    return curve


def mabwiser(runs):
    """`predict` and `partial_fit` for each pull, as its online use requires."""
    draws, curve = np.random.default_rng(0), np.zeros(STEPS)
    for run in range(runs):
        means, noise = draws.standard_normal(ARMS), draws.standard_normal(STEPS)
        agent = MAB(list(range(ARMS)), LearningPolicy.EpsilonGreedy(EPSILON), seed=run)
        agent.fit([], [])
        for step in range(STEPS):
            arm = agent.predict()
            reward = means[arm] + noise[step]
            agent.partial_fit([arm], [reward])
            curve[step] += reward / runs
    return curve


def timed(play, runs):
    """Pulls per second of processor time, and the mean reward of the last 100 steps."""
    began = time.process_time()
    curve = play(runs)
    return runs * STEPS / (time.process_time() - began), curve[-100:].mean()


def rows():
    players = {
        "rl_robot": (ours, 2000),
        "numpy, ties to the first arm": (partial(vectorised, random_ties=False), 2000),
        "numpy, random ties": (partial(vectorised, random_ties=True), 2000),
        "mabwiser": (mabwiser, 10),
    }
    ours(1)  # Compiles, or loads the compiled loop.
    rounds = [[timed(*player) for player in players.values()] for _ in range(ROUNDS)]
    rates = [median(rate for rate, _ in column) for column in zip(*rounds, strict=True)]
    yield "Library", "Runs", "Pulls a second", "rl_robot is faster by", "Reward, last 100 steps"
    for name, rate, (_, reward) in zip(players, rates, rounds[0], strict=True):
        yield name, players[name][1], f"{rate:,.0f}", f"{rates[0] / rate:,.1f}x", f"{reward:.2f}"
