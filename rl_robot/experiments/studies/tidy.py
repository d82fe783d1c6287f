"""Tables as CSV files."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rl_robot.experiments.checkpoint import replacing

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The columns are all rows' keys, as first met. None, NaN and a missing key are left empty."""
    rows, text = list(rows), io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.writer(text)
    writer.writerows([map(_cell, columns)] if columns else [])
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, str | Path) and _FORMULA.match(str(value)):
        return f"'{value}"
    return value
