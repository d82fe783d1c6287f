"""A run's replay as a GIF."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import PathPatch
from PIL import Image

from rl_robot.experiments.checkpoint import replacing
from rl_robot.experiments.records.differences import SHUT
from rl_robot.experiments.records.travels import LOGGED
from rl_robot.views.report import plan
from rl_robot.views.report.images import styled
from rl_robot.views.report.scene import Scene
from rl_robot.worlds.world import World

_LONGEST_SIDE = 520, 900  # Pixels: for a small floor, and for a building.
_MOST_FRAMES = 240
_FRAME, _PAUSE = 80, 900  # ms
_CAPTION = 30  # Pixels high.
_ROBOT, _HOMING = "#e8590c", "#7b8494"


def save_gif(scene: Scene, path: Path) -> None:
    with styled():
        frames, pauses = _frames(scene)
    # One palette, so that a frame need hold only what has changed.
    samples = [np.asarray(frame) for frame in frames[:: max(1, len(frames) // 4)] + frames[-1:]]
    palette = Image.fromarray(np.vstack(samples)).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    with replacing(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)


def _frames(scene: Scene) -> tuple[list[Image.Image], list[int]]:
    replay, sheet = scene.replay, scene.sheet
    assert replay
    is_logged = replay.source == LOGGED
    # A logged run shows each door from when it was seen.
    drawing = plan.Plan(scene, (plan.VALUES,) if is_logged else (plan.VALUES, plan.DIFFERENCES))
    canvas, axes = drawing.canvas, drawing.axes
    for text in list(axes.texts):
        text.set_visible(text.get_gid() != plan.VALUES or not is_logged)
    width, height = canvas.get_size_inches()
    dpi = _LONGEST_SIDE[max(sheet.size) > 60] / max(width, height)
    whole = max(width, 400 / dpi), height + _CAPTION / dpi
    canvas.set(dpi=dpi, size_inches=whole)
    axes.set_position(((1 - width / whole[0]) / 2, 0, width / whole[0], height / whole[1]))
    line: Any = {"y": 1 - _CAPTION / 2 / dpi / whole[1], "size": 1000 / dpi, "va": "center"}
    caption = canvas.text(0.01, s="", **line)
    key = canvas.text(
        0.99, s="seen shut", ha="right", color=plan.COLOURS[SHUT], visible=False, **line
    )
    style = {"linewidth": max(2.0, 0.2 * drawing.cell), "solid_capstyle": "round", "alpha": 0.8}
    (trail,) = axes.plot([], [], **style)
    (robot,) = axes.plot([], [], "o", markersize=1.2 * drawing.mark, markeredgecolor="white")
    doors = PathPatch(
        plan.path_of(np.zeros((0, 2), complex)), **drawing.bar_style(plan.COLOURS[SHUT])
    )
    axes.add_artist(doors)
    agg: Any = FigureCanvasAgg(canvas)
    agg.draw()
    background = agg.copy_from_bbox(canvas.bbox)

    steps, (began, ended) = replay.steps, sheet.track(replay, scene.record.states_per_place)
    lasts = np.append(replay.legs[1:], len(steps)) - 1
    shown = np.unique(np.linspace(0, len(steps) - 1, _MOST_FRAMES).round().astype(int))
    paused = set(lasts.tolist()) if len(lasts) <= 10 else {len(steps) - 1}
    frames, pauses = [], []
    for step in sorted({*shown.tolist(), *paused}):
        first = replay.legs[np.searchsorted(lasts, step)]
        points = np.append(began[first], ended[first : step + 1])
        colour = _HOMING if steps["homing"][step] else _ROBOT
        trail.set(data=(points.real, points.imag), color=colour)
        robot.set(data=(points.real[-1:], points.imag[-1:]), markerfacecolor=colour)
        shut = _seen_shut(scene, step)
        doors.set_path(plan.path_of(plan.bars(sheet.centres[shut])))
        key.set_visible(len(shut) > 0)
        seconds = steps["duration"][first : step + 1].sum()
        clock = f", {seconds:.0f} s" if seconds else ""
        caption.set_text(f"{replay.title(first)}: move {step - first + 1}{clock}")
        agg.restore_region(background)
        for artist in (doors, trail, robot, caption, key):
            canvas.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB"))
        pauses.append(_PAUSE if step in paused else _FRAME // (2 if colour == _HOMING else 1))
    return frames, pauses


def _seen_shut(scene: Scene, step: int) -> Any:
    """Rows of a cell and the cell beyond, by the laser's last word up to a step of the replay."""
    log, world, replay = scene.record.log, scene.sheet.world, scene.replay
    if not (log and replay and replay.source == LOGGED and isinstance(world, World)):
        return np.zeros((0, 2), np.intp)
    _, cell, move, is_open = log.sightings[log.sightings[:, 0] <= replay.numbers[step] + 1][::-1].T
    ends = np.sort(np.stack([cell, world.cells.neighbour[cell, move]], axis=1), axis=1)
    latest = np.unique(ends[:, 0] * len(world.cells) + ends[:, 1], return_index=True)[1]
    return ends[latest[is_open[latest] == 0]]
