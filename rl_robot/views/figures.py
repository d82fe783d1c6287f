"""Curves as image files."""

from pathlib import Path
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from rl_robot.experiments.reproductions.results import Figure
from rl_robot.views.numbers import short

# Past ten curves the colours repeat, and the dashes tell them apart.
_STYLES = cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=list(TABLEAU_COLORS))


def drawn(figure: Figure) -> matplotlib.figure.Figure:
    canvas = matplotlib.figure.Figure(figsize=(7, 4.2))
    canvas.subplots_adjust(left=0.11, right=0.97, bottom=0.12, top=0.92)
    axes = canvas.subplots()
    axes.set_prop_cycle(_STYLES)
    lines = [axes.plot(x, y, linewidth=1.3)[0] for x, y in figure.curves.values()]
    for (name, (x, _)), line in zip(figure.curves.items(), lines, strict=True):
        if figure.bands and name in figure.bands:
            low, high = figure.bands[name]
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    if figure.log_x:
        axes.set_xscale("log", base=2)
    if figure.log_y:
        axes.set_yscale("log")
    # After the scales, since this fixes the limits.
    axes.set(title=figure.title, xlabel=figure.x_label, ylabel=figure.y_label, ylim=figure.y_limits)
    mark_ticks(axes, figure)
    axes.spines[["top", "right"]].set_visible(False)
    for label in axes.legend(
        lines, list(figure.curves), edgecolor="none", framealpha=0.85
    ).get_texts():
        label.set_parse_math(False)  # A user's $ is text.
    return canvas


def mark_ticks(axes: Any, figure: Figure) -> None:
    """For the limits as they now stand."""
    if not figure.log_x and all((np.mod(x, 1) == 0).all() for x, _ in figure.curves.values()):
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=(1, 2, 5, 10)))
    if figure.log_y and axes.get_ylim()[1] < 300 * axes.get_ylim()[0]:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda number, _: short(number)))
        axis.set_minor_locator(NullLocator())


def save_figure(figure: Figure, folder: Path) -> Path:
    canvas = drawn(figure)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{figure.name}.png"
    canvas.savefig(path, dpi=110)
    return path
