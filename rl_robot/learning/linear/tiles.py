"""Tile coding (Sutton and Barto, section 9.5.4), for observations of any range."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import inlined
from rl_robot.learning.linear.function import Encoded, Vector

Keys = NDArray[np.int64]  # By slot; 0 where it is free.

_PRIME, _OTHER_PRIME = 2**31 - 1, 2**31 - 19
_PROBES = 32


class Tiles(NamedTuple):
    """One feature for each tiling and action: the tile that holds the observation."""

    observation: Vector
    widths: Vector  # Of a tile, along each number.
    keys: Keys

    def encode(self, x: Encoded) -> None:
        tilings = x.place.shape[1]
        for tiling in range(tilings):
            key = mixed(0, tiling)
            for axis in range(len(self.widths)):
                # Offsets by 1, 3, 5, ... keep the tilings off the diagonal.
                offset = tiling * (2 * axis + 1) % tilings / tilings
                place = self.observation[axis] / self.widths[axis] + offset
                key = mixed(key, math.floor(min(max(place, -1e9), 1e9)))
            point_at(x, tiling, self.keys, key)


@inlined
def mixed(key: int, number: int) -> int:
    """Two 31-bit hashes side by side, so that nothing overflows and keys all but never agree."""
    high, low, number = int(key) >> 31, int(key) & _PRIME, int(number) + 2**30
    high = (high * 1_000_003 + low % 65_521 * 48_271 + number) % _PRIME
    return (high << 31) | (low * 69_621 + high * 40_692 + number) % _OTHER_PRIME


@inlined
def point_at(x: Encoded, entry: int, keys: Keys, key: int) -> None:
    """A key gets a slot when first seen, with a weight for each action. A full table shares."""
    slot, actions = key % len(keys), len(x.legal)
    for _ in range(_PROBES):
        if keys[slot] == 0:
            keys[slot] = key
        if keys[slot] == key:
            break
        slot = (slot + 1) % len(keys)
    for action in range(actions):
        x.place[action, entry] = slot * actions + action
