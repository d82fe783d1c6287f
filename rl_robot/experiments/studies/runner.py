"""Many independent jobs, on this machine's cores or on a Dask cluster."""

import json
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from rl_robot.experiments.studies.journal import Journal, as_json, key_of
from rl_robot.experiments.studies.workers import Spread, cores, on_cluster, on_cores
from rl_robot.experiments.studies.working import Numbered, Task, result_of, work_through
from rl_robot.values import WORKERS, parse

_TRIAL_SECONDS = 0.3
_WORTH_WORKERS = 3.0  # s of work left. A worker takes half as long to import and load its code.
_JOBS_PER_CORE = 5  # With fewer, one long job run on trial would delay the study too much.


class Pool(NamedTuple):
    workers: int | None = None  # None is all cores. A cluster has its own.
    scheduler: str | None = None  # A Dask scheduler's address.


def run_jobs(
    function: Callable[..., Any],
    jobs: Sequence[Mapping[str, Any]],
    folder: Path | None,
    pool: Pool,
    resume: bool = False,
    progress: bool = False,
) -> list[Any]:
    """`function(**job)` for each job, in the jobs' order. The function must be module-level.

    Jobs and results always pass through JSON, so that neither the pool nor a resume changes them.
    With `resume`, only the jobs that `folder` lacks are run; a folder not yet begun lacks all.
    """
    if pool.workers is not None:
        pool = pool._replace(workers=parse("workers", pool.workers, WORKERS))
    texts = [as_json(dict(job)) for job in jobs]
    keys = [key_of(json.loads(text)) for text in texts]
    with ExitStack() as stack:
        journal = folder and stack.enter_context(closing(Journal(Path(folder), function, resume)))
        results = journal.results if journal else {}
        first = {key: number for number, key in reversed(list(enumerate(keys)))}
        left = [(n, texts[n]) for n in sorted(first.values()) if keys[n] not in results]
        finishing = stack.enter_context(closing(_finished(function, deque(left), pool)))
        bar = tqdm(
            total=len(first), initial=len(first) - len(left), unit="run", file=sys.stderr,
            disable=not progress, mininterval=0.1 if sys.stderr.isatty() else 5, smoothing=0,
        )  # fmt: skip
        with bar:
            for number, result in finishing:
                results[keys[number]] = result
                if journal:
                    journal.add(texts[number], result)
                bar.update()
    return [json.loads(results[key]) for key in keys]


def _finished(
    function: Callable[..., Any], queue: deque[Numbered], pool: Pool
) -> Generator[Numbered, None, None]:
    """The jobs' results, as they come."""
    task = partial(work_through, function, Path.cwd())
    if queue and pool.scheduler is not None:
        with on_cluster(pool.scheduler) as spread:
            yield from _in_batches(spread, task, queue)
        return
    workers = min(len(queue), pool.workers or cores())
    may_be_brief = pool.workers is None and len(queue) >= _JOBS_PER_CORE * workers
    began, done = time.monotonic(), 0
    while queue and (workers == 1 or (may_be_brief and _ends_soon(began, done, len(queue)))):
        number, job = queue.popleft()
        yield number, result_of(function, job)
        done += 1
    yield from _in_batches(partial(on_cores, workers), task, queue)


def _ends_soon(began: float, done: int, left: int) -> bool:
    """Whether this process alone may finish before workers would repay their start."""
    spent = time.monotonic() - began
    return spent < _TRIAL_SECONDS or spent * left < _WORTH_WORKERS * done


def _in_batches(spread: Spread, task: Task, queue: deque[Numbered]) -> Iterator[Numbered]:
    """Batches grow until workers hand a part back, so short jobs share the cost of a message."""
    size = 1

    def batches() -> Iterator[list[Numbered]]:
        while queue:
            yield [queue.popleft() for _ in range(min(size, len(queue)))]

    while queue:
        with closing(spread(task, batches())) as answers:
            for done, undone in answers:
                size = len(done) if undone else 2 * len(done)
                queue.extendleft(reversed(undone))
                yield from done
