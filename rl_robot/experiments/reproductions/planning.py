"""Chapter 8: planning with a learned model."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from rl_robot import evaluate, load_world, solve, train
from rl_robot.experiments.reproductions.results import Figure, Reproduction, Result
from rl_robot.learning.evaluation import greedy_route

_BOOK = {"epsilon": 0.1, "max_episode_steps": 10**9}
_SHORTEST = 14  # Steps through the Dyna maze.


def dyna_maze() -> Reproduction:
    """Figure 8.2: more planning takes fewer episodes."""
    yield Result.near(
        "the shortest path", _SHORTEST, solve("dyna-maze").optimal_steps, 0, "recomputed"
    )
    walk = evaluate("dyna-maze").expected_steps
    yield Result.near("steps of a random first episode", 868.7, walk, 0.05, "recomputed")
    curves = {}
    for n, episodes, leeway, late in (0, 25, 5, 17.6), (5, 5, 2, 16.5), (50, 3, 1, 16.9):
        settings = _BOOK | {"agent": "dyna-q", "planning_steps": n, "alpha": 0.1, "episodes": 50}
        runs = [_trained("dyna-maze", settings, seed) for seed in range(30)]
        steps = np.mean([run.history["steps"] for run in runs], axis=0)
        first = 1 + np.argmax(steps <= 25)
        name = f"n={n}: first episode of 25 steps or fewer"
        yield Result.near(name, episodes, first, leeway, "published")
        yield Result.near(
            f"n={n}: steps in episodes 41-50", late, steps[40:].mean(), 1, "recomputed"
        )
        curves[f"{n} planning steps"] = np.arange(2, 51), steps[1:]
    yield Figure("dyna-maze", "Dyna maze (Figure 8.2)", "Episode", "Steps", curves)


def blocking_maze() -> Reproduction:
    """Figure 8.4: the way shuts, and Dyna-Q+ finds the new one sooner."""
    settings = {"steps": 3000, "planning_steps": 10, "kappa": 1e-4}
    yield from _changing("blocking-maze", settings, 1000, (10, 16), (76, 131))


def shortcut_maze() -> Reproduction:
    """Figure 8.5: a shortcut opens, and only Dyna-Q+ takes it."""
    settings = {"steps": 6000, "planning_steps": 50, "kappa": 1e-3}
    yield from _changing("shortcut-maze", settings, 3000, (16, 10), (297, 365))


def _changing(
    world: str,
    settings: dict[str, Any],
    change: int,
    paths: tuple[int, int],
    totals: tuple[int, int],
) -> Reproduction:
    ends = [train(world, steps=steps).optimal_steps for steps in (change, change + 1)]
    yield Result.near("the shortest path, before and after", paths, ends, 0, "recomputed")
    steps, curves = np.arange(settings["steps"] + 1), {}
    for agent in "dyna-q", "dyna-q-plus":
        runs = [_trained(world, _BOOK | settings | {"agent": agent}, seed) for seed in range(50)]
        arrivals = [np.searchsorted(run.history["total_steps"], steps, "right") for run in runs]
        curves[agent] = steps, np.mean(arrivals, axis=0)
    plain, plus = (float(rewards[-1]) for _, rewards in curves.values())
    claim = "Dyna-Q+ earns more (about {1} against {0})".format(*totals)
    yield Result(
        "total reward", claim, f"{plus:.0f} against {plain:.0f}", plus > plain, "published"
    )
    if paths[1] < paths[0]:
        pace = [round(1000 / (r[-1] - r[-1001]), 1) for _, r in curves.values()]
        claim, ok = f"only Dyna-Q+ needs fewer than {paths[0]}", pace[1] < paths[0] <= pace[0]
        yield Result(
            "steps of a late episode", claim, f"{pace[1]} against {pace[0]}", bool(ok), "published"
        )
    yield Figure(world, world.replace("-", " ").capitalize(), "Steps", "Total reward", curves)


def prioritized_sweeping() -> Reproduction:
    """Example 8.4: updates until the route is good, in the Dyna maze at rising resolutions.

    Every change to Q counts: Dyna-Q's 6 for each step, and those that sweeping really makes.
    """
    scales = range(1, 6)
    updates: dict[str, list[Any]] = {"dyna-q": [], "prioritized-sweeping": []}
    with tempfile.TemporaryDirectory() as folder:
        for scale in scales:
            maze = _scaled_maze(scale, Path(folder))
            for agent, means in updates.items():
                means.append(np.mean([_updates(maze, agent, scale, seed) for seed in range(10)]))
    for scale, plain, sweeping in zip(scales, *updates.values(), strict=True):
        measured = f"{sweeping:,.0f} against {plain:,.0f}: {plain / sweeping:.1f} times"
        claim = "fewer than Dyna-Q"
        yield Result(
            f"updates at scale {scale}", claim, measured, bool(sweeping < plain), "published"
        )
    curves = {agent: (scales, means) for agent, means in updates.items()}
    title = "Prioritized sweeping (Example 8.4)"
    yield Figure("prioritized-sweeping", title, "Scale", "Updates", curves, log_y=True)


def _scaled_maze(scale: int, folder: Path) -> Path:
    maze = load_world("dyna-maze")
    is_goal = maze.mdp.terminal[maze.layout]
    squares: NDArray[np.str_] = np.where(maze.layout < 0, "#", np.where(is_goal, "G", "."))
    squares = squares.repeat(scale, axis=0).repeat(scale, axis=1)
    squares[tuple(scale * np.argwhere(maze.layout == maze.mdp.start)[0])] = "S"
    rules = {"gamma": maze.gamma, "step_reward": 0, "goal_reward": 1}
    path = folder / f"maze-{scale}.yaml"
    path.write_text(yaml.safe_dump(rules | {"grid": "\n".join(map("".join, squares))}))
    return path


def _updates(maze: Path, agent: str, scale: int, seed: int) -> int:
    mdp = load_world(maze).mdp

    def is_good(learner: Any) -> bool:
        route = greedy_route(mdp, learner.q)
        return bool(mdp.terminal[route[-1]]) and len(route) - 1 <= 1.2 * _SHORTEST * scale

    settings = {"agent": agent, "alpha": 0.5, "planning_steps": 5, "episodes": 10**6}
    run = _trained(maze, _BOOK | settings | {"until": is_good}, seed)
    return 6 * run.steps if agent == "dyna-q" else int(run.agent.updates[0])


def _trained(world: str | Path, settings: dict[str, Any], seed: int) -> Any:
    return train(world, seed=seed, **settings)


RESULTS = {
    "dyna-maze": dyna_maze,
    "blocking-maze": blocking_maze,
    "shortcut-maze": shortcut_maze,
    "prioritized-sweeping": prioritized_sweeping,
}
