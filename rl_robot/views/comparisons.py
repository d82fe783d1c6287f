"""A comparison's means, as a table for the terminal."""

from collections.abc import Iterator

from rl_robot.experiments.studies.comparison import Row
from rl_robot.settings import as_text
from rl_robot.views.numbers import rounded
from rl_robot.views.tables import aligned

_MISSING = (
    "[K of N]: only K runs have this figure, and the mean is theirs alone. A run has no greedy "
    "figures\nif its policy may never arrive or is not a table, and no episode_reward if no "
    "episode ended. It has none at all if its weights diverged."
)


def comparison_lines(summary: list[Row], width: int) -> list[str]:
    """A row for each variant. A figure that is the same in every run is given once, below."""
    if not summary:
        return ["The weights diverged in every run; try a smaller alpha."]
    by_figure: dict[str, list[Row]] = {}
    for row in summary:
        by_figure.setdefault(row["figure"], []).append(row)
    variants, seeds = next(iter(by_figure.values())), summary[0]["runs"]
    names = list(summary[0])[: list(summary[0]).index("figure")]
    keys = [[name, *(as_text(row[name]) for row in variants)] for name in names]
    same = {name: _cell(rows[0]) for name, rows in by_figure.items() if _is_constant(rows)}
    columns = [[name, *map(_cell, rows)] for name, rows in by_figure.items() if name not in same]
    title = f"Means of {seeds} seeds, ± the 95% interval" if seeds > 1 else "One seed"
    lines = [title, *(f"\n{table}" for table in _tables(keys, columns, width))]
    if same:
        lines.append(f"\nIn every run: {', '.join(f'{k} {v}' for k, v in same.items())}.")
    return [*lines, *([_MISSING] if any(row["missing"] for row in summary) else [])]


def _is_constant(rows: list[Row]) -> bool:
    ends = {row[end] for row in rows for end in ("low", "high")}
    return len(ends) == 1 and None not in ends and not any(row["missing"] for row in rows)


def _cell(row: Row) -> str:
    mean, high = row["mean"], row["high"]
    text = "-" if mean is None else rounded(mean, 4)
    if high is not None and high - mean > 1e-9 * abs(mean):
        text += f" ± {rounded(high - mean, 2)}"
    return text + (f" [{row['runs'] - row['missing']} of {row['runs']}]" if row["missing"] else "")


def _tables(keys: list[list[str]], columns: list[list[str]], width: int) -> Iterator[str]:
    """As many as it takes to fit the width, each with the key columns."""

    def table(count: int) -> str:
        return aligned(zip(*keys, *columns[:count], strict=True)).rstrip()

    while columns:
        counts = range(1, len(columns) + 1)
        count = max((n for n in counts if max(map(len, table(n).split("\n"))) <= width), default=1)
        yield table(count)
        columns = columns[count:]
