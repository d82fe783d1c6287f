"""What a bandit's folder holds: a comparison's curves, or the node's log."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.bandits.arms import REWARD
from rl_robot.errors import UserError
from rl_robot.experiments.bandits.comparison import Curves
from rl_robot.experiments.records.columns import read_columns
from rl_robot.experiments.records.lines import MISSHAPEN, damaged, numbered_lines
from rl_robot.experiments.run_folder import TRANSITIONS

CURVES = "curves.csv"

_MEANS = Curves._fields[:3]
_ROW = np.dtype([("agent", "O"), *((name, "f8") for name in ("step", *_MEANS))])


class Pulls(NamedTuple):
    agent: str
    names: list[str]  # Of the arms that were pulled.
    arms: NDArray[np.intp]  # One for each reward, in the order in which they came.
    rewards: NDArray[np.float64]
    waiting: int


def read_curves(folder: Path, result: dict[str, Any]) -> tuple[dict[str, Curves], int]:
    """Each agent's curves, and the runs behind them."""
    path = folder / CURVES
    rows = read_columns(path, _ROW)
    try:
        agents, settings = [str(one["agent"]) for one in result["agents"]], result["settings"]
        curves = {agent: _curves(rows[rows["agent"] == agent], settings) for agent in agents}
        if not curves:
            raise ValueError
        return curves, int(settings["runs"])
    except MISSHAPEN:
        raise UserError(f"{path} is damaged, or does not belong to its result.json") from None


def _curves(rows: NDArray[Any], settings: dict[str, Any]) -> Curves:
    rows = rows[rows["step"].argsort()]
    if len(rows) != settings["steps"] or (rows["step"] != 1 + np.arange(len(rows))).any():
        raise ValueError
    means = (np.asarray_chkfinite(rows[name]) for name in _MEANS)
    return Curves(*means, np.empty(0))  # type: ignore[call-arg]


def is_bandit_log(folder: Path) -> bool:
    _, first = next(numbered_lines(folder / TRANSITIONS), (0, ""))
    return first.startswith('{"format"')


def read_pulls(folder: Path) -> Pulls:
    agent, arms, rewards = "", [], []
    numbers: dict[str, int] = {}
    waiting: dict[int, int] = {}
    for number, line in numbered_lines(folder / TRANSITIONS):
        try:
            entry = json.loads(line)
            if "format" in entry:
                agent = " ".join(entry["settings"]["agent"] or ())
            elif "arm" in entry:
                waiting[entry["pull"]] = numbers.setdefault(str(entry["arm"]), len(numbers))
            else:
                rewards.append(REWARD(entry["reward"]))
                arms.append(waiting.pop(entry["pull"]))
        except MISSHAPEN:
            raise damaged(folder / TRANSITIONS, number) from None
    return Pulls(agent, list(numbers), np.array(arms, np.intp), np.array(rewards), len(waiting))
