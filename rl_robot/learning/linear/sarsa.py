"""Semi-gradient SARSA(lambda) (Sutton and Barto, section 12.7)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.explorers import Explorer, Falling, use
from rl_robot.learning.linear.function import Function, Vector, evaluate, take, td_error
from rl_robot.worlds.dice import Dice
from rl_robot.worlds.simulator import Transition

NO_ACTION = -1
_FADED = 1e-3  # A weaker trace is dropped, so a step's cost does not grow with w.


class Traces(NamedTuple):
    z: Vector  # By weight.
    live: NDArray[np.int32]  # The weights whose trace is not 0.
    used: NDArray[np.int64]  # One number.
    replace: bool  # For features that are 0 or 1. Other traces accumulate.

    @staticmethod
    def create(weights: int, replace: bool) -> "Traces":
        return Traces(
            np.zeros(weights), np.zeros(weights, np.int32), np.zeros(1, np.int64), replace
        )


class LinearSarsa(NamedTuple):
    """z <- gamma lambda z + x(S, A), and w <- w + alpha [R + gamma Q(S', A') - Q(S, A)] z."""

    function: Function
    alpha: Falling
    gamma: float
    explorer: Explorer
    dice: Dice
    trace_decay: float  # lambda
    traces: Traces
    promised: NDArray[np.int64]  # One number: A'.

    def choose(self, state: int) -> int:
        action, self.promised[0] = self.promised[0], NO_ACTION
        if action == NO_ACTION or not self.function.is_current[0]:  # It follows on from no step.
            _fade(self.traces, 0.0)
            evaluate(self.function)
            action = self.explorer.pick(self.function.values, 0, self.dice)
        return take(self.function, action)

    def learn(self, step: Transition) -> None:
        function, traces, future = self.function, self.traces, 0.0
        if not step.terminated:
            evaluate(function)
            self.promised[0] = self.explorer.pick(function.values, 0, self.dice)
            future = function.values[0, self.promised[0]]
        function.is_current[0] = not (step.terminated or step.truncated)
        change = use(self.alpha, 1) * td_error(function, step.reward, self.gamma, future)
        for entry in range(function.taken.place.shape[1]):
            _mark(traces, function.taken.place[0, entry], function.taken.value[0, entry])
        for place in range(traces.used[0]):
            function.w[traces.live[place]] += change * traces.z[traces.live[place]]
        _fade(traces, self.gamma * self.trace_decay)


@inlined
def _mark(traces: Traces, weight: int, value: float) -> None:
    z = value if traces.replace else traces.z[weight] + value
    if z != 0 and traces.z[weight] == 0:
        traces.live[traces.used[0]] = weight
        traces.used[0] += 1
    traces.z[weight] = z


@inlined
def _fade(traces: Traces, factor: float) -> None:
    kept = 0
    for place in range(traces.used[0]):
        weight = traces.live[place]
        traces.z[weight] *= factor
        if abs(traces.z[weight]) < _FADED:
            traces.z[weight] = 0
        else:
            traces.live[kept], kept = weight, kept + 1
    traces.used[0] = kept
