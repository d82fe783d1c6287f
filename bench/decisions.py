"""Milliseconds for map-dyna to learn from a step and choose the next, on the BWI floor"""

import time

import numpy as np

from bench.waste.buildings import KINDS
from bench.waste.trials import Trial
from rl_robot.learning.agents import make_agent, warm_up
from support.maps import public_routes


class _Stopwatch:
    """Times all that the agent does between one state and its answer."""

    def __init__(self, agent):
        self.agent, self.routes, self.decisions = agent, agent.routes, [0.0]

    def _timed(self, method, argument):
        began = time.perf_counter()
        result = method(argument)
        self.decisions[-1] += time.perf_counter() - began
        return result

    def see(self, edges):
        self._timed(self.agent.see, edges)

    def learn(self, step):
        self.decisions.append(0.0)
        self._timed(self.agent.learn, step)

    def choose(self, state):
        return self._timed(self.agent.choose, state)


def rows():
    yield "Map", "Change", "Decisions", "Median", "99th percentile", "Slowest"
    for has_map in (True, False) if public_routes() else ():
        for kind in KINDS:
            trial = Trial("BWI", kind, seed=0)
            agent = make_agent(trial.settings, trial.mapped, has_map)
            warm_up(agent)
            watch = _Stopwatch(agent)
            trial.seconds(watch)
            figures = 1000 * np.percentile(watch.decisions, [50, 99, 100])
            shown = (f"{figure:.2f}" for figure in figures)
            yield "yes" if has_map else "no", kind, len(watch.decisions), *shown
