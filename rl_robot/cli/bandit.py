"""`rl-robot bandit`: compare agents in-process, or run the bandit's nodes."""

import sys
import time
from argparse import Namespace
from typing import Any

from rl_robot.bandits.config import bandit_part, read_bandit_configs
from rl_robot.bandits.settings import BanditSettings
from rl_robot.cli.shared import INTERRUPTED, note_unused, show
from rl_robot.errors import UserError
from rl_robot.experiments.bandits.comparison import OnProgress, unused_by
from rl_robot.views.bandit_results import compared, document_of, estimates_line, table_lines

_QUIET_AT_MOST = 3.0  # s


def bandit(arguments: Namespace, options: dict[str, Any]) -> int:
    given = read_bandit_configs(arguments.config, options)
    settings = bandit_part(given)
    if arguments.nodes or settings.has_routes:
        from rl_robot.ros.bandit_runner import run_bandit_nodes

        result = run_bandit_nodes(given, arguments.namespace)
        lines = [estimates_line(result), f"The run is in {result['out']}."]
    elif arguments.namespace:
        raise UserError("--namespace is for the nodes; add --nodes")
    else:
        note_unused(options, unused_by(settings))
        result = document_of(compared(settings, _progress(settings)), settings)
        lines = [
            f"{len(settings.arm_list)} arms, {settings.runs:,} runs of {settings.steps:,} pulls\n",
            *table_lines(result["agents"]),
            *([f"\nCurves and figures are in {settings.out}."] if settings.out else []),
        ]
    show(arguments, result, lambda: lines)
    return 0 if result.get("finished", True) else INTERRUPTED


def _progress(settings: BanditSettings) -> OnProgress:
    shown_at = time.monotonic()

    def on_progress(agent: str, runs: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > _QUIET_AT_MOST:
            print(f"{agent}: {runs:,} of {settings.runs:,} runs", file=sys.stderr)
            shown_at = time.monotonic()

    return on_progress
