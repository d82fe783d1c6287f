"""Robot-seconds wasted over 50 trips"""

import itertools
import math

import numpy as np

from bench.waste.buildings import FLOORS, KINDS
from bench.waste.trials import Trial
from support.maps import public_routes

_SEEDS = {"rooms": range(20), "BWI": range(5), "Willow": range(5)}
_TUNING_SEEDS = range(1000, 1002)
_RESAMPLES = 2000


def _grid(**choices):
    return [
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    ]


_LEARNERS = {
    "Q-learning": _grid(alpha=[1, 0.5], epsilon=[0, 0.02], headings=[1, 4], news_only=[False]),
    "Dyna-Q": _grid(alpha=[1], epsilon=[0], headings=[1, 4], planning=[4000, 40_000]),
    "prioritized sweeping": _grid(alpha=[1], epsilon=[0], headings=[1, 4], planning=[4000, 40_000]),
}
_REPLANNERS = {
    "replanning": _grid(memory=[1], times_moves=[False]),
    "replanning, recalling doors": _grid(memory=[5, 15, math.inf], times_moves=[False]),
    "replanning, recalling doors and times": _grid(memory=[5, 15, math.inf], times_moves=[True]),
}


def _trials(floor, seeds):
    return [[Trial(floor, kind, seed) for kind in KINDS] for seed in seeds]


def _each(trials, seconds):
    """seeds x kinds"""
    return np.array([[seconds(trial) for trial in of_seed] for of_seed in trials])


def _rival(trials, name, has_map, options):
    return _each(trials, lambda trial: trial.rival(name, has_map, options))


def _interval(figure, *tables):
    """The figure of the tables' means, with a 95% bootstrap interval over the seeds."""
    picks = np.random.default_rng(0).integers(len(tables[0]), size=(_RESAMPLES, len(tables[0])))
    low, high = np.percentile(figure(*(t[picks].mean(axis=(1, 2)) for t in tables)), [2.5, 97.5])
    return figure(*(table.mean() for table in tables)), low, high


def rows():
    yield (
        "Floor",
        "Map",
        "Method",
        *KINDS,
        "Mean (95% interval)",
        "Over map-dyna's",
        "The same, against foresight",
    )
    tuned = tuned_rivals()
    for floor in FLOORS if public_routes() else ["rooms"]:
        yield from rows_of(floor, tuned)


def tuned_rivals():
    tuning, tuned = _trials("rooms", _TUNING_SEEDS), {}
    for has_map, rivals in (False, _LEARNERS), (True, _LEARNERS | _REPLANNERS):
        for name, grid in rivals.items():
            totals = [_rival(tuning, name, has_map, options).sum() for options in grid]
            tuned[has_map, name] = grid[np.argmin(totals)]
    return tuned


def rows_of(floor, tuned):
    trials = _trials(floor, _SEEDS[floor])
    informed = _each(trials, lambda trial: trial.informed)
    foresight = _each(trials, lambda trial: trial.clairvoyant)
    for has_map in True, False:
        ours = _each(trials, lambda trial, has_map=has_map: trial.map_dyna(has_map))
        blind = _each(trials, lambda trial, has_map=has_map: trial.map_dyna(has_map, sight=0))
        spent = {"map-dyna": ours, "map-dyna, no laser": blind}
        for (holds_map, name), options in tuned.items():
            if holds_map == has_map:
                spent[name] = _rival(trials, name, has_map, options)
        for name, seconds in spent.items():
            waste = seconds - informed
            yield (
                floor,
                "yes" if has_map else "no",
                name,
                *(f"{mean:,.0f}" for mean in waste.mean(axis=0)),
                "{:,.0f} ({:,.0f} to {:,.0f})".format(*_interval(lambda mean: mean, waste)),
                "{:.1f}x ({:.1f} to {:.1f})".format(*_interval(np.divide, waste, ours - informed)),
                f"{(seconds - foresight).mean() / (ours - foresight).mean():.1f}x",
            )
