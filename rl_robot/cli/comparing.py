"""`rl-robot compare`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from rl_robot.cli.shared import Options, given_settings, note_unused, show, width, with_world
from rl_robot.cli.study_options import folder_of, pool_of, resumable
from rl_robot.errors import UserError
from rl_robot.experiments.studies.comparing import run_comparison
from rl_robot.experiments.studies.variants import variants_of
from rl_robot.settings import checked
from rl_robot.views.comparisons import comparison_lines
from rl_robot.views.figures import save_figure


def compare(arguments: Namespace, options: Options) -> int:
    vary = _varied(arguments.vary)
    options = {name: options[name] for name in options if name not in ("out", "resume")}
    given = given_settings(arguments.config, options)
    if not vary.keys() & {"world", "area"}:
        given = with_world(arguments, options)
    # What is varied replaces a config's value. The folder is never a config's.
    replaced = {*vary, *(["agent"] if arguments.agents else []), "out", "resume"} - options.keys()
    fixed = {name: given[name] for name in given if name not in replaced}
    variants = variants_of(fixed, arguments.agents, vary)
    note_unused([*options, *vary], set.intersection(*(each.unused for each in variants)))
    world = Path(fixed.get("world", "worlds")).stem.split(":")[-1]
    folder = folder_of(arguments, f"compare-{world}")
    with resumable(folder):
        found = run_comparison(
            variants, arguments.seeds, folder, pool_of(arguments), arguments.resume, progress=True
        )
    save_figure(found.figure, folder)
    result = {"summary": found.summary, "runs": found.runs, "out": str(folder)}
    ending = f"Study folder: {folder}"
    show(arguments, result, lambda: [*comparison_lines(found.summary, width()), ending])
    return 0


def _varied(texts: list[str]) -> dict[str, list[str]]:
    vary: dict[str, list[str]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        if not values:
            raise UserError(f"--vary must be NAME=A,B,..., such as alpha=0.1,0.5, not {text!r:.60}")
        name = name.strip().lower().replace("-", "_")
        vary.setdefault(name, []).extend(_split(name, values))
    return vary


def _split(name: str, values: str) -> list[str]:
    """A value with commas of its own, such as a point, takes a whole --vary."""
    with suppress(UserError):
        if isinstance(checked(name, values), tuple):
            return [values]
    return [value.strip() for value in values.split(",")]
