"""The `rl-robot` program. Commands import what they need late, so that --help is quick."""

import _thread
import atexit
import gc
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

from rl_robot.cli.arguments import option, parsed
from rl_robot.errors import exit_status
from rl_robot.settings import FIELDS, checked
from rl_robot.values import parse, ros_name


def _run(argv: Sequence[str] | None) -> int:
    arguments = parsed(argv)
    known = getattr(arguments, "known", FIELDS)
    options = {
        name: checked(name, value, shown_as=option(name), known=known)
        for name, value in vars(arguments).items()
        if name in known and value is not None
    }
    if getattr(arguments, "namespace", None) not in (None, "/"):
        parse("--namespace", arguments.namespace, ros_name)
    home = import_module(getattr(arguments, "home", "rl_robot.cli.nodes"))
    arguments.stdout = sys.stdout
    with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        return int(getattr(home, arguments.command)(arguments, options))


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status("rl-robot", lambda: _run(argv))


def _on_unraisable(event: Any) -> None:
    """A Ctrl-C that lands in one of LLVM's callbacks cannot leave it, so it is sent again."""
    if event.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(event)


def program() -> int:
    """`main` as a whole process. Collecting Numba's many objects would take a fifth of its time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.unraisablehook = _on_unraisable
    return main()
