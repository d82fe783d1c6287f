"""A bandit's results, as text, a CSV file and figures."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.bandits.config import Configs, bandit_part, read_bandit_configs
from rl_robot.bandits.settings import BanditSettings
from rl_robot.experiments.bandits.comparison import Comparison, Curves, OnProgress
from rl_robot.experiments.bandits.ledger import BanditFolder
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.run_folder import stage_outputs, write_result

Results = Mapping[str, Curves]  # By agent.

_CURVES = {
    "reward": "Average reward",
    "best_share": "Share of best picks",
    "regret": "Regret so far",
}
_ARMS_SHOWN = 10


def compare_bandits(config: Configs = (), **settings: Any) -> dict[str, Curves]:
    """The curves of each entry of `agent`. `config` names files or shipped bandits.

    Only `out` makes a folder.
    """
    return compared(bandit_part(read_bandit_configs(config, settings)), lambda *_: None)


def compared(settings: BanditSettings, on_progress: OnProgress) -> dict[str, Curves]:
    comparison, out = Comparison(settings), settings.out
    with closing(BanditFolder(Path(out), resume=False)) if out else nullcontext() as folder:
        results = comparison.run(on_progress)
        if folder:
            with stage_outputs(folder.path) as staging_directory:
                write_result(staging_directory, document_of(results, settings))
                _save_curves(results, settings, staging_directory)
    return results


def document_of(results: Results, settings: BanditSettings) -> dict[str, Any]:
    agents = [{"agent": agent, **curves.summary()} for agent, curves in results.items()]
    return {"agents": agents, "settings": asdict(settings)}


def estimates_line(estimates: Mapping[str, Any]) -> str:
    """The most pulled arms first."""
    names, counts, values = estimates["arms"], estimates["counts"], estimates["estimates"]
    order = sorted(range(len(names)), key=lambda arm: -counts[arm])[:_ARMS_SHOWN]
    arms = (f"{names[a]}{f' {values[a]:.3g}' if values else ''} ({counts[a]})" for a in order)
    return f"after {estimates['rewards']} rewards: {', '.join(arms)}"


def table_lines(summaries: list[dict[str, Any]]) -> list[str]:
    """The agent with the highest reward first."""
    rows = [("agent", "reward", "last tenth", "best picks", "last tenth", "regret")]
    for one in sorted(summaries, key=lambda one: -one["reward"]):
        error = "" if one["reward_error"] is None else f" +/- {one['reward_error']:.3f}"
        rewards = f"{one['reward']:.3f}{error}", f"{one['final_reward']:.3f}"
        shares = f"{one['best_share']:.1%}", f"{one['final_best_share']:.1%}"
        rows.append((one["agent"], *rewards, *shares, f"{one['regret']:.1f}"))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def _save_curves(results: Results, settings: BanditSettings, folder: Path) -> None:
    from rl_robot.views.figures import save_figure  # Matplotlib is slow to import.

    steps = np.arange(1, settings.steps + 1)
    with (folder / "curves.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["agent", "step", *_CURVES])
        for agent, curves in results.items():  # A name begins with no sign, so it is no formula.
            columns = [steps.tolist(), *(getattr(curves, name).tolist() for name in _CURVES)]
            table.writerows((agent, *row) for row in zip(*columns, strict=True))
    for figure in curve_figures(results, settings.runs):
        save_figure(figure, folder)


def curve_figures(results: Results, runs: int) -> Iterator[Figure]:
    for name, label in _CURVES.items():
        means = {agent: getattr(curves, name) for agent, curves in results.items()}
        lines = {agent: (np.arange(1, len(y) + 1), y) for agent, y in means.items()}
        yield Figure(name, f"Mean of {runs:,} runs", "Step", label, lines)
