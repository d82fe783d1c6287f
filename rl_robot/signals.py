"""Ending in good order on Ctrl-C, SIGTERM or SIGHUP."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


@contextmanager
def deferred_signals(*further_names: str) -> Iterator[list[int]]:
    """Collect stop signals in a list, for a loop to check between its steps."""
    received: list[int] = []
    names = (*_STOP_SIGNALS, *further_names)
    before = {s: signal.getsignal(s) for s in signal.Signals if s.name in names}
    for stop_signal, handler in before.items():
        ignored_by_nohup = stop_signal.name == "SIGHUP" and handler == signal.SIG_IGN
        if not ignored_by_nohup:
            signal.signal(stop_signal, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for stop_signal, handler in before.items():
            signal.signal(stop_signal, handler)
