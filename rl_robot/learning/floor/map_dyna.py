"""map-dyna: Dyna whose model begins as the map, and is put right by moves and by the laser."""

import copy
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, compiled, inlined
from rl_robot.learning.exploration import QTable, greedy
from rl_robot.learning.floor import doors, pace, slips
from rl_robot.learning.floor.doors import OPEN, SHUT, UNSEEN, Doors
from rl_robot.learning.floor.pace import Pace
from rl_robot.learning.floor.routes import (
    EVERYWHERE,
    Routes,
    aim,
    clear_cost,
    cost_by,
    edge_of,
    settle,
    touch,
    whole,
)
from rl_robot.learning.floor.slips import Slips
from rl_robot.worlds.cells import Cells
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition
from rl_robot.worlds.world import World

# Costs, in moves.
_NO_WAY = 1e5  # Through a shut door. It is finite, so a robot that is cut off tries the doors.
_UNSEEN = 1e-3  # Of two equal routes, the known one wins.
_UNSEEN_IN_A_TABLE = 3.0
_SWEEPS_TO_SETTLE = 200  # Under slip, for a table that is read or saved.
_FLUKE = 0.01  # Bumps prove a move shut once slips would cause as many less often than this.


class MapDyna(NamedTuple):
    """Greedy, always: what it has not seen it takes to be open, and that drives exploration."""

    cell_of: NDArray[np.int32]  # From the world's cells to the model's.
    routes: Routes
    doors: Doors
    pace: Pace
    slips: Slips
    tolls: NDArray[np.float64]  # cells x moves: cost beyond the step or its seconds
    has_map: bool
    timed: bool
    unit: float  # The cost of one plain move.
    kept: float  # The weight that a measurement keeps from one trip to the next.
    planning_steps: int
    trip_is_over: NDArray[np.bool_]  # One flag.
    values: QTable  # One row, in which `choose` works.
    dice: Dice

    def choose(self, state: int) -> int:
        self._begin_trip_if_due()
        return int(_choose(self, int(state)))

    def learn(self, step: Transition) -> None:
        self._begin_trip_if_due()
        where = int(step.state), int(step.action), int(step.next_state)
        if _learn(self, *where, float(step.reward), float(step.duration)):
            _price_all(self)
        self.trip_is_over[0] = step.terminated or step.truncated

    def see(self, edges: NDArray[np.int64]) -> None:
        """Each row is a cell, a move, and whether the laser shows that move open."""
        self._begin_trip_if_due()
        if _see(self, edges):
            _price_all(self)

    def head_for(self, goal: int) -> None:
        """Keep the model, and plan afresh."""
        aim(self.routes, int(self.cell_of[goal]))
        self.slips.surcharge[:] = 0
        settle(self.routes, EVERYWHERE, sys.maxsize)

    @property
    def q(self) -> QTable:
        """Planned to the end, with each door as it was last seen. The agent is left as it was."""
        twin, headings = copy.deepcopy(self), self.routes.headings
        edges = twin.doors.edges
        edges["now"] = np.where(edges["now"] == UNSEEN, edges["before"], edges["now"])
        if slips.is_slippery(twin.slips) and not twin.has_map:
            _shun_the_unseen(twin)
        _price_all(twin)
        settle(twin.routes, EVERYWHERE, sys.maxsize)
        _choose(twin._replace(planning_steps=_SWEEPS_TO_SETTLE * len(twin.slips.surcharge)), 0)
        q = np.empty((len(self.cell_of) * headings, 4))
        _tabulate(twin, q)
        q[np.repeat(self.cell_of == self.routes.goal[0], headings)] = 0
        return q

    def _begin_trip_if_due(self) -> None:
        if self.trip_is_over[0]:
            self.trip_is_over[0] = False
            settle(self.routes, EVERYWHERE, self.planning_steps)
            doors.note_detours(self.doors, self.routes, _NO_WAY * self.unit / 2)
            doors.end_trip(self.doors, self.kept)
            pace.end_trip(self.pace, self.kept)
            _price_all(self)


def create(world: World, has_map: bool, dice: Dice, planning_steps: int) -> MapDyna:
    """With no map, every square of the grid is floor until it is seen not to be."""
    cells, settings, headings = world.cells, world.settings, world.spaces.headings
    timed = settings.reward == "seconds"
    unit = float(world.timing.drive(np.array(cells.size))) if timed else 1.0
    cell_of = np.arange(len(cells)) if has_map else np.flatnonzero(cells.has_stop)
    if not has_map:
        cells = Cells.of_grid(np.ones_like(cells.has_stop), cells.size)
    drives = world.timing.drives if timed and has_map else np.full((len(cells), 4), unit)
    turns = world.timing.turns if timed and headings > 1 else np.zeros(4)
    agent = MapDyna(
        cell_of=cell_of.astype(np.int32),
        routes=Routes.create(cells.neighbour.copy(), drives.copy(), turns.copy(), headings),
        doors=Doors.create(2 * len(cells), has_map),
        pace=Pace.create(len(cells)),
        slips=Slips.create(len(cells), headings, settings.obstacle_wait if timed else 1.0),
        tolls=np.zeros((len(cells), 4)),
        has_map=has_map,
        timed=timed,
        unit=unit,
        kept=0.5 ** (1 / settings.memory),
        planning_steps=planning_steps,
        trip_is_over=np.zeros(1, np.bool_),
        values=np.zeros((1, 4)),
        dice=dice,
    )
    agent.routes.extra[:] = _UNSEEN * unit
    agent.head_for(world.goal)
    return agent


