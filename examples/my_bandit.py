"""A template for your own bandit agent. In this folder:

rl-robot bandit --agent my_bandit:MyAgent --agent ucb --runs 200
pytest test_my_bandit.py
"""

import random


class MyAgent:
    """Sample averages, with a chance of exploring that falls as rewards come in."""

    def __init__(self, arms, settings):
        self.q = [0.0] * arms  # The bandit node publishes estimates that are named q.
        self.counts = [0] * arms
        self.random = random.Random(settings.seed)

    def choose(self):
        """Return an arm, from 0 to arms - 1."""
        arms = range(len(self.q))
        if self.random.random() < 3 * len(arms) / (1 + sum(self.counts)):
            return self.random.choice(arms)
        best = max(self.q)
        return self.random.choice([arm for arm in arms if self.q[arm] == best])

    def learn(self, arm, reward):
        """On ROS a reward may come late, so `arm` need not be the last one chosen."""
        self.counts[arm] += 1
        self.q[arm] += (reward - self.q[arm]) / self.counts[arm]
