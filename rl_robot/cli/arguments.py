"""The arguments of `rl-robot`."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

import rl_robot
from rl_robot.bandits import settings as bandit_settings
from rl_robot.cli.study_options import add_comparison, add_curriculum, add_transfer
from rl_robot.errors import UserError, did_you_mean
from rl_robot.settings import FIELDS, NODE_GROUPS, describe, names_in
from rl_robot.values import flag

_TITLES = {"robot": "robot node", "sim": "simulated base", "episode": "episodes"}
_LEARNING = ("world", "task", "learning", "features", "episode")
_COMPARE = "train agents with several settings and seeds, and compare the means"
_TASK = ("world", "task", "motion")
_REPRODUCE = "recompute the results of the lectures and the textbook"
_REPORT = "show what runs have learned, on one web page that works offline"
_EVERYTHING = (*_LEARNING, *NODE_GROUPS)
_USAGES = {
    "demo": ("", "--world maze --agent sarsa"),
    "run": ("CONFIG... ", "avoid --episodes 5"),
    "train": ("WORLD ", "maze --agent q-learning --slip 0.1"),
    "compare": ("WORLD ", "maze --agent q-learning --agent dyna-q --episodes 50"),
    "curriculum": ("FILE ", "rooms"),
    "transfer": ("[FILE] ", "rooms --seeds 5"),
    "solve": ("WORLD ", "office"),
    "evaluate": ("WORLD ", "gridworld --sweeps 3"),
    "reproduce": ("[NAME...] ", "cliff"),
    "report": ("RUN... ", "runs/*"),
    "doctor": ("CONFIG... ", "turtlebot3 lab.yaml"),
    "bandit": ("[CONFIG...] ", "testbed --agent ucb"),
}
_CONFIG_HELP = "ROS 2 parameter files, or shipped ones by name; later ones win"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # So that `--start -6.78,2.67` is a value, and not an unknown option.
        self._negative_number_matcher = re.compile(r"^-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see `{self.prog} --help`)")


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def parsed(argv: Sequence[str] | None) -> argparse.Namespace:
    arguments, unknown = _parser().parse_known_args(argv)
    if unknown:
        word = next((word for word in unknown if word.startswith("--")), unknown[0]).split("=")[0]
        raise UserError(
            f"`rl-robot {arguments.command}` does not take '{word}'{_hint(word, arguments)}"
        )
    return arguments


def _hint(word: str, arguments: argparse.Namespace) -> str:
    if word.startswith("--"):
        known = re.findall(r"(?m)^  (--[\w-]+)", arguments.parser.format_help())
        longer = [name for name in known if name.startswith(word)]
        return f"; did you mean '{longer[0]}'?" if longer else did_you_mean(word, known)
    if word[-1:].isdigit():
        return "; write a point as X,Y, with no space"
    return "; a world is given as --world NAME" if arguments.command == "demo" else ""


def _parser() -> _Parser:
    parser = _Parser(prog="rl-robot", description=rl_robot.__doc__)
    parser.add_argument("--version", action="version", version=rl_robot.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def plain_command(name: str, purpose: str) -> Any:
        operands, example = _USAGES[name]
        added = commands.add_parser(
            name,
            help=purpose,
            usage=f"%(prog)s {operands}[options]",
            description=f"{purpose[0].upper()}{purpose[1:]}. For example: %(prog)s {example}",
        )
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        added.set_defaults(parser=added)
        return added

    def command(name: str, purpose: str, groups: Sequence[str], takes_world: bool = False) -> Any:
        added = plain_command(name, purpose)
        if takes_world:
            meaning = FIELDS["world"].metadata["help"]
            if "pacman" not in groups:
                meaning = meaning.replace(", gym:ID or pacman", " or gym:ID")
            added.add_argument("world", metavar="WORLD", nargs="?", default=None, help=meaning)
            added.add_argument("--config", action="append", default=[], help=_CONFIG_HELP)
        else:
            added.add_argument("--namespace", help="the nodes' ROS namespace")
        for group in groups:
            section = added.add_argument_group(_TITLES.get(group, group))
            for setting in names_in(group):
                if not (takes_world and setting == "world"):
                    _add_setting(section, setting)
        return added

    command("demo", "watch the nodes learn a route with the simulated base", _EVERYTHING)
    run = command("run", "run the nodes of a config, without ros2 launch", _EVERYTHING)
    run.add_argument("config", metavar="CONFIG", nargs="+", help=_CONFIG_HELP)
    train = command(
        "train", "learn a world in-process", (*_LEARNING, "pacman", "motion"), takes_world=True
    )
    _add_lesson(train)
    add_comparison(command("compare", _COMPARE, (*_LEARNING, "pacman", "motion"), takes_world=True))
    add_curriculum(
        plain_command("curriculum", "teach by source tasks, against learning from scratch")
    )
    add_transfer(plain_command("transfer", "measure and predict which tasks help with which"))
    solve = command("solve", "find the exact values and policy", _TASK, takes_world=True)
    solve.set_defaults(home="rl_robot.cli.solving")
    solve.add_argument(
        "--method", default="value-iteration", help="value-iteration (default) or policy-iteration"
    )
    _add_evaluation(
        command("evaluate", "find a policy's values and its Markov chain", _TASK, takes_world=True)
    )
    _add_reproduction(plain_command("reproduce", _REPRODUCE))
    _add_report(plain_command("report", _REPORT))
    doctor = command("doctor", "check a live robot without moving it", ("world", *NODE_GROUPS[:-1]))
    doctor.add_argument("config", metavar="CONFIG", nargs="+", help=_CONFIG_HELP)
    _add_bandit(command("bandit", "compare bandit agents, or run the bandit node", ()))
    return parser


def _add_lesson(train: Any) -> None:
    train.set_defaults(home="rl_robot.cli.training")
    train.add_argument(
        "--trace",
        action="store_true",
        help="print each update with its numbers; the defaults become q-learning and 100 steps",
    )
    train.add_argument(
        "--moves",
        metavar="LIST",
        help="take these actions, such as right,right,down; 'keyboard' asks for each",
    )


def _add_evaluation(evaluate: Any) -> None:
    evaluate.set_defaults(home="rl_robot.cli.solving")
    evaluate.add_argument(
        "--policy", dest="followed", default="random", metavar="POLICY",
        help="random (default), optimal, or a run folder",
    )  # fmt: skip
    evaluate.add_argument(
        "--sweeps", metavar="N", help="show the values after N sweeps from 0 (default: exact ones)"
    )


def _add_reproduction(reproduce: Any) -> None:
    reproduce.set_defaults(home="rl_robot.cli.reproducing")
    reproduce.add_argument("names", metavar="NAME", nargs="*", help="which ones (default: all)")
    reproduce.add_argument("--list", action="store_true", help="name them, and compute nothing")
    reproduce.add_argument(
        "--figures", default="figures", metavar="DIR", help="where to draw (default: figures)"
    )


def _add_report(report: Any) -> None:
    report.set_defaults(home="rl_robot.cli.reporting", known={})
    add = report.add_argument
    add("runs", metavar="RUN", nargs="+", help="run folders; several are shown side by side")
    add("--out", default="report.html", metavar="FILE", help="the page (default: report.html)")
    add("--follow", action="store_true", help="keep the page current until the runs finish")
    add("--figures", metavar="DIR", help="also save each figure there, as PNG and SVG")
    add("--gif", metavar="FILE", help="also save the run's replay as an animation")


def _add_bandit(bandit: Any) -> None:
    shipped = "testbed, two-arms, drifting, switching, penalty-kicks, routes"
    bandit.add_argument("config", metavar="CONFIG", nargs="*", help=f"{_CONFIG_HELP}: {shipped}")
    bandit.add_argument("--nodes", action="store_true", help="run on ROS 2, as routes always do")
    bandit.set_defaults(known=bandit_settings.FIELDS, home="rl_robot.cli.bandit")
    for group in ("arms", "agent", "run"):
        section = bandit.add_argument_group(group)
        for name in bandit_settings.names_in(group):
            repeats = {"action": "append"} if name == "agent" else {}
            _add_setting(section, name, bandit_settings.FIELDS, **repeats)


def _add_setting(section: Any, name: str, known: Any = FIELDS, **further: Any) -> None:
    parser = known[name].metadata["parser"]
    form: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    if parser is not flag:
        form = {"metavar": getattr(parser, "metavar", "NAME"), **further}
    section.add_argument(
        option(name), default=argparse.SUPPRESS, help=describe(name, known), **form
    )