@inlined
def _own_state(agent: MapDyna, state: int) -> int:
    headings = agent.routes.headings
    return agent.cell_of[state // headings] * headings + state % headings


@compiled
def _choose(agent: MapDyna, state: int) -> int:
    slippery = slips.is_slippery(agent.slips)
    robot = EVERYWHERE if slippery else _own_state(agent, state)
    left = settle(agent.routes, robot, agent.planning_steps)
    if slippery:
        slips.sweep(agent.slips, agent.routes, agent.doors, left)
    _fill_values(agent, state, agent.values[0])
    return greedy(agent.values, 0, agent.dice)


@compiled
def _shun_the_unseen(agent: MapDyna) -> None:
    """A table cannot learn of a wall, so after a slip it must lead back by the known ways."""
    neighbour = agent.routes.neighbour
    for cell in range(len(neighbour)):
        for move in range(4):
            if neighbour[cell, move] != cell:
                is_unseen = doors.last_seen(agent.doors, edge_of(neighbour, cell, move)) == UNSEEN
                agent.tolls[cell, move] += _UNSEEN_IN_A_TABLE * agent.unit * is_unseen


@compiled
def _tabulate(agent: MapDyna, q: QTable) -> None:
    for state in range(len(q)):
        _fill_values(agent, state, q[state])


@called
def _fill_values(agent: MapDyna, state: int, values: NDArray[np.float64]) -> None:
    routes, own = agent.routes, _own_state(agent, state)
    cell, heading = own // routes.headings, own % routes.headings
    for move in range(4):
        cost = cost_by(routes, cell, heading, move)
        if slips.is_slippery(agent.slips):
            cost = slips.slippery_cost(agent.slips, routes, agent.doors, own, move)
        # Where planning has not got this far yet, any open move beats a wall or a shut door.
        unplanned = np.inf if routes.neighbour[cell, move] == cell else routes.extra[cell, move]
        values[move] = -min(cost, unplanned + _NO_WAY**2 * agent.unit)


@compiled
def _see(agent: MapDyna, edges: NDArray[np.int64]) -> bool:
    """Returns whether every door's odds have changed."""
    upheaval = False
    for row in edges:
        cell, move, is_open = whole(agent.cell_of[row[0]]), row[1], row[2]
        if agent.routes.neighbour[cell, move] != cell:
            edge, status = edge_of(agent.routes.neighbour, cell, move), OPEN if is_open else SHUT
            if agent.doors.edges[edge]["now"] != status:
                upheaval ^= doors.note(agent.doors, edge, status)
                _price(agent, cell, move)
    return upheaval


@compiled
def _learn(
    agent: MapDyna, state: int, action: int, next_state: int, reward: float, seconds: float
) -> bool:
    """Returns whether every door's odds have changed."""
    routes, own = agent.routes, _own_state(agent, state)
    cell, heading = own // routes.headings, own % routes.headings
    arrived, move = agent.cell_of[next_state // routes.headings], action
    for way in range(4):
        move = way if arrived != cell and arrived == routes.neighbour[cell, way] else move
    sides = slips.open_sides(routes, agent.doors, cell, action)
    slips.count_try(agent.slips, cell, sides, move != action)
    beyond = routes.neighbour[cell, move]
    if beyond == cell or (arrived != cell and arrived != beyond):
        return False
    edge, upheaval, changed = edge_of(routes.neighbour, cell, move), False, 0
    if arrived == cell:
        agent.doors.edges[edge]["bumps"] += 1
        fluke = slips.chance_of_slip(agent.slips, cell) * (1 - sides / 2)
        if fluke ** agent.doors.edges[edge]["bumps"] < _FLUKE:
            upheaval = doors.note(agent.doors, edge, SHUT)
    else:
        upheaval = doors.note(agent.doors, edge, OPEN)
        toll = -reward - (seconds if agent.timed else 1.0)
        # A hazard is believed at once, and doubted only by halves.
        agent.tolls[cell, move] = max(toll, (toll + agent.tolls[cell, move]) / 2, 0.0)
        if agent.timed and seconds > 0:
            ratio = seconds / clear_cost(routes, cell, heading, move)
            changed = pace.measure(agent.pace, agent.doors, routes.neighbour, cell, move, ratio)
    _price(agent, cell, move)
    for i in range(4 * changed):
        _price(agent, agent.pace.reached[i // 4], i % 4)
    return upheaval


@called
def _price(agent: MapDyna, cell: int, move: int) -> None:
    """Pass what is now believed of a move, and of its reverse, to the planner."""
    routes = agent.routes
    beyond = whole(routes.neighbour[cell, move])
    if beyond == cell:
        return
    edge = edge_of(routes.neighbour, cell, move)
    # A door that was just tried waits its turn behind the others.
    no_way = _NO_WAY * agent.unit * (1 + agent.doors.edges[edge]["bumps"] / 10)
    risk = min(doors.risk(agent.doors, edge, agent.unit), no_way)
    risk += _UNSEEN * agent.unit * (doors.last_seen(agent.doors, edge) == UNSEEN)
    slowness = pace.expected_pace(agent.pace, edge)
    for origin, way in ((cell, move), (beyond, (move + 2) & 3)):
        extra = risk + agent.tolls[origin, way]
        if routes.extra[origin, way] != extra or routes.pace[origin, way] != slowness:
            routes.extra[origin, way], routes.pace[origin, way] = extra, slowness
            touch(routes, origin)


@compiled
def _price_all(agent: MapDyna) -> None:
    for cell in range(len(agent.tolls)):
        for move in range(1, 3):  # East and south.
            _price(agent, cell, move)
