"""What a page is made of. All of their text is plain, and the page escapes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rl_robot.experiments.records.steps import Log
from rl_robot.views.numbers import plain
from rl_robot.views.report.charts import Chart
from rl_robot.views.report.curves import Progress
from rl_robot.views.report.scene import Scene

GOOD, BAD = "good", "bad"

_MOST_ROWS = 200


class Listing(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    left_out: int

    @staticmethod
    def of(header: Iterable[str], rows: Sequence[Sequence[Any]], total: int = 0) -> "Listing":
        """`total` counts the rows, if these are only the first."""
        shown = [[plain(cell) for cell in row] for row in rows[:_MOST_ROWS]]
        return Listing(list(header), shown, max(total, len(rows)) - len(shown))


class Finding(NamedTuple):
    title: str
    lines: Sequence[str] = ()  # The first is the verdict.
    listings: Sequence[Listing] = ()
    tone: str = ""


@dataclass
class Entry:
    """One folder."""

    name: str
    path: Path
    facts: dict[str, Any]  # For the table that compares the folders.
    is_over: bool
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    progress: Progress | None = None
    scene: Scene | None = None
    log: Log | None = None  # So that the next look at the folder reads only what is new.
    summary: dict[str, Any] = field(default_factory=dict)  # For --json.
