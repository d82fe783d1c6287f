"""figures.json: a list of `Figure`s, which any folder may hold."""

from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.errors import UserError
from rl_robot.experiments.records.lines import MISSHAPEN, read_json
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.studies.findings import FIGURES


def read_figures(folder: Path) -> list[Figure]:
    figures = []
    for number, entry in enumerate(read_json(folder / FIGURES, list), 1):
        try:
            figures.append(_figure(entry))
        except MISSHAPEN:
            raise UserError(
                f"{folder / FIGURES}, figure {number}: it needs a name, title, x_label, y_label "
                "and curves, and each curve and band two lists of numbers of one length"
            ) from None
    return figures


def _figure(entry: dict[str, Any]) -> Figure:
    curves, bands = _pairs(entry["curves"]), _pairs(entry.get("bands") or {})
    if any(len(band[0]) != len(curves[label][0]) for label, band in bands.items()):
        raise ValueError
    limits = None
    if entry.get("y_limits"):
        low, high = np.asarray_chkfinite(entry["y_limits"], float).tolist()
        limits = low, high
    name, title, x_label, y_label = (str(entry[key]) for key in Figure._fields[:4])
    log_x, log_y = bool(entry.get("log_x")), bool(entry.get("log_y"))
    return Figure(name, title, x_label, y_label, curves, log_x, log_y, limits, bands)


def _pairs(by_label: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """A null becomes a gap."""
    tables = {label: np.array(pair, float) for label, pair in by_label.items()}
    if any(table.ndim != 2 or len(table) != 2 for table in tables.values()):
        raise ValueError
    return {label: (table[0], table[1]) for label, table in tables.items()}
