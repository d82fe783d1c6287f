"""Curricula against learning from scratch, over seeds."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import blaming
from rl_robot.experiments.curricula.files import FROM_SCRATCH, Study, read_study
from rl_robot.experiments.curricula.teaching import check, marks_of, teach
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.studies.findings import keep_findings
from rl_robot.experiments.studies.inputs import digest_of_inputs
from rl_robot.experiments.studies.runner import Pool, run_jobs
from rl_robot.experiments.studies.statistics import mean_interval, ratio_interval
from rl_robot.values import SEEDS, parse


class Taught(NamedTuple):
    summary: list[dict[str, Any]]  # A row for each curriculum.
    figures: list[Figure]


def curriculum(
    file: str | Path,
    seeds: int = 20,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Taught:
    """Run a curriculum file, or a shipped one by name. Only `out` makes a folder."""
    study, seeds = checked_study(str(file)), parse("seeds", seeds, SEEDS)
    stages = [stage.settings for course in study.courses.values() for stage in course.stages]
    inputs = digest_of_inputs(None, study.target, *stages)
    jobs = [
        {
            "target": study.target | course.settings,
            "stages": course.stages,
            "seed": seed,
            "inputs": inputs,
        }
        for course in study.courses.values()
        for seed in range(seeds)
    ]
    folder = Path(out) if out else None
    results = run_jobs(teach, jobs, folder, Pool(workers, scheduler), resume, progress)
    curves = dict(
        zip(study.courses, np.reshape(results, (len(study.courses), seeds, -1)), strict=True)
    )
    taught = Taught(_summary(study, curves), _figures(study, curves))
    if folder:
        steps = marks_of(study.target["steps"])
        rows = [
            {"curriculum": name, "seed": seed, "steps": step, "test_reward": reward}
            for name, runs in curves.items()
            for seed, rewards in enumerate(runs.tolist())
            for step, reward in zip(steps, rewards, strict=True)
        ]
        tables = {"summary": taught.summary, "curves": rows}
        keep_findings(folder, {"summary": taught.summary}, tables, taught.figures)
    return taught


def checked_study(name: str) -> Study:
    study = read_study(name)
    for title, course in study.courses.items():
        with blaming(f"{name}: '{title}'"):
            check(study.target | course.settings, course.stages)
    return study


def steps_to_threshold(study: Study, rewards: NDArray[np.float64]) -> NDArray[np.int64]:
    """By seed. One that never reaches it is charged the whole budget."""
    steps, passed = np.array(marks_of(study.target["steps"])), rewards >= study.threshold
    return np.where(passed.any(axis=1), steps[passed.argmax(axis=1)], steps[-1])


def _summary(study: Study, curves: dict[str, Any]) -> list[dict[str, Any]]:
    needed = {name: steps_to_threshold(study, rewards) for name, rewards in curves.items()}
    rows = []
    for name, rewards in curves.items():
        reached = np.count_nonzero(rewards.max(axis=1) >= study.threshold)
        row = {"curriculum": name, "seeds": len(rewards), "reached": int(reached)}
        row |= mean_interval(needed[name]).columns("steps_to_threshold")
        row |= ratio_interval(needed[name], needed[FROM_SCRATCH]).columns("share_of_scratch")
        rows.append(row | mean_interval(rewards[:, -1]).columns("final_reward"))
    return rows


def _figures(study: Study, curves: dict[str, Any]) -> list[Figure]:
    steps = marks_of(study.target["steps"])
    means = {name: mean_interval(rewards) for name, rewards in curves.items()}
    figures = []
    for number, name in enumerate(list(curves)[1:], 1):
        pair = FROM_SCRATCH, name
        lines = {k: (steps, means[k].mean) for k in pair}
        lines["threshold"] = [0, steps[-1]], [study.threshold] * 2
        bands = {k: (means[k].low, means[k].high) for k in pair}
        labels = "Steps, with those in source tasks", "Reward on the target"
        figures.append(Figure(f"curriculum-{number}", name, *labels, lines, bands=bands))
    return figures
