"""A study's summary, for the terminal."""

from typing import Any

from rl_robot.views.numbers import rounded
from rl_robot.views.tables import aligned


def interval_table(rows: list[dict[str, Any]]) -> str:
    """A column that has NAME_low and NAME_high beside it shows them in brackets."""
    names = [name for name in rows[0] if not name.endswith(("_low", "_high"))]

    def cell(row: dict[str, Any], name: str) -> str:
        value, low, high = (row.get(name + end) for end in ("", "_low", "_high"))
        text = (
            rounded(value, 3) if isinstance(value, float) else str("-" if value is None else value)
        )
        if low is None or high is None or low == high:
            return text
        return f"{text} ({rounded(low, 3)} to {rounded(high, 3)})"

    header = [name.replace("_", " ") for name in names]
    table = aligned([header, *([cell(row, name) for name in names] for row in rows)])
    return f"Means, with 95% intervals\n\n{table}"
