"""Maps that arrive on topics. Each is saved as a Nav2 map, and from then on is a file like any."""

import hashlib
import operator
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid

from rl_robot.errors import MalformedMessage
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode, storage
from rl_robot.worlds.floor import MAX_PIXELS, Floor
from rl_robot.worlds.nav2_map import find_keepout_pixels, write_nav2_map

_MOST_OCCUPIED_FLOOR = 19  # Per cent, as under the usual free_thresh of 0.196.


class MapTopics:
    """Sets the node's `world` and `keepout` settings from the first message on each topic."""

    def __init__(
        self, node: RlNode, submit: Callable[[Callable[[], None]], None] = operator.call
    ) -> None:
        """`submit` runs the job that writes a map to disk."""
        self._node, self._submit = node, submit
        topics = {"world": node.settings.map_topic, "keepout": node.settings.keepout_topic}
        self._awaited = {setting: topic for setting, topic in topics.items() if topic}
        for setting, topic in self._awaited.items():
            node.listen(OccupancyGrid, topic, partial(self._on_map, setting), messages.LATCHED)

    @property
    def missing(self) -> str | None:
        topics = list(self._awaited.values())
        return f"no map on {' or '.join(topics)}" if topics else None

    def _on_map(self, setting: str, message: Any) -> None:
        if setting in self._awaited:
            floor = floor_of(message, is_mask=setting == "keepout")
            self._submit(partial(self._store_map, setting, floor))

    def _store_map(self, setting: str, floor: Floor) -> None:
        if setting in self._awaited:
            self._node.settings = self._node.settings.updated({setting: _saved(floor)})
            del self._awaited[setting]


def floor_of(message: Any, is_mask: bool) -> Floor:
    info = message.info
    if not (
        0 < info.width * info.height == len(message.data) <= MAX_PIXELS and info.resolution > 0
    ):
        raise MalformedMessage(f"a map needs a resolution, and 1 to {MAX_PIXELS:,} pixels of data")
    occupancy = np.asarray(message.data, np.int8).reshape(info.height, info.width)[::-1]
    if is_mask:
        free = ~find_keepout_pixels(occupancy)
    else:
        free = (occupancy >= 0) & (occupancy <= _MOST_OCCUPIED_FLOOR)
    origin = messages.pose_of(info.origin)
    # The resolution comes as a float32, in which 0.05 is not quite the file's 0.05.
    x, y, yaw = (round(number, 9) + 0.0 for number in (*origin.xy, origin.yaw))
    return Floor(free, float(f"{info.resolution:.6g}"), (x, y, yaw))


def _saved(floor: Floor) -> Path:
    described = repr((floor.free.shape, floor.resolution, floor.origin)).encode()
    name = hashlib.sha256(floor.free.tobytes() + described).hexdigest()[:16]
    folder = storage() / "maps"
    folder.mkdir(parents=True, exist_ok=True)
    # Several nodes save the same map at once, so each file appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        write_nav2_map(floor, Path(scratch, f"{name}.yaml"))
        for file in Path(scratch).iterdir():
            file.replace(folder / file.name)
    return folder / f"{name}.yaml"
