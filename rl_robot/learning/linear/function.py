"""Q(s, a) = w . x(s, a), for the state at hand."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, compiled_method, inlined
from rl_robot.errors import Diverged
from rl_robot.learning.exploration import QTable

Vector = NDArray[np.float64]

_MARGIN = 100.0  # Times the most that the rewards could add up to.


class Encoded(NamedTuple):
    """x(s, a) for every action, as its entries that may differ from 0."""

    place: NDArray[np.int64]  # actions x entries: the place in w
    value: NDArray[np.float64]
    legal: NDArray[np.bool_]


class Features(Protocol):
    @compiled_method
    def encode(self, x: Encoded) -> None:
        """Describe the state at hand."""


class Function(NamedTuple):
    w: Vector
    features: Features
    x: Encoded
    values: QTable  # One row, so that the tabular rules can explore by it.
    taken: Encoded  # One row: x(S, A).
    is_current: NDArray[np.bool_]  # One flag: whether x describes the state at hand.
    horizon: float  # The most steps over which rewards add up.
    largest: Vector  # One number: the largest size of a reward so far, or of the first values.

    @staticmethod
    def create(w: Vector, features: Features, x: Encoded, horizon: float) -> "Function":
        taken = Encoded(x.place[:1].copy(), x.value[:1].copy(), x.legal[:1].copy())
        largest = np.abs(w[:1]) * x.place.shape[1]
        values, is_current = np.zeros((1, len(x.legal))), np.zeros(1, np.bool_)
        return Function(w, features, x, values, taken, is_current, horizon, largest)


def blank_encoding(actions: int, entries: int) -> Encoded:
    """Until a `Features` says otherwise, entry i is weight i, at 1, and every action is legal."""
    place = np.tile(np.arange(entries, dtype=np.int64), (actions, 1))
    return Encoded(place, np.ones(place.shape), np.ones(actions, np.bool_))


@called
def look(function: Function) -> None:
    function.features.encode(function.x)
    function.is_current[0] = True


@inlined
def dot(w: Vector, x: Encoded, action: int) -> float:
    total = 0.0
    for entry in range(x.place.shape[1]):
        total += w[np.uint64(x.place[action, entry])] * x.value[action, entry]
    return total


@inlined
def evaluate(function: Function) -> None:
    """Bring `values` up to date."""
    if not function.is_current[0]:
        look(function)
    for action in range(len(function.x.legal)):
        is_legal = function.x.legal[action]
        function.values[0, action] = dot(function.w, function.x, action) if is_legal else -np.inf


@inlined
def take(function: Function, action: int) -> int:
    for entry in range(function.x.place.shape[1]):
        function.taken.place[0, entry] = function.x.place[action, entry]
        function.taken.value[0, entry] = function.x.value[action, entry]
    function.is_current[0] = False
    return action


@inlined
def td_error(function: Function, reward: float, gamma: float, future: float) -> float:
    """R + gamma future - Q(S, A). One that no rewards could explain means divergence."""
    delta = reward + gamma * future - dot(function.w, function.taken, 0)
    function.largest[0] = max(function.largest[0], abs(reward))
    if not abs(delta) <= _MARGIN * function.horizon * function.largest[0] + function.horizon:
        raise Diverged
    return delta
