"""Running one method on one building, and what an informed robot would have spent there."""

import sys
from functools import cached_property
from typing import Any, NamedTuple

import numba
import numpy as np

from bench.waste import buildings
from bench.waste.rivals import Replanner, Textbook
from rl_robot.learning.agents import make_agent
from rl_robot.learning.looking import Looking
from rl_robot.learning.loop import EPISODE, new_tally, run
from rl_robot.learning.value_iteration import optimal_q
from rl_robot.worlds.sight import Sight, look_from
from rl_robot.worlds.simulator import Simulator

_RISKS = (0, 6, 20, 60, 200, 1e4)  # s that an unseen chance door is charged.
# s wasted on a real floor. A rival would go on for hours of planning, so it is stopped, and is
# credited with perfect trips from there on.
_HOPELESS = 30_000


class _Sighted(NamedTuple):
    """As `Looking`, for the rivals, whose many steps need the compiled loop."""

    agent: Any
    sight: Sight

    def choose(self, state):
        for edge in self.sight.edges[: look_from(self.sight, state // 4)]:
            self.agent.see(edge[0], edge[1], edge[2] != 0)
        return self.agent.choose(state)

    def learn(self, step):
        self.agent.learn(step)


# Not cached, since the package's cache must not come to name the rivals.
@numba.njit(_nrt=False)
def _steps(agent, simulator, tally, episode):
    """Returns whether the trip has ended."""
    return run(agent, simulator, tally, 500, episode)


@numba.njit(_nrt=False)
def _teach_the_map(agent, neighbour):
    for cell in range(len(neighbour)):
        for move in range(4):
            agent.see(cell, move, neighbour[cell, move] != cell)


class Trial:
    def __init__(self, floor, kind, seed):
        plan = buildings.building(floor, seed)
        self.kind, self.mapped, self.worlds = kind, plan.mapped, buildings.trips(plan, kind, seed)
        self.settings = self.worlds[0].settings.updated({"agent": "map-dyna"})
        self._hopeless = np.inf if floor == "rooms" else _HOPELESS

    def seconds(self, agent, sight=None):
        first, tally = self.worlds[0], new_tally()
        sight = Sight.of(first, first.settings.sight if sight is None else sight)
        for number, world in enumerate(self.worlds):
            sight.neighbour[:] = world.neighbour
            simulator = Simulator.create(world.mdp, world.max_episode_steps, seed=0)
            if not isinstance(agent, Replanner | Textbook):
                run(Looking(agent, sight), simulator, tally, sys.maxsize, np.zeros(1, EPISODE))
                continue
            while not _steps(_Sighted(agent, sight), simulator, tally, np.zeros(1, EPISODE)):
                at_least = tally["seconds"][0] + sum(self._best[number + 1 :])
                if at_least > self.clairvoyant + self._hopeless:
                    return float(at_least)
        return float(tally["seconds"][0])

    @cached_property
    def _best(self):
        best = {w: -optimal_q(w.mdp, 1.0)[w.mdp.start].max() for w in set(self.worlds)}
        return [best[world] for world in self.worlds]

    @property
    def clairvoyant(self):
        """The seconds of a robot that knows each trip's doors before it sets off."""
        return sum(self._best)

    @cached_property
    def informed(self):
        """The seconds of a robot that knows the world and its odds.

        With chance doors the best policy is intractable. This robot knows which doors they are,
        and charges each, until it is seen, the risk that turns out best on these very trips.
        """
        if self.kind != "chance":
            return self.clairvoyant
        doors = [placed.barred for placed in self.worlds[0].changes]
        risks, least = np.zeros(self.mapped.cells.neighbour.shape), np.inf
        for moves in [np.concatenate(doors), *doors]:  # One risk for all, then each door's own.
            for risk in _RISKS:
                tried = risks.copy()
                tried.flat[moves] = risk
                if (
                    seconds := self.seconds(Replanner.create(self.mapped, 1, False, tried))
                ) < least:
                    risks, least = tried, seconds
        return least

    def map_dyna(self, has_map, sight=None):
        return self.seconds(make_agent(self.settings, self.mapped, has_map), sight)

    def rival(self, name, has_map, options):
        if name.startswith("replanning"):
            return self.seconds(Replanner.create(self.mapped, **options))
        agent = Textbook.create(self.mapped, name, has_map, **options)
        if has_map:
            pretrained = agent.learner.agent.q.copy()
            _teach_the_map(agent, self.mapped.cells.neighbour)
            agent.learner.agent.q[:] = pretrained
        return self.seconds(agent)
