"""Figures with many points or with an optimum, drawn to sit side by side."""

import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from rl_robot.experiments.reproductions.results import Figure
from rl_robot.views.figures import drawn, mark_ticks

_MOST_POINTS = 600
_FEW_POINTS = 30  # Each of so few gets a dot, and a lone one would not show without.


class Chart(NamedTuple):
    figure: Figure
    optima: Mapping[str, ArrayLike] | None = None  # By a curve's label, at its x.
    is_progress: bool = False  # Then x counts from a run's beginning, and is no setting.
    colours: Mapping[str, str] | None = None  # By label.
    as_dots: bool = False


def thinned(numbers: ArrayLike, log_x: bool = False) -> Any:
    """The means of stretches that look equally long, if there are too many to draw."""
    numbers = np.asarray(numbers, float)
    if len(numbers) <= _MOST_POINTS:
        return numbers
    spaced = np.geomspace if log_x else np.linspace
    edges = np.unique(spaced(1, len(numbers) + 1, _MOST_POINTS + 1).round().astype(np.intp)) - 1
    return np.add.reduceat(numbers, edges[:-1]) / np.diff(edges)


def chart_canvas(chart: Chart) -> Canvas:
    figure = chart.figure
    curves, bands = (
        {
            label: (thinned(a, figure.log_x), thinned(b, figure.log_x))
            for label, (a, b) in pairs.items()
        }
        for pairs in (figure.curves, figure.bands or {})
    )
    canvas = drawn(figure._replace(curves=curves, bands=bands, title=""))
    canvas.set_size_inches(5.2, 3.6)
    axes, title = canvas.axes[0], textwrap.wrap(figure.title, 58, max_lines=2)
    canvas.subplots_adjust(left=0.14, right=0.96, bottom=0.14, top=0.97 - 0.055 * len(title))
    axes.set_title("\n".join(title), loc="left", size=10.5)
    axes.grid(color="#e6e8ec", linewidth=0.7)
    axes.set_axisbelow(True)
    lines = dict(zip(curves, axes.lines, strict=False))
    key = [(line, label if len(label) < 45 else f"…{label[-43:]}") for label, line in lines.items()]
    for label, line in lines.items():
        x = curves[label][0]
        line.set(marker="o" if chart.as_dots or len(x) <= _FEW_POINTS else "", markersize=3.5)
        if chart.as_dots:
            line.set_linestyle("")
        if chart.colours:
            line.set_color(chart.colours[label])
        if chart.optima and label in chart.optima:
            colour = line.get_color() if len(lines) > 1 else "#343a46"
            mark = "_" if len(x) == 1 else ""
            axes.plot(x, chart.optima[label], "--", color=colour, linewidth=1.1, marker=mark)
    if chart.optima:
        key.append((Line2D([], [], color="#343a46", linestyle="--", linewidth=1.1), "optimum"))
    if key:
        axes.legend(*zip(*key, strict=True), edgecolor="none", fontsize=8.5)
    if chart.optima and not figure.y_limits:
        axes.autoscale(axis="y")
    if chart.is_progress:
        axes.set(**{"xscale": "log"} if figure.log_x else {"xlim": (0, None)})
    mark_ticks(axes, figure._replace(curves=curves))
    return canvas
