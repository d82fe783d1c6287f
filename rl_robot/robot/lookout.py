"""Reading from laser scans which moves round the robot are open, and which are shut."""

import math

import numpy as np
from numpy.typing import NDArray

from rl_robot.robot.move import WALL_TOLERANCE
from rl_robot.robot.pose import Points, Pose
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings
from rl_robot.worlds.cells import EAST, SOUTH, Cells
from rl_robot.worlds.geometry import in_the_open

Edge = tuple[int, int]  # A cell and a move, which is east or south.

_PERIOD = 0.5  # s between the scans that are read.
_SAMPLES = 9  # Points along each move.
_YAW_ERROR = 0.03  # rad. A far return may be a mapped wall, misplaced by this much.


class Lookout:
    """A move is shut only once scans `obstacle_wait` apart agree, so a passer-by shuts nothing."""

    def __init__(self, cells: Cells, settings: Settings) -> None:
        self._cells, self._settings = cells, settings
        self._paths: dict[Edge, Points] = {}
        self._blocked_since: dict[Edge, float] = {}
        self._told: dict[Edge, bool] = {}
        self._news: dict[Edge, bool] = {}
        self._looked_at = -math.inf

    def look(self, senses: Senses) -> None:
        scan, pose, settings = senses.scan, senses.pose, self._settings
        if not (scan and pose and settings.sight) or 0 <= scan.stamp - self._looked_at < _PERIOD:
            return
        self._looked_at, neighbour = scan.stamp, self._cells.neighbour
        edges = [
            (cell, move)
            for cell in self._cells.within(pose.xy, min(settings.sight, scan.range_max)).tolist()
            for move in (EAST, SOUTH)
            if neighbour[cell, move] != cell
        ]
        if not edges:
            return
        paths = np.array([self._path(edge) for edge in edges])
        gaps = self._gaps(paths, senses.obstacles(), pose)
        in_range = np.abs(paths - pose.position).max(axis=1) <= settings.sight
        # A move can dodge what merely grazes it, so between the two there is no verdict.
        across = max(settings.berth - settings.cell_size / 4, settings.cell_size / _SAMPLES)
        clear = (gaps > settings.berth) & senses.sees_beyond(pose.to_local(paths)).all(axis=1)
        for index in np.flatnonzero(in_range & clear):
            self._blocked_since.pop(edges[index], None)
            self._conclude(edges[index], True)
        for index in np.flatnonzero(in_range & (gaps < across)):
            since = self._blocked_since.setdefault(edges[index], scan.stamp)
            if scan.stamp - since >= settings.obstacle_wait - 1e-6:
                self._conclude(edges[index], False)

    def _gaps(self, paths: Points, seen: Points, pose: Pose) -> NDArray[np.float64]:
        """From each path to the nearest return that is no mapped wall."""
        seen = seen[np.abs(seen) <= self._settings.sight + self._settings.berth]
        hits, tolerance = pose.to_parent(seen), WALL_TOLERANCE + _YAW_ERROR * np.abs(seen)
        hits = hits[in_the_open(self._cells.floor, hits, tolerance)]
        return np.abs(paths[:, :, None] - hits).min(axis=(1, 2), initial=np.inf)

    def _path(self, edge: Edge) -> Points:
        if edge not in self._paths:
            corners = self._cells.path(edge[0], int(self._cells.neighbour[edge]))
            points = np.array([complex(*corner) for corner in corners])
            along = np.concatenate([[0], np.abs(np.diff(points)).cumsum()])
            self._paths[edge] = np.interp(np.linspace(0, along[-1], _SAMPLES), along, points)
        return self._paths[edge]

    def _conclude(self, edge: Edge, is_open: bool) -> None:
        if self._told.get(edge) != is_open:
            self._told[edge] = self._news[edge] = is_open

    def note_crossing(self, cell: int, move: int, is_open: bool) -> None:
        """What a move itself has shown, which its outcome tells."""
        if move not in (EAST, SOUTH):
            cell, move = int(self._cells.neighbour[cell, move]), (move + 2) % 4
        self._told[cell, move] = is_open
        self._news.pop((cell, move), None)
        if is_open:
            self._blocked_since.pop((cell, move), None)

    def take_news(self) -> list[list[int]]:
        """[cell, move, open] for each verdict that has not yet been told on this trip."""
        news, self._news = self._news, {}
        return [[*edge, int(is_open)] for edge, is_open in news.items()]

    def begin_trip(self) -> None:
        self._told, self._blocked_since = {}, {}
