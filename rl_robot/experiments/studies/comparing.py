"""Agents by settings by seeds."""

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.errors import Diverged, UserError, blaming
from rl_robot.experiments.studies.comparison import Comparison, Row, summed_up
from rl_robot.experiments.studies.curves import learning_curve
from rl_robot.experiments.studies.findings import keep_findings
from rl_robot.experiments.studies.journal import as_json, finished_jobs, key_of
from rl_robot.experiments.studies.runner import Pool, run_jobs
from rl_robot.experiments.studies.variants import Variant, label_of, variants_of
from rl_robot.experiments.studies.workers import dismiss_workers
from rl_robot.experiments.training import train
from rl_robot.learning.plugins import is_plugin
from rl_robot.settings import checked
from rl_robot.values import SEEDS, parse


def compare(
    world: str | Path | None = None,
    *,
    agents: Iterable[str] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 20,
    workers: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = False,
    **settings: Any,
) -> Comparison:
    """Train each agent with each combination of the values in `vary`, once for each seed.

    `settings` are those of `train`, and `seed` is the first seed. Only `out` makes a folder.
    """
    seeds = parse("seeds", seeds, SEEDS)
    folder = None if out is None else Path(checked("out", out))
    if resume and not (folder and folder.is_dir()):
        raise UserError("to resume, out must name the study's folder")
    fixed = settings if world is None else {"world": world, **settings}
    variants = variants_of(fixed, agents, vary or {})
    return run_comparison(variants, seeds, folder, Pool(workers, scheduler), resume, progress)


def run_comparison(
    variants: list[Variant],
    seeds: int,
    folder: Path | None,
    pool: Pool,
    resume: bool,
    progress: bool,
) -> Comparison:
    by_steps = any(variant.counts_steps for variant in variants)
    first = variants[0].settings.get("seed", 0)
    seed_range = range(first, checked("seed", first + seeds - 1) + 1)
    # Seed by seed, so that the progress bar's estimate holds for agents of unequal speed.
    jobs = [
        {"settings": each.settings | {"seed": seed}, "by_steps": by_steps, "inputs": each.inputs}
        for seed in seed_range
        for each in variants
    ]
    if folder and resume:
        _require_all_kept(folder, jobs)
    if any(is_plugin(variant.choice["agent"]) for variant in variants):
        dismiss_workers()
    results = run_jobs(one_run, jobs, folder, _usable(pool, variants), resume, progress)
    by_variant = [results[number :: len(variants)] for number in range(len(variants))]
    comparison = summed_up(variants, seed_range, by_variant, "step" if by_steps else "episode")
    if folder:
        tables = {name: getattr(comparison, name) for name in ("runs", "summary", "curves")}
        keep_findings(folder, {"summary": comparison.summary}, tables, [comparison.figure])
    return comparison


def _usable(pool: Pool, variants: list[Variant]) -> Pool:
    """No other process can import a class from a notebook or from the running script."""
    if not any(variant.choice["agent"].startswith("__main__:") for variant in variants):
        return pool
    if pool.scheduler or pool.workers not in (None, 1):
        raise UserError("workers cannot load an agent from __main__; move it to a module")
    return Pool(workers=1)


def _require_all_kept(folder: Path, jobs: list[dict[str, Any]]) -> None:
    """A forgotten option must not replace a study's tables with those of another."""
    asked = {key_of(job["settings"]): job["inputs"] for job in json.loads(as_json(jobs))}
    for job, _ in finished_jobs(folder, one_run):
        inputs = asked.get(key_of(job["settings"]))
        if inputs is None:
            raise UserError(
                f"cannot resume {folder}: it has a run that these options leave out "
                f"({label_of(job['settings'])}). Give its options again; you may add seeds, "
                "agents and values"
            )
        if inputs != job["inputs"]:
            raise UserError(f"cannot resume {folder}: its world or another input file has changed")


def one_run(settings: dict[str, Any], by_steps: bool, inputs: str) -> dict[str, Any]:
    """`inputs` only tells jobs apart."""
    with blaming(label_of(settings)):
        try:
            trained = train(**settings)
        except Diverged:  # In a sweep of alpha, that is a result.
            return {"figures": {}, "curve": None}
    figures: Row = {k: v for k, v in trained._asdict().items() if isinstance(v, Real)}
    if getattr(trained.world, "is_solvable", False):  # There, having no score is a result.
        figures.setdefault("greedy_steps", None)
    history = trained.history
    figures["episode_reward"] = history["reward"].mean() if len(history) else None
    incomplete = trained.incomplete_episode
    # Its steps are a lower bound, which is informative only above those of the last episode.
    if (
        by_steps
        and len(history)
        and incomplete is not None
        and incomplete["steps"] > history["steps"][-1]
    ):
        history = np.append(history, incomplete)
    curve = learning_curve(history, trained.steps if by_steps else None)
    return {"figures": figures, "curve": curve}
