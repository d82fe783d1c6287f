"""`rl-robot curriculum` and `rl-robot transfer`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from rl_robot.cli.shared import Options, show
from rl_robot.cli.study_options import folder_of, resumable
from rl_robot.errors import UserError
from rl_robot.experiments.curricula import study as curricula
from rl_robot.experiments.transfer import study as transfers
from rl_robot.experiments.transfer.tasks import name_of
from rl_robot.views.figures import save_figure
from rl_robot.views.studies import interval_table
from rl_robot.views.tables import aligned

_SOURCES_SHOWN = 5


def curriculum(arguments: Namespace, _: Options) -> int:
    study = curricula.checked_study(arguments.file)
    folder = folder_of(arguments, f"curriculum-{study.name}")
    with resumable(folder):
        taught = curricula.curriculum(arguments.file, **_study_options(arguments, folder))
    for figure in taught.figures:
        save_figure(figure, folder)
    note = f"The threshold is {study.threshold:g}; a seed that misses it counts the whole budget."
    slipped = [
        f"'{row['curriculum']}' ends below the threshold, so reaching it may have been luck."
        for row in taught.summary
        if row["reached"] and row["final_reward"] < study.threshold
    ]
    lines = [interval_table(taught.summary), note, *slipped, f"Study folder: {folder}"]
    show(arguments, {"summary": taught.summary, "out": str(folder)}, lambda: lines)
    return 0


def transfer(arguments: Namespace, _: Options) -> int:
    family, target = transfers.checked_family(arguments.file), _target(arguments.target)
    target = target and transfers.task_in(family, target)
    folder = folder_of(arguments, f"transfer-{Path(arguments.file).stem}")
    with resumable(folder):
        options = _study_options(arguments, folder) | {"first_episodes": arguments.first_episodes}
        found = transfers.transfer(arguments.file, **options)
    save_figure(found.figures[0], folder)
    result: dict[str, Any] = {"summary": found.summary, "out": str(folder)}
    lines = [interval_table(found.summary)]
    if target:
        ranked = found.sources_for(**target)
        result["sources"] = [{**task, "standing": standing} for task, standing in ranked]
        rows = [(f"{standing:+.2f}", name_of(task)) for task, standing in ranked[:_SOURCES_SHOWN]]
        lines.append(aligned([("standing", f"best sources for {name_of(target)}"), *rows]))
    show(arguments, result, lambda: [*lines, f"Study folder: {folder}"])
    return 0


def _study_options(arguments: Namespace, folder: Path) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("seeds", "workers", "scheduler", "resume")}
    return given | {"out": folder, "progress": True}


def _target(texts: list[str]) -> dict[str, Any]:
    for text in texts:
        if "=" not in text:
            raise UserError(f"--target must be NAME=VALUE, such as ghosts=3, not {text!r:.60}")
    pairs = (text.split("=", 1) for text in texts)
    return {name.strip().lower().replace("-", "_"): value for name, value in pairs}
