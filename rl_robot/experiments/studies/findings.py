"""What a finished study leaves in its folder, beside its jobs."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rl_robot.experiments.checkpoint import replacing
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.run_folder import RESULT
from rl_robot.experiments.studies.tidy import write_csv

FIGURES = "figures.json"


def keep_findings(
    folder: Path,
    result: Mapping[str, Any],
    tables: Mapping[str, Iterable[Mapping[str, Any]]],
    figures: Iterable[Figure],
) -> None:
    for name, rows in tables.items():
        write_csv(folder / f"{name}.csv", rows)
    for name, document in (RESULT, result), (FIGURES, [figure._asdict() for figure in figures]):
        with replacing(folder / name) as file:
            file.write(json.dumps(document, default=lambda array: array.tolist()).encode())
