"""A binary heap of the numbers below a limit, in which an item's key can change."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import called, inlined


class Queue(NamedTuple):
    size: NDArray[np.int64]  # One number.
    items: NDArray[np.int32]
    keys: NDArray[np.float64]  # Beside the items. The lowest comes out first.
    place: NDArray[np.int32]  # By item; -1 where it is not queued.

    @staticmethod
    def create(limit: int) -> "Queue":
        items, keys = np.zeros(limit, np.int32), np.zeros(limit)
        return Queue(np.zeros(1, np.int64), items, keys, np.full(limit, -1, np.int32))


@inlined
def lowest_key(queue: Queue) -> float:
    return queue.keys[0] if queue.size[0] else np.inf


@inlined
def key_of(queue: Queue, item: int) -> float:
    return queue.keys[queue.place[item]] if queue.place[item] >= 0 else np.inf


@inlined
def put(queue: Queue, item: int, key: float) -> None:
    place = np.int64(queue.place[item])
    if place < 0:
        place = queue.size[0]
        queue.size[0] += 1
    _sift(queue, place, item, key)


@inlined
def pop(queue: Queue) -> int:
    first = queue.items[0]
    queue.size[0] -= 1
    last = queue.size[0]
    _sift(queue, np.int64(0), np.int64(queue.items[last]), queue.keys[last])
    queue.place[first] = -1
    return int(np.int64(first))


@called
def _sift(queue: Queue, place: Any, item: Any, key: float) -> None:
    """Move the gap at `place` up or down to where `key` belongs, and fill it."""
    size, items, keys, places = queue
    while place > 0 and keys[(place - 1) // 2] > key:
        parent = (place - 1) // 2
        items[place], keys[place], places[items[parent]] = items[parent], keys[parent], place
        place = parent
    while 2 * place + 1 < size[0]:
        child = 2 * place + 1
        child += 1 * (child + 1 < size[0] and keys[child + 1] < keys[child])
        if keys[child] >= key:
            break
        items[place], keys[place], places[items[child]] = items[child], keys[child], place
        place = child
    items[place], keys[place], places[item] = item, key, place
