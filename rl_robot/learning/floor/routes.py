"""The cheapest way to the goal from everywhere, repaired by priority when a move's cost changes.

This is the backward search of D* Lite (Koenig and Likhachev, 2002), with no heuristic. Values
nearest the goal are settled first, so the work can stop as soon as it has passed the robot.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, compiled, inlined
from rl_robot.learning.priority_queue import Queue, key_of, lowest_key, pop, put

EVERYWHERE = -1


class Routes(NamedTuple):
    """A move costs (drive + turn) * pace + extra. State `headings * cell + heading`."""

    neighbour: NDArray[np.int32]  # cells x moves; the cell itself where there is no way
    drives: NDArray[np.float64]  # cells x moves
    turns: NDArray[np.float64]  # By quarter turns; zero where the state has no heading.
    pace: NDArray[np.float64]  # cells x moves
    extra: NDArray[np.float64]  # cells x moves
    headings: int
    goal: NDArray[np.int64]  # One cell.
    cost_to_go: NDArray[np.float64]
    queue: Queue

    @staticmethod
    def create(
        neighbour: NDArray[np.int32],
        drives: NDArray[np.float64],
        turns: NDArray[np.float64],
        headings: int,
    ) -> "Routes":
        pace, extra, states = np.ones(drives.shape), np.zeros(drives.shape), len(drives) * headings
        goal, cost_to_go = np.zeros(1, np.int64), np.full(states, np.inf)
        queue = Queue.create(states)
        return Routes(neighbour, drives, turns, pace, extra, headings, goal, cost_to_go, queue)


@inlined
def whole(number: Any) -> int:
    """In 64 bits, so that Numba compiles whatever takes it only once."""
    return int(np.int64(number))


@inlined
def edge_of(neighbour: NDArray[np.int32], cell: int, move: int) -> int:
    """One number for a move and its reverse: twice the western or northern cell, plus 0 or 1."""
    owner = cell if move == 1 or move == 2 else neighbour[cell, move]
    return 2 * owner + 1 - move % 2


@inlined
def clear_cost(routes: Routes, cell: int, heading: int, move: int) -> float:
    return routes.drives[cell, move] + routes.turns[(move - heading) & 3]


@inlined
def move_cost(routes: Routes, cell: int, heading: int, move: int) -> float:
    paced = clear_cost(routes, cell, heading, move) * routes.pace[cell, move]
    return paced + routes.extra[cell, move]


@inlined
def state_after(routes: Routes, cell: int, move: int) -> int:
    return routes.neighbour[cell, move] * routes.headings + (move & (routes.headings - 1))


@inlined
def cost_by(routes: Routes, cell: int, heading: int, move: int) -> float:
    """-Q(s, a): the move's cost, and the cost to go from where it leads."""
    if routes.neighbour[cell, move] == cell:
        return np.inf
    beyond = routes.cost_to_go[state_after(routes, cell, move)]
    return move_cost(routes, cell, heading, move) + beyond


@inlined
def _least_cost(routes: Routes, cell: int, heading: int) -> float:
    if cell == routes.goal[0]:
        return 0.0
    least = np.inf
    for move in range(4):
        least = min(least, cost_by(routes, cell, heading, move))
    return least


@called
def touch(routes: Routes, cell: int) -> None:
    """Queue those of a cell's states whose value no longer follows from their moves."""
    for heading in range(routes.headings):
        state = cell * routes.headings + heading
        least, held = _least_cost(routes, cell, heading), routes.cost_to_go[state]
        if least != held and min(least, held) != key_of(routes.queue, state):
            put(routes.queue, state, min(least, held))


@compiled
def aim(routes: Routes, goal: int) -> None:
    routes.goal[0] = goal
    routes.cost_to_go[:] = np.inf
    routes.queue.size[0] = 0
    routes.queue.place[:] = -1
    touch(routes, goal)


@compiled
def settle(routes: Routes, robot: int, budget: int) -> int:
    """Make the values right as far out as the robot's state. Returns the updates left."""
    while budget > 0 and routes.queue.size[0]:
        if robot != EVERYWHERE and lowest_key(routes.queue) > routes.cost_to_go[robot]:
            break
        state, budget = pop(routes.queue), budget - 1
        cell, heading = state // routes.headings, state % routes.headings
        least, held = _least_cost(routes, cell, heading), routes.cost_to_go[state]
        if least == held:
            continue
        # A value that has worsened is dropped, or its neighbours would prop each other up.
        routes.cost_to_go[state] = least if least < held else np.inf
        if held < least < np.inf:
            put(routes.queue, state, least)
        for move in range(4):
            leads_here = routes.headings == 1 or move == (heading + 2) & 3
            if leads_here and routes.neighbour[cell, move] != cell:
                touch(routes, whole(routes.neighbour[cell, move]))
    return budget
