"""Showing a linear agent what the robot observes."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_robot.compiling import compiled, compiled_method, inlined
from rl_robot.errors import UserError
from rl_robot.learning.exploration import QTable
from rl_robot.learning.linear.building import Linear, features_class
from rl_robot.learning.linear.function import Function, Vector, evaluate
from rl_robot.learning.loop import Agent
from rl_robot.learning.plugins import is_plugin, made
from rl_robot.settings import Settings
from rl_robot.worlds.simulator import Transition
from rl_robot.worlds.world import World


class Eyes(Protocol):
    @compiled_method
    def show(self, state: int) -> None:
        """Make the agent's features those of the latest state."""


class Observing(NamedTuple):
    agent: Agent
    eyes: Eyes

    def choose(self, state: int) -> int:
        self.eyes.show(state)
        return self.agent.choose(state)

    def learn(self, step: Transition) -> None:
        self.eyes.show(step.next_state)
        self.agent.learn(step)


class GridEyes(NamedTuple):
    """For tiles on a grid, where each state has one observation. These can be compiled."""

    observations: NDArray[np.float64]  # By state.
    shown: Vector
    is_current: NDArray[np.bool_]

    def show(self, state: int) -> None:
        _present(self.observations[state], self.shown, self.is_current)


class PythonEyes:
    """For a user's features, and for observations that `observe` gets from outside."""

    def __init__(self, agent: Linear, settings: Settings, observe: Callable[[int], ArrayLike]):
        self._function, self._name, self._observe = agent.function, settings.features, observe
        is_own = is_plugin(settings.features)
        self._own = made(features_class(settings), settings=settings) if is_own else None
        _present(np.empty(0), np.empty(0), agent.function.is_current)  # No step waits to compile.

    def show(self, state: int) -> None:
        features: Any = self._function.features
        shown = features.values if self._own else features.observation
        given: Any = self._observe(state)
        if self._own:
            given = [self._own.values(given, action) for action in range(len(shown))]
        numbers = self._numbers(given, shown.shape)
        _present(numbers.flatten(), shown.reshape(-1), self._function.is_current)

    def _numbers(self, given: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
        try:
            numbers = np.asarray(given, float)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape == shape and np.isfinite(numbers).all():
            return numbers
        source = f"{self._name}.values must return" if self._own else "an observation must be"
        raise UserError(f"{source} {shape[-1]} finite numbers, not {given!r:.80}")


@compiled
def _present(numbers: Vector, shown: Vector, is_current: NDArray[np.bool_]) -> None:
    for place in range(len(numbers)):
        if shown[place] != numbers[place]:
            shown[place], is_current[0] = numbers[place], False


def eyes_on_grid(agent: Linear, settings: Settings, world: World) -> Eyes:
    if is_plugin(settings.features):
        return PythonEyes(agent, settings, world.observations.__getitem__)
    tiles: Any = agent.function.features
    return GridEyes(world.observations, tiles.observation, agent.function.is_current)


def tabulated(agent: Linear, settings: Settings, world: World) -> QTable:
    """Its values at each cell's stop point. The agent is left as it was."""
    twin, q = copy.deepcopy(agent), np.zeros(world.outline.legal.shape)
    eyes = eyes_on_grid(twin, settings, world)
    tabulate = _tabulate_compiled if isinstance(eyes, GridEyes) else _tabulate
    tabulate(twin.function, eyes, np.flatnonzero(~world.mdp.terminal), q)
    return q


@inlined
def _tabulate(function: Function, eyes: Eyes, states: NDArray[np.intp], q: QTable) -> None:
    for state in states:
        eyes.show(state)
        function.is_current[0] = False
        evaluate(function)
        for action in range(q.shape[1]):
            q[state, action] = function.values[0, action]


@compiled
def _tabulate_compiled(function: Function, eyes: Eyes, states: NDArray[np.intp], q: QTable) -> None:
    _tabulate(function, eyes, states, q)
