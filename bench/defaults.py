"""Seeds of 100 that learn the route with default settings"""

from rl_robot.worlds.plans import BUILT_IN
from support.measures import FIRST_AGENTS, seeds_that_learn


def rows():
    yield "Agent", "Slip", *BUILT_IN
    for agent in FIRST_AGENTS:
        for slip in (0, 0.1, 0.2):
            yield agent, slip, *(seeds_that_learn(w, agent, slip, range(100)) for w in BUILT_IN)
