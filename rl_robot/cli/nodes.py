"""The commands that use ROS. `options` are the settings given on the command line."""

from argparse import Namespace

from rl_robot.cli.shared import INTERRUPTED, Options, given_settings, note_unused, show, show_run
from rl_robot.config import overlaid, read_configs, task_of
from rl_robot.errors import UserError
from rl_robot.learning.defaults import unused_by
from rl_robot.settings import names_in

_OTHER_WORLD = ("world", "prior", "area")


def demo(arguments: Namespace, options: Options) -> int:
    if options.get("base") == "hardware":
        raise UserError("the demo is a simulation; for a real robot, use `rl-robot run CONFIG`")
    return _run_nodes(
        arguments, options, overlaid(_demo_settings(options), options) | {"base": "sim"}
    )


def _demo_settings(options: Options) -> Options:
    if options.get("resume"):
        return {}
    if options.keys() & _OTHER_WORLD:
        return read_configs(["quick"])
    if "policy" in options:
        return overlaid(read_configs(["quick"]), task_of(options["policy"]))
    # The textbook agents would need hours for the story, so unasked they get a smaller floor.
    is_story = options.get("agent", "map-dyna") == "map-dyna" or "changes" in options
    return read_configs(["demo" if is_story else "quick"])


def run(arguments: Namespace, options: Options) -> int:
    return _run_nodes(arguments, options, given_settings(arguments.config, options))


def _run_nodes(arguments: Namespace, options: Options, given: Options) -> int:
    from rl_robot.ros.runner import run_nodes

    learner = run_nodes(given, arguments.namespace)
    if learner.learning is None or learner.result is None:
        return INTERRUPTED
    learned = learner.learning.run
    of_the_agent = [name for name in names_in("learning", "features") if name in options]
    note_unused(of_the_agent, unused_by(learned.settings, learned.world))
    show_run(arguments, learner.result, learned)
    return 0 if learned.finished else INTERRUPTED


def doctor(arguments: Namespace, options: Options) -> int:
    from rl_robot.ros.process import require_ros

    given = given_settings(arguments.config, options)
    require_ros()
    from rl_robot.ros.doctor import examine

    findings = examine(given, arguments.namespace)
    healthy = all(finding.ok for finding in findings)
    result = {"ok": healthy, "findings": [finding._asdict() for finding in findings]}
    show(arguments, result, lambda: list(map(str, findings)))
    return 0 if healthy else 1
