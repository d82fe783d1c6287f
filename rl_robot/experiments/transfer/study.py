"""Jumpstart between every two tasks of a family, and what can be predicted from it."""

from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rl_robot.errors import blaming
from rl_robot.experiments.pupil import Pupil
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.studies.findings import keep_findings
from rl_robot.experiments.studies.inputs import digest_of_inputs
from rl_robot.experiments.studies.runner import Pool, run_jobs
from rl_robot.experiments.studies.statistics import mean_interval
from rl_robot.experiments.transfer.jumpstart import early_rewards
from rl_robot.experiments.transfer.ranking import Matrix, held_out_scores, predicted, regressor
from rl_robot.experiments.transfer.tasks import Family, Task, attributes, name_of, read_family
from rl_robot.files import require_known_keys
from rl_robot.settings import FIELDS, checked
from rl_robot.values import FIRST_EPISODES, SEEDS, parse


class Transferred(NamedTuple):
    family: Family
    jumpstart: Matrix  # sources x targets: the mean over the seeds
    summary: list[dict[str, Any]]  # A row for each way to rank.
    figures: list[Figure]

    def sources_for(self, **target: Any) -> list[tuple[Task, float]]:
        """The best first, each with its predicted standing. No step on the target is used."""
        common, tasks = self.family
        wanted = task_in(self.family, target)
        others = np.array([name_of(t).casefold() != name_of(wanted).casefold() for t in tasks])
        described = attributes(common, [*tasks, wanted])
        known = self.jumpstart[others][:, others]
        standing = predicted(described[:-1][others], known, described[-1:])[:, 0].tolist()
        ranked = zip(compress(tasks, others), standing, strict=True)
        return sorted(ranked, key=lambda pair: -pair[1])


def task_in(family: Family, target: Mapping[str, Any]) -> Task:
    """What `target` leaves out is the setting's default."""
    require_known_keys(target, family.tasks[0], "the target can differ only in what is varied: ")
    task = {key: checked(key, target.get(key, FIELDS[key].default)) for key in family.tasks[0]}
    attributes(family.common, [task])  # Loading its world finds the remaining mistakes.
    return task


def transfer(
    file: str | Path = "pacman",
    seeds: int = 20,
    first_episodes: int = 10,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Transferred:
    """Jumpstart is the mean reward of a target's first episodes, less the same from scratch."""
    family, seeds = checked_family(str(file)), parse("seeds", seeds, SEEDS)
    episodes = parse("first_episodes", first_episodes, FIRST_EPISODES)
    inputs = digest_of_inputs(family, family.common, *family.tasks)
    shared = {
        "family": str(file),
        "episodes": episodes,
        "inputs": inputs,
    }
    jobs = [
        {"source": source, "seed": seed, **shared}
        for seed in range(seeds)
        for source in (None, *family.tasks)
    ]
    folder = Path(out) if out else None
    results = run_jobs(early_rewards, jobs, folder, Pool(workers, scheduler), resume, progress)
    rewards = np.reshape(results, (seeds, 1 + len(family.tasks), -1))
    mean, low, high = mean_interval(rewards[:, 1:] - rewards[:, :1])
    scores = held_out_scores(attributes(*family), mean)
    found = Transferred(family, mean, _summary(scores), [_figure(scores)])
    if folder:
        names = list(map(name_of, family.tasks))
        pairs = (
            {
                "source": names[s],
                "target": names[t],
                "jumpstart": value,
                "low": low[s, t],
                "high": high[s, t],
            }
            for (s, t), value in np.ndenumerate(mean)
        )
        tables = {"summary": found.summary, "jumpstart": pairs}
        keep_findings(folder, {"summary": found.summary}, tables, found.figures)
    return found


def checked_family(name: str) -> Family:
    regressor()
    family = read_family(name)
    first: Pupil | None = None
    for task in family.tasks:
        with blaming(f"{name}: {name_of(task)}"):
            pupil = Pupil(family.common | task)
            first = first or pupil
            pupil.require_like(first)
    return family


def _summary(scores: dict[str, Matrix]) -> list[dict[str, Any]]:
    """The intervals are over the targets."""
    return [
        {"ranking": method, "targets": len(each)}
        | mean_interval(each[:, 0]).columns("ndcg")
        | mean_interval(scores["learned"][:, 0] - each[:, 0]).columns("behind_learned")
        | mean_interval(each[:, 1]).columns("jumpstart_forgone")
        for method, each in scores.items()
    ]


def _figure(scores: dict[str, Matrix]) -> Figure:
    curves = {m: (np.linspace(0, 1, len(each)), np.sort(each[:, 0])) for m, each in scores.items()}
    labels = "Share of the targets, worst first", "Normalised DCG"
    return Figure("ranking", "Ranking the sources for held-out targets", *labels, curves)
