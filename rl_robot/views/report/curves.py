"""Learning curves. Runs that are measured alike share their charts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from rl_robot.experiments.records.durations import compute_episode_seconds, has_logged_penalty
from rl_robot.experiments.records.optimum import compute_optimal_seconds, optimum
from rl_robot.experiments.records.record import Record
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.views.report.charts import Chart
from rl_robot.worlds.world import World

EPISODES, STEPS, MINUTES = "Episodes", "Steps", "Robot-minutes"

_LOG_X_FROM = 200  # Episodes.
_LOG_Y_FROM = 10  # The highest point over the lowest.


class Progress(NamedTuple):
    axes: dict[str, Any]  # By x label.
    measures: dict[str, tuple[Any, Any]]  # By y label: what it got, and the optimum.
    seconds_a_move: float | None  # Where robot-minutes are an estimate.


def progress(record: Record) -> Progress | None:
    points, world = record.points, record.world
    if not len(points):
        return None
    axes, pace = {EPISODES: points["episode"], STEPS: points["total_steps"]}, None
    if points["robot_seconds"].any():
        axes[MINUTES] = points["robot_seconds"] / 60
    elif isinstance(world, World):
        pace = float(world.timing.drive(np.array(world.cells.size)))
        axes[MINUTES] = points["total_steps"] * pace / 60
    (best_steps, best_reward), reward = optimum(record).T, points["reward"]
    steps = points["steps"], best_steps
    if isinstance(world, World) and record.settings.has_goal:
        cost = -reward, -best_reward
        if record.settings.reward == "seconds":
            return Progress(axes, _split_timed_cost(record, world, cost), pace)
        if np.allclose(-reward, points["steps"]):
            return Progress(axes, {"Steps per episode": steps}, pace)
        return Progress(
            axes, {"Cost (steps + penalty) per episode": cost, "Steps per episode": steps}, pace
        )
    measures = {"Reward per episode": (reward, best_reward)}
    return Progress(
        axes, measures | ({"Steps per episode": steps} if np.ptp(steps[0]) else {}), pace
    )


def _split_timed_cost(
    record: Record, world: World, cost: tuple[Any, Any]
) -> dict[str, tuple[Any, Any]]:
    if not (world.has_hazards or has_logged_penalty(record)):
        return {"Seconds per episode": cost}
    measures = {"Cost (seconds + penalty) per episode": cost}
    if np.isfinite(seconds := compute_episode_seconds(record)).any():
        measures["Seconds per episode"] = seconds, compute_optimal_seconds(world, record)
    return measures


def learning_charts(runs: Mapping[str, Progress]) -> Iterator[Chart]:
    """`runs` are by name."""
    shared: dict[tuple[str, str], dict[str, Progress]] = defaultdict(dict)
    for name, run in runs.items():
        for y_label in run.measures:
            for x_label in run.axes:
                shared[y_label, x_label][name] = run
    colours = {name: f"C{number}" for number, name in enumerate(runs)}
    for (y_label, x_label), alike in shared.items():
        curves = {name: (r.axes[x_label], r.measures[y_label][0]) for name, r in alike.items()}
        best = {name: run.measures[y_label][1] for name, run in alike.items()}
        best = {name: line for name, line in best.items() if np.isfinite(line).any()}
        heights = np.concatenate([y for _, y in curves.values()] + list(best.values()))
        log_y = 0 < _LOG_Y_FROM * np.nanmin(heights) < np.nanmax(heights)
        lasts = [run.axes[x_label][-1] for run in alike.values()]
        is_long = max(run.axes[EPISODES][-1] for run in alike.values()) > _LOG_X_FROM
        log_x = is_long or max(lasts) > _LOG_Y_FROM * min(lasts)
        is_guess = x_label == MINUTES and any(run.seconds_a_move for run in alike.values())
        figure = Figure(
            name=f"{y_label.split()[0]}-by-{x_label}".lower(),
            title=f"By {x_label.lower()}",
            x_label=x_label + (", estimated" if is_guess else ""),
            y_label=y_label,
            curves=curves,
            log_x=bool(log_x),
            log_y=bool(log_y),
        )
        yield Chart(figure, best, is_progress=True, colours=colours)
