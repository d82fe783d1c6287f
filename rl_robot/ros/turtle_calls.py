"""Teleporting turtlesim's turtle and drawing with its pen, one service call after another."""

import cmath
import itertools
from collections import deque
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple

from rl_robot.robot.pose import Pose
from rl_robot.ros.node import RlNode
from rl_robot.simulators.canvas import TRAIL, Pen, Stroke

_CALL_LOST = 1.0  # s. A reply can be lost while the two sides are still discovering each other.
_LANDED = 1e-3  # turtlesim's units, or rad. Its poses are float32.


class _Call(NamedTuple):
    client: Any
    request: Any
    lands_at: Pose | None = None


class TurtleCalls:
    """Poses are in turtlesim's own frame."""

    def __init__(self, node: RlNode, package: str) -> None:
        self._node, self._types = node, import_module(f"{package}.srv")
        self._pen = node.create_client(self._types.SetPen, "turtle1/set_pen")
        self._mover = node.create_client(self._types.TeleportAbsolute, "turtle1/teleport_absolute")
        self._calls: deque[_Call] = deque()
        self._reply: Any = None
        self._called_at = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._calls)

    def draw(self, strokes: Iterable[Stroke]) -> None:
        for pen, points in strokes:
            # Askew, so that the pose shows when even a stroke of no length has been drawn.
            self.jump(Pose(points[0], 1.0), pen)
            for before, point in itertools.pairwise(points):
                self._move(Pose(point, cmath.phase(point - before)))

    def jump(self, place: Pose, pen: Pen = TRAIL) -> None:
        """Go there with the pen lifted, and then put it down."""
        self._calls.append(_Call(self._pen, self._types.SetPen.Request(off=1)))
        self._move(place)
        red, green, blue = pen.colour
        request = self._types.SetPen.Request(r=red, g=green, b=blue, width=pen.width)
        self._calls.append(_Call(self._pen, request))

    def _move(self, place: Pose) -> None:
        request = self._types.TeleportAbsolute.Request(theta=place.yaw)
        request.x, request.y = place.xy
        self._calls.append(_Call(self._mover, request, place))

    def go_on(self, pose: Pose) -> None:
        """Call with each pose while busy. turtlesim replies to a teleport before it makes it."""
        lands_at = self._calls[0].lands_at
        landed = lands_at is None or pose.separation(lands_at) < _LANDED
        if self._reply is not None and self._reply.done() and landed:
            self._calls.popleft()
            self._reply = None
        due = self._reply is None or self._node.now() - self._called_at > _CALL_LOST
        if due and self._calls and self._calls[0].client.service_is_ready():
            self._reply = self._calls[0].client.call_async(self._calls[0].request)
            self._called_at = self._node.now()
