"""How the commands gather their settings, and how they print."""

import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any

from rl_robot.cli.arguments import option
from rl_robot.config import overlaid, read_configs
from rl_robot.errors import UserError
from rl_robot.experiments.run import Run
from rl_robot.learning.exploration import QTable
from rl_robot.views.maps import policy_maps
from rl_robot.views.summaries import result_lines
from rl_robot.views.tables import learned_model, policy_tables
from rl_robot.worlds.any_world import Solvable
from rl_robot.worlds.tables.table import Table

Options = dict[str, Any]

INTERRUPTED = 130

say = partial(print, flush=True)


def given_settings(configs: list[str], options: Options) -> Options:
    return overlaid(read_configs(configs), options)


def with_world(arguments: Namespace, options: Options) -> Options:
    if options.keys() >= {"world", "area"}:
        raise UserError("give a WORLD or --area, and not both")
    given = given_settings(arguments.config, options)
    if not (given.keys() & {"world", "area"} or given.get("resume")):
        raise UserError(f"`rl-robot {arguments.command}` needs a WORLD, such as office")
    return given


def note_unused(given: Iterable[str], unused: Container[str]) -> None:
    if options := [option(name) for name in given if name in unused]:
        print(f"rl-robot: note: this run makes no use of {', '.join(options)}", file=sys.stderr)


def show(arguments: Namespace, result: Any, lines: Callable[[], list[str]]) -> None:
    print(
        *[json.dumps(result)] if arguments.json else filter(None, lines()),
        sep="\n",
        file=arguments.stdout,
    )


def show_run(arguments: Namespace, result: dict[str, Any], run: Run[Any]) -> None:
    def lines() -> list[str]:
        world, charts = run.last_world, []
        if isinstance(world, Solvable) and (result["scored"] or isinstance(world, Table)):
            charts += [chart(world, q, run.start) for q in [run.q] if q is not None]
        if isinstance(world, Table) and run.model:
            charts.append(learned_model(world, run.model, width()))
        return [*charts, *result_lines(result)]

    show(arguments, result, lines)


def chart(world: Solvable, q: QTable, start: int) -> str:
    if isinstance(world, Table):
        return f"\n{policy_tables(world, q, width())}"
    return f"\n{policy_maps(world, q, start, width())}\n"


def width() -> int:
    return shutil.get_terminal_size((100, 24)).columns
