"""Canvases as SVG for the page, and as files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas

from rl_robot.experiments.checkpoint import replacing
from rl_robot.views.report import plan
from rl_robot.views.report.charts import chart_canvas
from rl_robot.views.report.curves import learning_charts
from rl_robot.views.report.parts import Entry

_STYLE = {
    "text.parse_math": False,  # A user's $ is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.image_inline": True,
    "savefig.bbox": None,
}

_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@contextmanager
def styled() -> Iterator[None]:
    """For making a canvas, and for rendering it."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore", UserWarning)  # Of a missing glyph, or an empty log axis.
        yield


def inline_svg(canvas: Canvas, salt: str) -> str:
    """`salt` keeps its ids apart from those of the page's other pictures."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": salt}):
        canvas.savefig(text, format="svg", metadata=_NO_METADATA)
    svg = text.getvalue()
    svg = svg[svg.index("<svg") :]
    # Any text has its < escaped, so these match only matplotlib's own tags.
    svg = re.sub(r'(<(?:g|image)\b[^<>]*?) id="', r'\1 class="', svg)
    return re.sub(r'<path d="[^"]*"', lambda path: re.sub(r"(\.\d\d)\d+|\n", r"\1", path[0]), svg)


def export_figures(entries: Sequence[Entry], folder: Path) -> list[Path]:
    """Each as PNG and as SVG."""
    written: list[Path] = []
    with styled():
        for name, canvas in _canvases(entries):
            stem = first = re.sub(r"[^\w-]+", "-", name).strip("-")[-100:] or "figure"
            while folder / f"{stem}.png" in written:
                stem = f"{first}-{len(written) // 2}" if stem == first else f"{stem}-"
            for kind in ("png", "svg"):
                written.append(folder / f"{stem}.{kind}")
                with replacing(written[-1]) as file:
                    canvas.savefig(file, format=kind, dpi=160, bbox_inches="tight")
    return written


def _canvases(entries: Sequence[Entry]) -> Iterator[tuple[str, Canvas]]:
    for chart in learning_charts({e.name: e.progress for e in entries if e.progress}):
        yield chart.figure.name, chart_canvas(chart)
    for entry in entries:
        for shading in (plan.shadings(entry.scene) or ["plan"]) if entry.scene else ():
            assert entry.scene
            drawing = plan.Plan(entry.scene, (shading, *plan.OVERLAYS))
            drawing.add_key(entry.name)
            yield f"{entry.name}-{shading}", drawing.canvas
        for chart in entry.charts:
            yield f"{entry.name}-{chart.figure.name}", chart_canvas(chart)
