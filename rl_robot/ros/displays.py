"""What has been learned, as messages for RViz.

Publishes: rl/floor, rl/values, rl/policy, rl/route, rl/goal
"""

import array
import copy
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from visualization_msgs.msg import Marker, MarkerArray

from rl_robot.experiments.run import Run
from rl_robot.learning.agents import is_built_in
from rl_robot.robot.pose import Pose
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.views.overlays import Overlay
from rl_robot.worlds.world import NO_GOAL, World

_KINDS = {
    "floor": OccupancyGrid,
    "values": OccupancyGrid,
    "policy": MarkerArray,
    "route": Path,
    "goal": MarkerArray,
}
_PERIOD = 1.0  # s between drawings, at least.
_IDLE_FOR_EACH_BUSY = 20  # So drawing takes at most a twentieth of the time.
_COLOURS = {"start": (0.3, 0.5, 0.9), "goal": (0.2, 0.7, 0.3), "robot": (0.9, 0.4, 0.15)}


class Displays:
    """Draws only what has a subscriber, from a copy of the agent, on a thread of its own."""

    def __init__(self, node: RlNode) -> None:
        self._node, self._thread = node, ThreadPoolExecutor(1)
        self._out = {
            name: node.create_publisher(kind, f"rl/{name}", messages.LATCHED)
            for name, kind in _KINDS.items()
        }
        self._drawn_at: dict[str, Any] = {}  # By name: how far the run was.
        self._due = 0.0
        self.drawing: Future[tuple[dict[str, Any], float]] | None = None

    def update(self, run: Run[World]) -> None:
        """Call often. It never waits."""
        if self.drawing and self.drawing.done():
            (drawn, seconds), self.drawing = self.drawing.result(), None
            self._publish(drawn)
            self._due = self._node.now() + max(_PERIOD, _IDLE_FOR_EACH_BUSY * seconds)
        if not self.drawing and self._node.now() >= self._due and (names := self._outdated(run)):
            twin = copy.copy(run)
            twin.agent = copy.deepcopy(run.agent if is_built_in(run.agent) else _Table(run.q))
            twin.tally = run.tally.copy()
            self.drawing = self._thread.submit(_timed_drawing, twin, names)

    def update_route(self, run: Run[World]) -> None:
        """At once, for the end of an episode, when the robot is at rest."""
        if self._out["route"].get_subscription_count():
            self.drawing = None  # Its route is older.
            self._drawn_at = {k: v for k, v in self._drawn_at.items() if k == "route"}
            self._publish(_drawn(run, ["route"]))

    def finish(self, run: Run[World]) -> None:
        self._drawn_at.clear()
        self._publish(_drawn(run, self._outdated(run)))

    def _outdated(self, run: Run[World]) -> list[str]:
        progress = run.steps, run.world.goal
        wanted = {
            name: None if name == "floor" else progress
            for name, publisher in self._out.items()
            if publisher.get_subscription_count()
        }
        outdated = [name for name in wanted if self._drawn_at.get(name, ()) != wanted[name]]
        self._drawn_at |= wanted
        return outdated

    def _publish(self, drawn: dict[str, Any]) -> None:
        for name, message in drawn.items():
            self._out[name].publish(message)


class _Table:
    def __init__(self, q: Any) -> None:
        self.q = q


def _timed_drawing(run: Run[World], names: list[str]) -> tuple[dict[str, Any], float]:
    began = time.thread_time()
    return _drawn(run, names), time.thread_time() - began


def _drawn(run: Run[World], names: list[str]) -> dict[str, Any]:
    world, frame, drawn = run.world, run.settings.map_frame, {}
    state = int(run.tally["state"][0])
    robot = state // world.spaces.headings if world.is_grid and state >= 0 else None
    if "floor" in names:
        floor = world.cells.floor
        drawn["floor"] = _grid(~floor.free * np.int8(100), floor.resolution, world, frame)
    if "goal" in names:
        goal = None if world.goal == NO_GOAL else world.goal
        cells = {"start": world.start, "goal": goal, "robot": robot}
        discs = [
            _disc(name, cell, world, frame) for name, cell in cells.items() if cell is not None
        ]
        drawn["goal"] = MarkerArray(markers=discs)
    if {"values", "policy", "route"} & {*names} and world.is_grid and (q := run.q) is not None:
        overlay = Overlay(world, run.mdp, q)
        if "values" in names:
            drawn["values"] = _grid(overlay.shades(), world.cells.size, world, frame)
        if "policy" in names:
            strokes = overlay.arrows(world.start if robot is None else robot)
            drawn["policy"] = MarkerArray(markers=[_lines(strokes, world, frame)])
        if "route" in names:
            drawn["route"] = messages.path_of(map(world.cells.stop_point, overlay.route), frame)
    return drawn


def _grid(rows: NDArray[np.int8], resolution: float, world: World, frame: str) -> Any:
    """`rows` begin at the top."""
    grid = OccupancyGrid(data=array.array("b", rows[::-1].tobytes()))
    info, grid.header.frame_id = grid.info, frame
    (info.height, info.width), info.resolution = rows.shape, float(resolution)
    origin = Pose.of(*world.cells.floor.origin)
    messages.fill_pose(info.origin.position, info.origin.orientation, origin)
    return grid


def _marker(name: str, kind: int, colour: tuple[float, float, float], frame: str) -> Any:
    marker = Marker(ns=name, type=kind)
    marker.header.frame_id, shade = frame, marker.color
    shade.r, shade.g, shade.b, shade.a = *colour, 1.0
    return marker


def _disc(name: str, cell: int, world: World, frame: str) -> Any:
    marker = _marker(name, Marker.CYLINDER, _COLOURS[name], frame)
    marker.pose.position.x, marker.pose.position.y = map(float, world.cells.stop_point(cell))
    marker.scale.x = marker.scale.y = (0.5 if name == "robot" else 0.8) * world.cells.size
    marker.scale.z = 0.2 if name == "robot" else 0.05
    return marker


def _lines(ends: NDArray[np.complex128], world: World, frame: str) -> Any:
    marker = _marker("policy", Marker.LINE_LIST, (0.1, 0.1, 0.1), frame)
    marker.scale.x = 0.06 * world.cells.size
    marker.points = [Point(x=end.real, y=end.imag, z=0.02) for end in ends.tolist()]
    return marker
