"""A floor scaled to fit turtlesim's window, and the pen strokes that draw on it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rl_robot.robot.pose import Pose
from rl_robot.simulators.scene import Scene
from rl_robot.simulators.walls import Box, wall_boxes
from rl_robot.worlds.floor import Floor, Point

_SIDE, _PIXELS_PER_UNIT = 11.08, 45  # turtlesim's own measures.
_WIDEST_PEN = 250  # Pixels. The width is one byte.


class Pen(NamedTuple):
    colour: tuple[int, int, int]
    width: int  # Pixels.


class Stroke(NamedTuple):
    """turtlesim's pen is square, so it reaches half its width past each end."""

    pen: Pen
    points: list[complex]  # In turtlesim's units.


TRAIL, ROUTE = Pen((150, 160, 255), 2), Pen((255, 210, 0), 8)
WALL_COLOUR, GOAL_COLOUR = (20, 25, 70), (30, 200, 80)


class Canvas:
    def __init__(self, floor: Floor) -> None:
        size = complex(*floor.free.shape[::-1]) * floor.resolution
        # turtlesim's units to a metre, with room for the outer wall.
        self.scale = _SIDE / (max(size.real, size.imag) + 2 * floor.resolution)
        self._margin = (_SIDE * (1 + 1j) - size * self.scale) / 2
        self._corner = Pose.of(*floor.origin)

    def from_map(self, pose: Pose) -> Pose:
        on_floor = self._corner.inverse().then(pose)
        return Pose(self._margin + on_floor.position * self.scale, on_floor.yaw)

    def to_map(self, pose: Pose) -> Pose:
        return self._corner.then(Pose((pose.position - self._margin) / self.scale, pose.yaw))

    def maze(self, scene: Scene, goal_size: float) -> list[Stroke]:
        strokes = [stroke for box in wall_boxes(scene.floor) for stroke in self._filling(box)]
        if scene.goal:
            width = min(self._pixels(goal_size), _WIDEST_PEN)
            strokes.append(self.line(Pen(GOAL_COLOUR, width), [scene.goal, scene.goal]))
        return strokes

    def line(self, pen: Pen, points: Sequence[Point]) -> Stroke:
        return Stroke(pen, [self.from_map(Pose.of(x, y, 0.0)).position for x, y in points])

    def _filling(self, box: Box) -> Iterator[Stroke]:
        thickness, length = sorted((box.size.real, box.size.imag))
        along, across = (1, 1j) if box.size.real == length else (1j, 1)
        bands = math.ceil(self._pixels(thickness) / _WIDEST_PEN)
        width = thickness / bands
        for band in range(bands):
            middle = box.centre + across * width * (band - (bands - 1) / 2)
            ends = (middle + way * along * (length - width) / 2 for way in (-1, 1))
            points = [self._margin + end * self.scale for end in ends]
            yield Stroke(Pen(WALL_COLOUR, self._pixels(width)), points)

    def _pixels(self, metres: float) -> int:
        return math.ceil(metres * self.scale * _PIXELS_PER_UNIT)
