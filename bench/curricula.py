"""Steps to the threshold by each curriculum, against a learner from scratch that is tuned here"""

import itertools

import numpy as np

from rl_robot.experiments.curricula.files import FROM_SCRATCH, read_study
from rl_robot.experiments.curricula.study import steps_to_threshold
from rl_robot.experiments.curricula.teaching import teach
from rl_robot.experiments.studies.runner import Pool, run_jobs
from rl_robot.experiments.studies.statistics import mean_interval, ratio_interval

_SEEDS, _TUNING_SEEDS = range(40), range(1000, 1016)
_GRIDS = {
    "pacman": {
        "agent": ["linear-q", "linear-sarsa"],
        "alpha": [0.005, 0.02, 0.06],
        "gamma": [0.5, 0.8],
        "epsilon": [0.02, 0.2],
        "trace_decay": [0.5],
    },
    "rooms": {
        "trace_decay": [0, 0.3, 0.5, 0.7, 0.9],
        "initial": [0, -30, -1000],
        "max_episode_steps": [40, 200, 2000],
        "epsilon": [0, 0.1],
        "alpha": [0.5, 1],
    },
}


def _needed(study, settings, stages, seeds):
    jobs = [{"target": study.target | settings, "stages": stages, "seed": seed} for seed in seeds]
    return steps_to_threshold(study, np.array(run_jobs(teach, jobs, None, Pool())))


def rows():
    yield "Target", "Curriculum", "Steps (95% interval)", "Share of the tuned learner's"
    for name, grid in _GRIDS.items():
        study = read_study(name)
        tried = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
        tuned = min(tried, key=lambda settings: _needed(study, settings, [], _TUNING_SEEDS).mean())
        scratch = _needed(study, tuned, [], _SEEDS)
        for title, course in study.courses.items():
            is_scratch = title == FROM_SCRATCH
            needed = scratch if is_scratch else _needed(study, {}, course.stages, _SEEDS)
            yield (
                name,
                f"{title}: {tuned}" if is_scratch else title,
                "{:,.0f} ({:,.0f} to {:,.0f})".format(*mean_interval(needed)),
                "{:.2f} ({:.2f} to {:.2f})".format(*ratio_interval(needed, scratch)),
            )
