"""A scene as a picture. Each layer has a name, by which the page shows and hides it."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgba
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from rl_robot.experiments.records.differences import COSTLY, REOPENED, SHUT, SLOW
from rl_robot.views.numbers import short
from rl_robot.views.report.scene import Scene
from rl_robot.views.report.sheet import Points
from rl_robot.worlds.world import World

VALUES, VISITS = "values", "visits"
OVERLAYS = POLICY, ROUTE, DIFFERENCES, STOPS = "policy", "route", "differences", "stops"
COLOURS = {
    SHUT: "#d7191c",
    REOPENED: "#e377c2",
    SLOW: "#f5a300",
    COSTLY: "#8e44ad",
    ROUTE: "#12307a",
    STOPS: "#000000",
}
MOST_NUMBERED = 20  # Differences.
MOST_ARROWS = 12_000  # Places. Each arrow adds 50 bytes to the page.

_INK, _UNMAPPED = "#343a46", "#d9dce1"
_START, _GOAL, _TERMINAL = "#2b6cb0", "#1a7f4b", "#7b8494"
_RAMPS = {VALUES: ("YlGnBu", 0.03, 0.52), VISITS: ("Oranges", 0.08, 0.62)}  # Pale, under ink.
_INCHES = 9.0, 7.0  # At most.
_MOST_PIXELS = 2_400  # Along an image's side.
_ROOM_FOR_TEXT = 40  # Points along a cell's side.


class Shading(NamedTuple):
    numbers: NDArray[np.float64]  # By place. NaN is left white.
    scale: Any  # A ScalarMappable.


def shadings(scene: Scene) -> dict[str, Shading]:
    layers = {VALUES: scene.values}
    if scene.visits:
        layers[VISITS] = np.where(scene.visits.counts > 0, scene.visits.counts, np.nan)
    found = {}
    for name, numbers in layers.items():
        if numbers is not None and np.isfinite(shown := numbers[scene.sheet.places]).any():
            low, high, (ramp, first, last) = np.nanmin(shown), np.nanmax(shown), _RAMPS[name]
            is_steep = name == VISITS and high > 100 * low
            norm = (LogNorm if is_steep else Normalize)(low, high if high > low else low + 1)
            colours = ListedColormap(colormaps[ramp](np.linspace(first, last, 64)))
            found[name] = Shading(numbers, ScalarMappable(norm, colours))
    return found


class Plan:
    """A canvas whose axes fill it, so that a point on it is a point on the sheet."""

    def __init__(self, scene: Scene, layers: Collection[str]) -> None:
        self._scene, self._sheet = scene, scene.sheet
        columns, rows = scene.sheet.size
        inches = min(_INCHES[0] / columns, _INCHES[1] / rows, 1.0)
        self.cell = 72 * inches  # Points.
        self.mark = float(np.clip(0.55 * self.cell, 9, 22))  # Points: seen on any floor.
        self.canvas = Canvas(figsize=(max(columns * inches, 0.1), max(rows * inches, 0.1)))
        self.axes: Any = self.canvas.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self._shadings = {k: v for k, v in shadings(scene).items() if k in layers}
        self.key: dict[str, str] = {}  # From a meaning to its colour.
        for name, shading in self._shadings.items():
            self._shade(name, shading)
        self._walls()
        drawers = {DIFFERENCES: self._differences, POLICY: self._arrows, ROUTE: self._route}
        for name, draw in (drawers | {STOPS: self._stops}).items():
            if name in layers:
                draw()
        self._badges(scene.sheet.stops[scene.starts], "S", _START, "ends")
        end = ("G", _GOAL) if len(scene.ends) == 1 else ("T", _TERMINAL)  # A hole is terminal too.
        self._badges(scene.sheet.stops[scene.ends[:100]], *end, "ends")
        self.axes.set(xlim=(0, columns), ylim=(rows, 0), aspect="auto")

    def add_key(self, title: str) -> None:
        """For a file, which has no page round it. All this lies outside the canvas's own box."""
        self.axes.set_title(title, loc="left")
        for name, shading in self._shadings.items():
            bar = self.axes.inset_axes((1.02, 0, 0.18 / self.canvas.get_figwidth(), 1))
            self.canvas.colorbar(shading.scale, cax=bar, label=name, format="%g").minorticks_off()
        if self.key:
            place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "ncols": 6, "frameon": False}
            self.axes.legend([Patch(color=c) for c in self.key.values()], list(self.key), **place)

    def _image(self, pixels: NDArray[Any], first: complex, last: complex, name: str) -> None:
        extent = first.real, last.real, last.imag, first.imag
        self.axes.imshow(pixels, extent=extent, interpolation="none", aspect="auto", gid=name)

    def _shade(self, name: str, shading: Shading) -> None:
        sheet = self._sheet
        stride = math.ceil(max(sheet.size) / (_MOST_PIXELS // 4))
        grid = _pooled(np.append(shading.numbers, np.nan)[sheet.place_at], stride, np.fmax)
        pixels = shading.scale.to_rgba(np.ma.masked_invalid(grid), bytes=True)
        self._image(pixels, 0, stride * complex(*grid.shape[::-1]), name)
        if self.cell >= _ROOM_FOR_TEXT:
            shown = shading.numbers[sheet.places]
            largest = np.nanmax(np.abs(shown))
            is_whole = np.allclose(shown, shown.round(), atol=0.005, equal_nan=True)
            decimals = 0 if is_whole or largest >= 100 else 1 if largest >= 5 else 2
            unmarked = np.setdiff1d(sheet.places, [*self._scene.starts, *self._scene.ends])
            for place in unmarked[np.isfinite(shading.numbers[unmarked])]:
                number = round(shading.numbers[place], decimals) + 0
                text = f"{number:.{decimals}f}" if largest < 1e4 else short(number)
                size = min(0.26 * self.cell, 12)
                self._text(sheet.centres[place], text, name, size=size, color=_INK, zorder=5)

    def _walls(self) -> None:
        sheet, world = self._sheet, self._sheet.world
        if isinstance(world, World) and sheet.is_scanned:
            origin, scale = sheet.of_pixels(0, 0), world.cells.size / world.cells.floor.resolution
            left, top = (max(int(-side * scale), 0) for side in (origin.real, origin.imag))
            width, height = (math.ceil(side * scale) + 1 for side in sheet.size)
            solid = ~world.cells.floor.free[top : top + height, left : left + width]
            first = sheet.of_pixels(left, top)
        else:
            solid, first, scale = sheet.place_at < 0, 0, 1.0
        stride = math.ceil(max(solid.shape) / _MOST_PIXELS)
        solid = _pooled(solid, stride, np.logical_or)
        kinds = 2 * solid.view(np.uint8)
        if sheet.is_scanned:  # Unknown space is solid too, so only what faces the floor is dark.
            around = np.pad(solid, 1, constant_values=True)
            kinds -= (
                around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:] & solid
            )
        palette = np.array([(1, 1, 1, 0), to_rgba(_UNMAPPED), to_rgba(_INK)])
        last = first + complex(*solid.shape[::-1]) * stride / scale
        self._image((255 * palette).astype(np.uint8)[kinds], first, last, "walls")

    def _arrows(self) -> None:
        sheet, best = self._sheet, self._scene.best
        if best is None or sheet.ways is None or len(sheet.places) > MOST_ARROWS:
            return
        rows, actions = np.nonzero(best[sheet.places])
        shape = np.array([0.45, 0.33 + 0.09j, 0.33 - 0.09j])  # At the side, clear of the number.
        if self.cell < _ROOM_FOR_TEXT:
            rows, firsts = np.unique(rows, return_index=True)
            actions, shape = actions[firsts], np.array([0.3, -0.22 + 0.18j, -0.22 - 0.18j])
            shape *= min(1.0, 16 / self.cell)
        corners = sheet.centres[sheet.places[rows], None] + sheet.ways[actions, None] * shape
        self._shapes(corners, POLICY, facecolor=_INK, alpha=0.75, linewidth=0, zorder=4)

    def _route(self) -> None:
        points = self._sheet.stops[self._scene.route]
        if len(points) > 1:
            is_wide = self.cell >= _ROOM_FOR_TEXT  # Then it is pale, and runs under the numbers.
            style = {"color": COLOURS[ROUTE], "alpha": 0.22 if is_wide else 0.9, "gid": ROUTE}
            width = 0.3 * self.cell if is_wide else max(1.6, 0.15 * self.cell)
            self.axes.plot(
                points.real, points.imag, linewidth=width, solid_capstyle="round", **style
            )
            self.key["greedy route"] = COLOURS[ROUTE] + ("55" if is_wide else "")

    def _differences(self) -> None:
        centres, found = self._sheet.centres, self._scene.differences or []
        for kind in (SLOW, COSTLY, REOPENED, SHUT):
            moves = [one.moves for one in found if one.kind == kind]
            if not moves:
                continue
            ends, colour = centres[np.concatenate(moves)[:MOST_ARROWS]], COLOURS[kind]
            if kind in (SHUT, REOPENED):
                self._shapes(bars(ends), DIFFERENCES, **self.bar_style(colour))
            else:
                along = (ends[:, 1] - ends[:, 0])[:, None]
                outline = np.array([-0.3 - 0.3j, 1.3 - 0.3j, 1.3 + 0.3j, -0.3 + 0.3j])
                style = {"facecolor": colour, "linewidth": 0, "alpha": 0.75, "zorder": 1}
                thick = max(1.0, 6 / self.cell)
                outline = outline.real + 1j * thick * outline.imag
                self._shapes(ends[:, :1] + along * outline, DIFFERENCES, **style)
            self.key[kind] = colour
        beside = (0.5 - 0.5j) * max(1.0, 2.2 * self.mark / self.cell)
        for number, one in enumerate(found[:MOST_NUMBERED], 1):
            point = centres[one.moves[len(one.moves) // 2, 0]] + beside
            inside = np.clip([point.real, point.imag], 0.4, np.subtract(self._sheet.size, 0.4))
            self._badges(np.array([complex(*inside)]), str(number), COLOURS[one.kind], DIFFERENCES)

    def bar_style(self, colour: str) -> dict[str, Any]:
        width = max(2.5, 0.2 * self.cell)
        return {"edgecolor": colour, "linewidth": width, "capstyle": "projecting", "zorder": 6}

    def _stops(self) -> None:
        points = self._sheet.stops[self._scene.stopped_at] + (-0.3 - 0.3j)
        if len(points):
            style = {"color": COLOURS[STOPS], "markeredgecolor": "white", "gid": STOPS, "zorder": 7}
            self.axes.plot(points.real, points.imag, "X", markersize=0.8 * self.mark, **style)
            self.key["safety stop (a cross)"] = COLOURS[STOPS]

    def _badges(self, points: Points, text: str, colour: str, name: str) -> None:
        size = self.mark * (1.25 if self.mark < 12 else 1)
        style = {"color": colour, "markeredgecolor": "white", "gid": name, "zorder": 8}
        for point in points[np.isfinite(points)]:
            self.axes.plot(point.real, point.imag, "o", markersize=size, **style)
            self._text(point, text, name, size=0.6 * size, color="white", weight="bold", zorder=9)

    def _text(self, point: complex, text: str, name: str, **style: Any) -> None:
        place = {"ha": "center", "va": "center_baseline", "gid": name}
        self.axes.text(point.real, point.imag, text, **place, **style)

    def _shapes(self, corners: Points, name: str, **style: Any) -> None:
        """As one path, since the page would be slow with thousands."""
        if len(corners := corners[np.isfinite(corners).all(axis=1)]):
            self.axes.add_artist(PathPatch(path_of(corners), gid=name, **style))


def bars(ends: Points) -> Points:
    """For each row of two neighbours' centres, the ends of the side between them."""
    across = 0.4j * (ends[:, 1:] - ends[:, :1])
    return ends.mean(axis=1, keepdims=True) + across * [-1, 1]


def path_of(corners: Points) -> Path:
    """One piece for each row."""
    codes = np.full(corners.shape, Path.LINETO)
    codes[:, 0] = Path.MOVETO
    return Path(np.stack([corners.real, corners.imag], axis=-1).reshape(-1, 2), codes.ravel())


def _pooled(grid: NDArray[Any], stride: int, combine: np.ufunc) -> NDArray[Any]:
    """Smaller, yet with no thin wall or lone visit lost."""
    for axis in (0, 1) if stride > 1 else ():
        grid = combine.reduceat(grid, np.arange(0, grid.shape[axis], stride), axis)
    return grid
