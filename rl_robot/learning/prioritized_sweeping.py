"""Prioritized sweeping (Sutton and Barto, section 8.4), and its optimistic form, R-max."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, inlined
from rl_robot.learning.exploration import QTable, best_value
from rl_robot.learning.explorers import Explorer
from rl_robot.learning.model import TERMINAL, Model, expected_future, fade, record
from rl_robot.learning.priority_queue import Queue, key_of, pop, put
from rl_robot.learning.step_size import back_up
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition

THETA = 1e-4  # A smaller change is not worth a place in the queue.
_NONE = -1


class Predecessors(NamedTuple):
    """For each state, a chain of the model's entries that lead to it: slot * rows + row."""

    first: NDArray[np.int64]
    following: NDArray[np.int64]
    chained_to: NDArray[np.int32]

    @staticmethod
    def create(model: Model) -> "Predecessors":
        first, entries = np.full(len(model.row_of), _NONE), model.counts.size
        return Predecessors(first, np.full(entries, _NONE), np.full(entries, TERMINAL, np.int32))


class PrioritizedSweeping(NamedTuple):
    """Updates the pair whose value is furthest from its target, then queues those that lead to it.

    R-max (Brafman and Tennenholtz, 2002) leaves a pair at its optimistic first value until it has
    been tried `known_after` times. With `most_visits` it forgets, and so follows a changing world.
    """

    q: QTable
    alpha: float
    gamma: float
    explorer: Explorer
    dice: Dice
    model: Model
    predecessors: Predecessors
    queue: Queue  # Of the model's rows, by minus their priority.
    planning_steps: int
    updates: NDArray[np.int64]  # One number: those made so far.
    known_after: float = 1.0
    most_visits: float = np.inf

    def choose(self, state: int) -> int:
        return self.explorer.pick(self.q, state, self.dice)

    def learn(self, step: Transition) -> None:
        remember(self, step)
        sweep(self)


@called
def remember(agent: PrioritizedSweeping, step: Transition) -> None:
    model = agent.model
    row = record(model, step)
    fade(model, row, agent.most_visits)
    for slot in range(model.pairs[row]["outcomes"]):
        _chain(agent.predecessors, slot * len(model.pairs) + row, model.next_state[slot, row])
    _enqueue(agent, row)


@called
def sweep(agent: PrioritizedSweeping) -> None:
    model, predecessors = agent.model, agent.predecessors
    for _ in range(agent.planning_steps):
        if agent.queue.size[0] == 0:
            break
        row = pop(agent.queue)
        state, action = model.pairs[row]["state"], model.pairs[row]["action"]
        before = best_value(agent.q, state)
        reward, future = model.pairs[row]["mean_reward"], expected_future(model, row, agent.q)
        back_up(agent.q, state, action, reward, agent.gamma, future, agent.alpha)
        agent.updates[0] += 1
        entry = predecessors.first[state] if best_value(agent.q, state) != before else _NONE
        while entry != _NONE:
            _enqueue(agent, entry % len(model.pairs))
            entry = predecessors.following[entry]


@inlined
def _enqueue(agent: PrioritizedSweeping, row: int) -> None:
    if agent.model.visits[row] >= agent.known_after:
        pair = agent.model.pairs[row]
        target = pair["mean_reward"] + agent.gamma * expected_future(agent.model, row, agent.q)
        priority = abs(target - agent.q[pair["state"], pair["action"]])
        if priority > THETA and -priority < key_of(agent.queue, row):
            put(agent.queue, row, -priority)


@inlined
def _chain(chains: Predecessors, entry: int, state: int) -> None:
    earlier = chains.chained_to[entry]
    if earlier == state:
        return
    if earlier != TERMINAL:  # The slot has passed to another outcome.
        link = chains.first[earlier]
        if link == entry:
            chains.first[earlier] = chains.following[entry]
        else:
            while chains.following[link] != entry:
                link = chains.following[link]
            chains.following[link] = chains.following[entry]
    chains.chained_to[entry] = state
    if state != TERMINAL:
        chains.following[entry], chains.first[state] = chains.first[state], entry
