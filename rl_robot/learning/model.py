"""A learned model: for each state and action tried, how often each next state followed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.exploration import QTable, best_value
from rl_robot.worlds.simulator import Transition

TERMINAL = -1  # Stands for the next state of a step that ended the episode.

PAIR = np.dtype(
    [("state", "u4"), ("action", "u2"), ("outcomes", "i2"), ("mean_reward", "f8")], align=True
)


class Model(NamedTuple):
    """Tried pairs fill the rows in the order in which they were first tried."""

    size: NDArray[np.int64]  # One number: the rows in use.
    row_of: NDArray[np.int32]  # states x actions; -1 where never tried
    pairs: NDArray[Any]  # PAIR records
    visits: NDArray[np.float64]
    next_state: NDArray[np.int32]  # slots x rows
    counts: NDArray[np.float64]  # slots x rows

    @staticmethod
    def create(states: int, actions: int, slots: int) -> "Model":
        rows = states * actions
        return Model(
            size=np.zeros(1, np.int64),
            row_of=np.full((states, actions), -1, np.int32),
            pairs=np.zeros(rows, PAIR),
            visits=np.zeros(rows),
            next_state=np.zeros((slots, rows), np.int32),
            counts=np.zeros((slots, rows)),
        )


@inlined
def record(model: Model, step: Transition) -> int:
    """Returns the pair's row."""
    row = model.row_of[step.state, step.action]
    if row < 0:
        row = model.row_of[step.state, step.action] = model.size[0]
        model.size[0] += 1
        model.pairs[row]["state"] = step.state
        model.pairs[row]["action"] = step.action
    slot = _slot_for(model, row, TERMINAL if step.terminated else step.next_state)
    model.counts[slot, row] += 1
    model.visits[row] += 1
    pair = model.pairs[row]
    pair["mean_reward"] += (step.reward - pair["mean_reward"]) / model.visits[row]
    return int(np.int64(row))


@inlined
def forget(model: Model, row: int) -> None:
    model.visits[row] = model.pairs[row]["outcomes"] = 0


@inlined
def fade(model: Model, row: int, most_visits: float) -> None:
    """Scale a pair's counts down to `most_visits`, so that old outcomes give way to new."""
    if model.visits[row] > most_visits:
        for slot in range(model.pairs[row]["outcomes"]):
            model.counts[slot, row] *= most_visits / model.visits[row]
        model.visits[row] = most_visits


@inlined
def _slot_for(model: Model, row: int, next_state: int) -> int:
    """The slot that counts `next_state`. When all are taken, the rarest outcome gives way."""
    used, rarest = model.pairs[row]["outcomes"], 0
    for slot in range(used):
        if model.next_state[slot, row] == next_state:
            return slot
        if model.counts[slot, row] < model.counts[rarest, row]:
            rarest = slot
    slot = used if used < len(model.counts) else rarest
    model.pairs[row]["outcomes"] = max(used, slot + 1)
    model.visits[row] -= model.counts[slot, row] if slot < used else 0.0
    model.next_state[slot, row], model.counts[slot, row] = next_state, 0
    return slot


@inlined
def _value(q: QTable, next_state: int) -> float:
    return 0.0 if next_state == TERMINAL else best_value(q, next_state)


@inlined
def expected_future(model: Model, row: int, q: QTable) -> float:
    """The sum over s' of p(s' | s, a) max_a' Q(s', a'), with p from the counts."""
    if model.pairs[row]["outcomes"] == 1:
        return _value(q, model.next_state[0, row])
    total = 0.0
    for slot in range(model.pairs[row]["outcomes"]):
        total += model.counts[slot, row] * _value(q, model.next_state[slot, row])
    return total / model.visits[row]
