"""Your own agent. In this folder: rl-robot train maze --agent monte_carlo:MonteCarlo"""

import numpy as np


class MonteCarlo:
    """Every-visit Monte Carlo control, with a constant step size."""

    def __init__(self, states, actions, settings):
        self.q = np.zeros((states, actions))  # A table named q is scored and saved.
        self.legal = np.ones((states, actions), bool)  # Replaced where a state lacks an action.
        self.random = np.random.default_rng(settings.seed)
        self.settings, self.episode = settings, []

    def choose(self, state):
        values = np.where(self.legal[state], self.q[state], -np.inf)
        explores = self.random.random() < self.settings.epsilon
        candidates = self.legal[state] if explores else values == values.max()
        return self.random.choice(np.flatnonzero(candidates))

    def learn(self, step):
        self.episode.append(step)
        if step.terminated or step.truncated:
            gain = 0.0
            for state, action, reward, *_ in reversed(self.episode):
                gain = reward + self.settings.gamma * gain
                self.q[state, action] += 0.05 * (gain - self.q[state, action])
            self.episode.clear()
