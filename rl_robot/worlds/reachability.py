"""Which states lead to which, by the actions that are `allowed` (states x actions)."""

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled
from rl_robot.worlds.mdp import Mdp, outcomes

States = NDArray[np.uint32]
Mask = NDArray[np.bool_]


def joined(neighbour: NDArray[np.int32], cell: int) -> Mask:
    """The cells that moves can reach from one, given where each move leads."""
    first, nothing = np.arange(neighbour.size + 1, dtype=np.uint32), np.empty(0)
    legal, terminal = np.ones(neighbour.shape, np.bool_), np.zeros(len(neighbour), np.bool_)
    leads_to = neighbour.view(np.uint32).ravel()
    moves = Mdp(first, leads_to, nothing, nothing, nothing, legal, terminal, cell)
    return reached_from_start(moves, legal)


def reached_from_start(mdp: Mdp, allowed: Mask) -> Mask:
    reached = np.zeros(mdp.states, np.bool_)
    _spread_forward(mdp, allowed, reached, np.empty(mdp.states, np.uint32))
    return reached


@compiled
def _spread_forward(mdp: Mdp, allowed: Mask, reached: Mask, queue: States) -> None:
    queue[0], reached[mdp.start] = mdp.start, True
    head, tail = 0, 1
    while head < tail:
        state, head = queue[head], head + 1
        for action in range(allowed.shape[1]):
            if allowed[state, action] and not mdp.terminal[state]:
                first, end = outcomes(mdp, state, action)
                for next_state in mdp.next_state[first:end]:
                    if not reached[next_state]:
                        reached[next_state], queue[tail] = True, next_state
                        tail += 1


def outward_from_goal(mdp: Mdp, allowed: Mask) -> States:
    """The other states from which a terminal state can be reached, nearest first."""
    queue = np.empty(mdp.states, np.uint32)
    last_link = np.full(mdp.states, -1, np.int32)
    links = np.empty((len(mdp.next_state), 2), np.int32)
    count = _spread_backward(mdp, allowed, mdp.terminal.copy(), queue, last_link, links)
    return queue[np.count_nonzero(mdp.terminal) : count]


@compiled
def _spread_backward(
    mdp: Mdp,
    allowed: Mask,
    reached: Mask,
    queue: States,
    last_link: NDArray[np.int32],
    links: NDArray[np.int32],
) -> int:
    """A state's predecessors form a chain of links: each is a state, then the link before."""
    head = tail = 0
    for state in range(len(reached)):
        if reached[state]:
            queue[tail], tail = state, tail + 1
            continue
        for action in range(allowed.shape[1]):
            if allowed[state, action]:
                first, end = outcomes(mdp, state, action)
                for outcome in range(first, end):
                    next_state = mdp.next_state[outcome]
                    links[outcome, 0], links[outcome, 1] = state, last_link[next_state]
                    last_link[next_state] = outcome
    while head < tail:
        link, head = last_link[queue[head]], head + 1
        while link >= 0:
            earlier, link = links[link, 0], links[link, 1]
            if not reached[earlier]:
                reached[earlier], queue[tail] = True, earlier
                tail += 1
    return tail
