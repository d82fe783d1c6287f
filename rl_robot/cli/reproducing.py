"""`rl-robot reproduce`."""

import inspect
from argparse import Namespace
from pathlib import Path

from rl_robot.cli.shared import Options, say, show
from rl_robot.errors import UserError
from rl_robot.experiments.reproductions import bandits, control, exact, planning
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.values import OneOf, parse
from rl_robot.views.figures import save_figure
from rl_robot.views.reproductions import result_text

_ALL = bandits.RESULTS | exact.RESULTS | control.RESULTS | planning.RESULTS


def reproduce(arguments: Namespace, _: Options) -> int:
    names = [parse("NAME", name, OneOf(tuple(_ALL))) for name in arguments.names] or list(_ALL)
    topics = {name: str(inspect.getdoc(_ALL[name])).splitlines()[0] for name in names}
    if arguments.list:
        show(arguments, topics, lambda: [f"{name:<22}{topic}" for name, topic in topics.items()])
        return 0
    folder, results = Path(arguments.figures), []
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make {folder}: {error.strerror}; set --figures") from None
    for name, topic in topics.items():
        say(f"\n{name}. {topic}")
        for found in _ALL[name]():
            if isinstance(found, Figure):
                say(f"        drew {save_figure(found, folder)}")
            else:
                say(result_text(found))
                results.append(found._replace(name=f"{name}: {found.name}"))
    agreeing = sum(result.ok for result in results)
    say(f"\n{agreeing} of {len(results)} results agree.")
    if arguments.json:
        show(arguments, [result._asdict() for result in results], list)
    return 0 if agreeing == len(results) else 1
