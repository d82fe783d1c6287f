"""The report as one HTML file, which needs no other file and no network."""

import time
from collections.abc import Sequence
from pathlib import Path

import jinja2

import rl_robot
from rl_robot.views.numbers import plain
from rl_robot.views.report.charts import Chart, chart_canvas
from rl_robot.views.report.curves import learning_charts
from rl_robot.views.report.entries import heading
from rl_robot.views.report.images import inline_svg, styled
from rl_robot.views.report.parts import Entry
from rl_robot.views.report.viewer import Viewer

GENERATOR = '<meta name="generator" content="rl-robot report">'


def page(entries: Sequence[Entry], reload_seconds: float | None = None) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"plain": plain, "heading": heading}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    learners = {entry.name: entry.progress for entry in entries if entry.progress}

    def svgs(charts: Sequence[Chart], salt: str) -> list[str]:
        return [inline_svg(chart_canvas(chart), f"{salt} {i}") for i, chart in enumerate(charts)]

    with styled():
        curves = svgs(list(learning_charts(learners)), "curves")
        runs = [
            (e, e.scene and Viewer.of(e.scene, f"plan {i}"), svgs(e.charts, f"run {i}"))
            for i, e in enumerate(entries)
        ]
    return templates.get_template("page.html").render(
        generator=GENERATOR,
        entries=entries,
        columns=_columns(entries),
        curves=curves,
        paces=sorted({f"{p.seconds_a_move:.1f}" for p in learners.values() if p.seconds_a_move}),
        runs=runs,
        reload_seconds=reload_seconds,
        made=f"rl_robot {rl_robot.__version__}, {time.strftime('%Y-%m-%d %H:%M:%S')}",
    )


def _columns(entries: Sequence[Entry]) -> list[str]:
    """Every fact, and the settings in which the runs differ."""
    given = [entry.settings for entry in entries if entry.settings]
    differing = [key for one in given for key in one if one[key] != given[0][key]]
    return list(dict.fromkeys([*(key for entry in entries for key in entry.facts), *differing]))
