"""Handing batches of jobs to other processes, and taking their answers in any order."""

import itertools
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from rl_robot.errors import UserError
from rl_robot.experiments.studies.working import Answer, Numbered, Task, as_child

Batches = Iterator[list[Numbered]]
Answers = Generator[Answer, None, None]
Spread = Callable[[Task, Batches], Answers]

_CONNECT_SECONDS = 5
_BATCHES_PER_THREAD = 2  # One under way and one waiting, so that no worker idles.


def cores() -> int:
    """Those that this process may use, in a container too."""
    import joblib

    return int(joblib.cpu_count())


def on_cores(workers: int, task: Task, batches: Batches) -> Answers:
    import joblib

    parallel = joblib.Parallel(workers, "loky", return_as="generator_unordered", batch_size=1)
    call = joblib.delayed(partial(as_child, os.getpid(), task))
    try:
        with warnings.catch_warnings():  # Ctrl-C cancels jobs, and that is no news.
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")
            yield from parallel(map(call, batches))
    except BrokenExecutor as error:
        raise ChildProcessError(
            "a worker died, perhaps for lack of memory; resume with fewer workers"
        ) from error


def dismiss_workers() -> None:
    """joblib keeps its workers between studies, and with them code that has since been edited."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()


@contextmanager
def on_cluster(address: str) -> Iterator[Spread]:
    try:
        import distributed
    except ImportError:
        raise UserError("a scheduler needs Dask: pip install 'rl_robot[dask]'") from None
    if not address.strip():  # Dask would take an address from its own config.
        raise UserError("scheduler must be an address, such as tcp://127.0.0.1:8786")
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise UserError(f"no Dask scheduler answers at {address}") from None
    except ValueError as error:
        raise UserError(f"'{address}' is not a Dask scheduler's address: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        try:
            yield partial(_on_client, dask, client)
        except dask.KilledWorker as error:
            raise ChildProcessError("a job killed each worker that tried it") from error
        except (CancelledError, dask.comm.CommClosedError) as error:
            raise ConnectionError(f"lost the Dask scheduler at {address}") from error


def _on_client(dask: Any, client: Any, task: Task, batches: Batches) -> Answers:
    """The scheduler itself gives a dead worker's batches to another."""
    pending = dask.as_completed(loop=client.loop)
    while True:
        room = _BATCHES_PER_THREAD * max(1, sum(client.nthreads().values())) - pending.count()
        for batch in itertools.islice(batches, max(0, room)):
            pending.add(client.submit(task, batch, pure=False))
        if pending.is_empty():
            return
        for future in pending.next_batch():
            yield future.result()
