"""Logging that never blocks a node, whether on the terminal, a pipe or the disk."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2
_CHUNK_BYTES, _MAX_CHUNKS = 4096, 1000  # While the reader is stalled, older chunks are dropped.
_FLUSH_TIMEOUT = 1.0  # s


class BackgroundLogger:
    """rclpy's logger resolves its caller's path on disk, so it is called from another thread."""

    def __init__(self, logger: Any) -> None:
        self._logger, self._executor = logger, ThreadPoolExecutor(max_workers=1)

    # rclpy allows only one severity at each line of source, so these cannot share a call.
    def info(self, text: str) -> None:
        self._executor.submit(lambda: self._logger.info(text))

    def warning(self, text: str) -> None:
        self._executor.submit(lambda: self._logger.warning(text))

    def error(self, text: str) -> None:
        self._executor.submit(lambda: self._logger.error(text))

    def close(self) -> None:
        self._executor.shutdown()


@contextmanager
def nonblocking_console() -> Iterator[int]:
    """Relay both descriptors to standard error through a bounded buffer. Yields the original one.

    ROS logs from C with the interpreter lock held, so a logging thread would freeze the process
    just as the main thread does. Only a write to a descriptor that never blocks is safe.
    """
    console, (reader, writer) = os.dup(_STANDARD_ERROR), os.pipe()
    chunks: deque[bytes] = deque(maxlen=_MAX_CHUNKS)
    available = threading.Semaphore(0)

    def read_chunks() -> None:
        while chunk := os.read(reader, _CHUNK_BYTES):
            chunks.append(chunk)
            available.release()
        chunks.append(b"")
        available.release()

    def write_chunks() -> None:
        while available.acquire():
            with suppress(IndexError, OSError):  # A dropped chunk, or a closed console.
                if not (chunk := chunks.popleft()):
                    return
                os.write(console, chunk)

    os.set_blocking(writer, False)
    _redirect_output(writer)
    threads = [threading.Thread(target=job, daemon=True) for job in (read_chunks, write_chunks)]
    for thread in threads:
        thread.start()
    try:
        yield console
    finally:
        _redirect_output(os.dup(console))
        threads[-1].join(_FLUSH_TIMEOUT)


def _redirect_output(descriptor: int) -> None:
    sys.stdout.flush()
    for standard in _STANDARD_OUTPUT, _STANDARD_ERROR:
        os.dup2(descriptor, standard)
    os.close(descriptor)
