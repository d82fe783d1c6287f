"""Disk access for a node whose main thread must stay free to stop the base."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

# s. Lets a healthy disk finish within the same watchdog period, and bounds the wait for any other.
_POLL_TIMEOUT = 0.01


class BackgroundWorker:
    """Runs jobs in submission order on one thread."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._pending: list[Future[None]] = []

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def submit(self, job: Callable[[], None]) -> None:
        self._pending.append(self._executor.submit(job))

    def poll(self) -> None:
        """Collect the finished jobs. Raises the exception of one that failed."""
        if self._pending:
            for future in wait(self._pending, _POLL_TIMEOUT).done:
                self._pending.remove(future)
                future.result()

    def close(self) -> None:
        """Wait for the submitted jobs."""
        self._executor.shutdown()
