"""`rl-robot report`."""

from argparse import Namespace

from rl_robot.cli.shared import Options, say, show
from rl_robot.signals import deferred_signals
from rl_robot.views.report.findings import describe_truncated_stops
from rl_robot.views.report.writing import Report


def report(arguments: Namespace, _: Options) -> int:
    writer = Report(arguments.runs, arguments.out, arguments.figures, arguments.gif)
    if arguments.follow:
        with deferred_signals() as signals:
            result = writer.follow(lambda: signals, say)
    else:
        result = writer.write()
    lines = [
        *(
            f"{run['run']}: the state is too coarse."
            for run in result["runs"]
            if run.get("too_coarse")
        ),
        *(
            f"{run['run']}: {describe_truncated_stops(run['truncated_stop_lines'])}"
            for run in result["runs"]
            if "truncated_stop_lines" in run
        ),
        f"Figures: {len(result['figures'])} files in {arguments.figures}"
        if arguments.figures
        else "",
        f"Animation: {result['gif']}" if result["gif"] else "",
        f"Report: {writer.out.resolve().as_uri()}",
    ]
    show(arguments, result, lambda: lines)
    return 0
