"""The options that every study takes. They are added without importing Numba."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_robot.errors import UserError
from rl_robot.settings import describe
from rl_robot.values import FIRST_EPISODES, SEEDS, WORKERS, Parser, path

if TYPE_CHECKING:
    from rl_robot.experiments.studies.runner import Pool


def add_study_options(parser: ArgumentParser) -> None:
    """Its --out and --resume replace those of a single run, if the parser has them."""
    group = parser.add_argument_group("study", conflict_handler="resolve")
    group.add_argument(
        "--seeds", type=partial(_typed, SEEDS), default=20, metavar="N",
        help="how many seeds to run (default: %(default)s)",
    )  # fmt: skip
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=partial(_typed, WORKERS), metavar="N",
        help="processes to run at once (default: all cores)",
    )  # fmt: skip
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler"
    )
    group.add_argument(
        "--out", type=partial(_typed, path), metavar="DIR",
        help="the study's folder (default: a new one under runs/)",
    )  # fmt: skip
    group.add_argument(
        "--resume", action=BooleanOptionalAction, default=False,
        help="run only what the folder named by --out lacks",
    )  # fmt: skip


def add_comparison(parser: ArgumentParser) -> None:
    """Turn the options of `train` into those of `compare`."""
    parser.set_defaults(home="rl_robot.cli.comparing")
    group = parser.add_argument_group("comparison", conflict_handler="resolve")
    group.add_argument(
        "--agent", dest="agents", action="append", metavar="NAME",
        help=f"give it once for each agent: {describe('agent')}",
    )  # fmt: skip
    group.add_argument(
        "--vary", action="append", default=[], metavar="NAME=A,B",
        help="try each of these values of a setting; several settings give every combination",
    )  # fmt: skip
    add_study_options(parser)


def add_curriculum(parser: ArgumentParser) -> None:
    parser.set_defaults(home="rl_robot.cli.teaching")
    parser.add_argument("file", metavar="FILE", help="a curriculum file, or pacman or rooms")
    add_study_options(parser)


def add_transfer(parser: ArgumentParser) -> None:
    parser.set_defaults(home="rl_robot.cli.teaching")
    parser.add_argument(
        "file", metavar="FILE", nargs="?", default="pacman",
        help="a file of tasks, or pacman (default) or rooms",
    )  # fmt: skip
    parser.add_argument(
        "--first-episodes", type=partial(_typed, FIRST_EPISODES), default=10, metavar="N",
        help="the episodes over which jumpstart is measured (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument(
        "--target", action="append", default=[], metavar="NAME=VALUE",
        help="rank the sources for a task with this setting; give it once for each",
    )  # fmt: skip
    add_study_options(parser)


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. To go on, add --out {folder} --resume", file=sys.stderr)
        raise


def _typed(parser: Parser, text: str) -> Any:
    try:
        return parser(text)
    except ValueError as wanted:
        raise ArgumentTypeError(f"must be {wanted}, not {text!r:.60}") from None


def pool_of(arguments: Namespace) -> "Pool":
    from rl_robot.experiments.studies.runner import Pool

    return Pool(arguments.workers, arguments.scheduler)


def folder_of(arguments: Namespace, name: str) -> Path:
    """The folder of --out, or else a new one under runs/ that ends in `name`."""
    from rl_robot.experiments.run_folder import dated_folder

    if arguments.resume and not (arguments.out and Path(arguments.out).is_dir()):
        missing = f", and {arguments.out} is none" if arguments.out else ""
        raise UserError(f"to resume, --out must name the study's folder{missing}")
    return Path(arguments.out) if arguments.out else dated_folder(name)
