"""`rl-robot train`."""

import sys
from argparse import Namespace
from contextlib import ExitStack, suppress

from rl_robot.cli.shared import INTERRUPTED, Options, note_unused, say, show_run, with_world
from rl_robot.config import settings_from
from rl_robot.errors import UserError
from rl_robot.experiments.training import Training
from rl_robot.learning.defaults import unused_by
from rl_robot.settings import Settings
from rl_robot.signals import deferred_signals
from rl_robot.views.blackboard import worked_lines
from rl_robot.views.summaries import Progress
from rl_robot.worlds.any_world import AnyWorld, any_world
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.names import action_named, legal_actions

_TRACED_STEPS = 100


def train(arguments: Namespace, options: Options) -> int:
    given = with_world(arguments, options)
    by_hand = str(arguments.moves).lower() == "keyboard"
    if (arguments.trace or arguments.moves) and not given.get("resume"):
        given = _for_a_lesson(given, has_moves=arguments.moves is not None)
    training = Training(
        settings_from(given),
        keep=True,
        moves=_typed_move if by_hand else arguments.moves,
        on_step=(lambda w: say(*worked_lines(w), sep="\n")) if arguments.trace else None,
    )
    run, is_quiet = training.run, arguments.trace or arguments.moves
    note_unused(options, unused_by(run.settings, run.world))
    progress = Progress(run)
    with ExitStack() as stack:  # At the prompt, Ctrl-C must act at once.
        signals = [] if by_hand else stack.enter_context(deferred_signals())
        for episodes in training.bursts():
            if not is_quiet and (line := progress.after(episodes, run.episodes, run.steps)):
                say(line)
            if signals:
                break
        result = training.conclude()
    show_run(arguments, result, run)
    return 0 if run.finished else INTERRUPTED


def _for_a_lesson(given: Options, has_moves: bool) -> Options:
    """A planner's dozens of updates a step would fill the blackboard."""
    if isinstance(world := any_world(Settings().updated(given)), Arena):
        raise UserError(f"--trace and --moves need states with names, which {world.name} lacks")
    agent = {} if given.keys() & {"policy", "prior", "features"} else {"agent": "q-learning"}
    has_budget = has_moves or given.keys() & {"episodes", "robot_minutes"}
    budget = {} if has_budget else {"steps": _TRACED_STEPS}
    return agent | budget | given


def _typed_move(world: AnyWorld, state: int) -> str | None:
    """An empty line, Ctrl-D or Ctrl-C ends the run, which is then saved."""
    prompt = f"In {world.state_names[state]}: {', '.join(legal_actions(world, state))}"
    with suppress(KeyboardInterrupt):
        while True:
            say(f"{prompt}, or Enter to end? ", end="")
            if not (typed := sys.stdin.readline().strip()):
                break
            try:
                action_named(world, state, typed)
            except UserError as error:
                say(error)
            else:
                return typed
    return None
