"""Learning one step at a time, with a person's moves, and with each update on show."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from rl_robot.experiments.run import Run
from rl_robot.learning.blackboard import Update, overheard
from rl_robot.learning.exploration import QTable
from rl_robot.learning.explorers import Explorer
from rl_robot.learning.loop import Agent
from rl_robot.learning.sarsa import Sarsa
from rl_robot.learning.sarsa_lambda import SarsaLambda
from rl_robot.worlds.any_world import AnyWorld
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.names import action_named
from rl_robot.worlds.simulator import Transition

Ask = Callable[[AnyWorld, int], str | None]  # The action's name for a state; None ends the run.


class Worked(NamedTuple):
    """One step, and what it did to the Q-table."""

    world: AnyWorld
    step: Transition
    updates: list[Update]
    other_changes: list[tuple[int, int, float, float]]  # State, action, before and after.


class NoMoreMoves(Exception):
    pass


def asking(moves: str | Iterable[str] | Ask) -> Ask:
    if callable(moves):
        return moves
    listed = iter(moves.replace(",", " ").split() if isinstance(moves, str) else moves)
    return lambda *_: next(listed, None)


class Led:
    """An agent that learns as ever, but takes the moves that it is told."""

    def __init__(self, agent: Any, world: AnyWorld, ask: Ask) -> None:
        self._world, self._ask = world, ask
        self._next: str | None = None
        self._has_next = False
        if isinstance(agent, Sarsa):
            agent = agent._replace(explorer=_Foreseeing(self, agent.explorer))
        elif isinstance(agent, SarsaLambda):
            sarsa = agent.sarsa._replace(explorer=_Foreseeing(self, agent.sarsa.explorer))
            agent = agent._replace(sarsa=sarsa)
        self._agent = agent

    def next_move(self, state: int) -> int | None:
        if not self._has_next:
            self._next, self._has_next = self._ask(self._world, state), True
        return None if self._next is None else action_named(self._world, state, str(self._next))

    def choose(self, state: int) -> int:
        if (action := self.next_move(state)) is None:
            raise NoMoreMoves
        self._agent.choose(state)  # It may look around, or keep count.
        self._has_next = False
        return action

    def learn(self, step: Transition) -> None:
        self._agent.learn(step)


class _Foreseeing(NamedTuple):
    """SARSA's A' is the move that comes next. After the last one, it is SARSA's own."""

    led: Led
    own: Explorer

    def pick(self, q: QTable, state: int, dice: Dice) -> int:
        action = self.led.next_move(state)
        return self.own.pick(q, state, dice) if action is None else action

    def mean_value(self, q: QTable, state: int, dice: Dice) -> float:
        return self.own.mean_value(q, state, dice)


class Watched:
    """An agent in plain Python, whose every step is reported."""

    def __init__(self, agent: Agent, run: Run[AnyWorld], on_step: Callable[[Worked], None]) -> None:
        self._agent, self._run, self._on_step = agent, run, on_step
        self._before = self._table()

    def _table(self) -> QTable:
        q = self._run.q
        return np.empty((0, 0)) if q is None else q.copy()

    def choose(self, state: int) -> int:
        self._before = self._table()  # Already now, since map-dyna looks around as it chooses.
        return self._agent.choose(state)

    def learn(self, step: Transition) -> None:
        with overheard() as updates:
            self._agent.learn(step)
        q, before = self._table(), self._before
        explained = {(update.state, update.action): update.after for update in updates}
        others = [
            (state, action, before[state, action], q[state, action])
            for state, action in np.argwhere(q != before).tolist()
            if explained.get((state, action)) != q[state, action]
        ]
        self._on_step(Worked(self._run.world, step, updates, others))
