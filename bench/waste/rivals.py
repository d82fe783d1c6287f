"""What map-dyna is measured against. Each rival has `see`, and so gets the same laser."""

import sys
from typing import Any, NamedTuple

import numpy as np

from rl_robot.compiling import called, compiled_method, inlined
from rl_robot.learning.agents import sweeping_agent
from rl_robot.learning.dyna_q import DynaQ
from rl_robot.learning.explorers import EpsilonGreedy, Falling
from rl_robot.learning.floor import routes as planning
from rl_robot.learning.model import Model, forget, record
from rl_robot.learning.prioritized_sweeping import remember, sweep
from rl_robot.learning.q_learning import QLearning
from rl_robot.learning.schedule import Schedule
from rl_robot.learning.step_size import StepSize
from rl_robot.learning.value_iteration import optimal_q
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.simulator import Transition

_SHUT = 1e6  # s


class Replanner(NamedTuple):
    """Takes the quickest route on the map, less the moves that it knows to be shut."""

    routes: Any
    seen_on: Any  # cells x moves: the trip
    unseen_cost: Any  # cells x moves: what a move costs extra once its sighting is forgotten
    memory: float  # Trips.
    times_moves: bool
    trip: Any

    @staticmethod
    def create(world, memory, times_moves, unseen_cost=0.0):
        neighbour, timing = world.cells.neighbour, world.timing
        routes = planning.Routes.create(neighbour, timing.drives, timing.turns, 4)
        routes.extra[:] = unseen_cost
        routes.goal[0] = world.goal
        seen_on, trip = np.zeros(neighbour.shape), np.zeros(1)
        return Replanner(routes, seen_on, routes.extra.copy(), float(memory), times_moves, trip)

    def see(self, cell, move, is_open):
        if self.routes.neighbour[cell, move] != cell:
            _set(self, cell, move, 0.0 if is_open else _SHUT, self.routes.pace[cell, move])
            self.seen_on[cell, move] = self.trip[0]
            self.seen_on[self.routes.neighbour[cell, move], (move + 2) % 4] = self.trip[0]

    def choose(self, state):
        routes, best = self.routes, 0
        if routes.cost_to_go[4 * routes.goal[0]] != 0:
            planning.aim(routes, routes.goal[0])
        planning.settle(routes, state, sys.maxsize)
        if routes.cost_to_go[state] >= _SHUT:  # No way is left, so what it recalls must be stale.
            _forget_older_than(self, 1.0)
            planning.settle(routes, state, sys.maxsize)
        for move in range(4):
            cost = planning.cost_by(routes, state // 4, state % 4, move)
            if cost < planning.cost_by(routes, state // 4, state % 4, best):
                best = move
        return best

    def learn(self, step):
        routes, cell = self.routes, step.state // 4
        moved = step.next_state // 4 != cell
        self.see(cell, step.action, moved)
        if moved and self.times_moves:
            clear = planning.clear_cost(routes, cell, step.state % 4, step.action)
            _set(self, cell, step.action, 0.0, step.duration / clear)
        if step.terminated or step.truncated:
            self.trip[0] += 1
            _forget_older_than(self, self.memory)


@called
def _forget_older_than(agent, trips):
    for cell in range(len(agent.seen_on)):
        for move in range(4):
            if agent.trip[0] - agent.seen_on[cell, move] >= trips:
                _set(
                    agent, cell, move, agent.unseen_cost[cell, move], agent.routes.pace[cell, move]
                )


@called
def _set(agent, cell, move, extra, pace):
    routes = agent.routes
    for at, way in (
        (np.int64(cell), move),
        (np.int64(routes.neighbour[cell, move]), (move + 2) % 4),
    ):
        if routes.extra[at, way] != extra or routes.pace[at, way] != pace:
            routes.extra[at, way], routes.pace[at, way] = extra, pace
            planning.touch(routes, at)


class _Methods:
    @compiled_method
    def see(self, cell, move, is_open): ...

    @compiled_method
    def hear(self, step): ...

    @compiled_method
    def think(self): ...


class Direct(NamedTuple):
    agent: Any

    def hear(self, step):
        self.agent.learn(step)

    def think(self):
        pass


class Dyna(NamedTuple):
    agent: Any

    def hear(self, step):
        _forget(self.agent.model, step)
        self.agent.direct.learn(step)
        record(self.agent.model, step)

    def think(self):
        self.agent.plan()


class Sweeping(NamedTuple):
    agent: Any

    def hear(self, step):
        _forget(self.agent.model, step)
        remember(self.agent, step)

    def think(self):
        sweep(self.agent)


@inlined
def _forget(model, step):
    """The book's model holds the last outcome alone, which follows a change at once."""
    row = model.row_of[step.state, step.action]
    if row >= 0:
        forget(model, row)


class Textbook(NamedTuple):
    """A textbook learner, to which each move that the laser shows is as good as a real step."""

    learner: Any
    headings: int
    news_only: bool  # Otherwise it learns every sighting afresh, at every step.
    neighbour: Any
    seconds: Any  # cells x headings x moves, as last timed
    told: Any  # cells x moves: -1 for nothing yet, else whether it was open
    goal: int
    bump: float

    @staticmethod
    def create(world, name, pretrained, headings, alpha, epsilon, planning=0, news_only=True):
        neighbour, timing = world.cells.neighbour, world.timing
        quarter_turns = (np.arange(4) - np.arange(headings)[:, None]) % 4
        seconds = timing.drives[:, None] + timing.turns[quarter_turns] * (headings > 1)
        q = np.zeros((len(neighbour) * headings, 4))
        step_size = StepSize(Schedule(float(alpha)), np.zeros((0, 0)))
        explorer = EpsilonGreedy(Falling.create(Schedule(float(epsilon))))
        dice = new_dice(world.settings.seed, Stream.AGENT)
        direct, model = (
            QLearning(q, step_size, 1.0, explorer, dice),
            Model.create(*q.shape, 1),
        )
        learner = {
            "Q-learning": Direct(direct),
            "Dyna-Q": Dyna(DynaQ(direct, model, planning)),
            "prioritized sweeping": Sweeping(sweeping_agent(direct, model, planning)),
        }[name]
        told, bump = np.full(neighbour.shape, -1), world.settings.obstacle_wait
        agent = Textbook(learner, headings, news_only, neighbour, seconds, told, world.goal, bump)
        if pretrained:
            best = optimal_q(world.mdp, 1.0).reshape(-1, 4, 4)
            q[:] = np.nan_to_num(best if headings > 1 else best.max(axis=1), neginf=0).reshape(
                -1, 4
            )
        return agent

    def see(self, cell, move, is_open):
        if cell != self.goal and (self.told[cell, move] != is_open or not self.news_only):
            self.told[cell, move] = is_open
            for heading in range(self.headings):
                state = after = cell * self.headings + heading
                cost, arrives = self.bump, False
                if is_open:
                    after = self.neighbour[cell, move] * self.headings + move % self.headings
                    cost = self.seconds[cell, heading, move]
                    arrives = self.neighbour[cell, move] == self.goal
                self.learner.hear(Transition(state, move, -cost, after, arrives, False, cost))

    def choose(self, state):
        self.learner.think()
        return self.learner.agent.choose(state // (4 // self.headings))

    def learn(self, step):
        state, after = step.state // (4 // self.headings), step.next_state // (4 // self.headings)
        if step.next_state != step.state:
            self.seconds[step.state // 4, state % self.headings, step.action] = step.duration
        ended = step.terminated, step.truncated
        self.learner.hear(Transition(state, step.action, step.reward, after, *ended, step.duration))
