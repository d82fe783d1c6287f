"""A study's finished jobs on disk: a header line, then one JSON line for each."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from rl_robot.errors import UserError
from rl_robot.experiments.run_folder import claim_folder
from rl_robot.experiments.startup_files import JOBS as JOBS
from rl_robot.files import text_lines

_FORMAT = 1
_SYNC_PERIOD = 1.0  # s. Only a power cut can lose what was written and not yet synced.


def as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not hasattr(value, "tolist"):  # As numpy's arrays and numbers have.
        raise TypeError(f"jobs and their results must be JSON, and {value!r:.60} is not")
    return value.tolist()


def key_of(job: Any) -> str:
    return json.dumps(job, sort_keys=True)


def finished_jobs(folder: Path, function: Callable[..., Any]) -> Iterator[tuple[Any, Any]]:
    """Each job with its result. A last line that a crash cut short is passed over."""
    path, ours = folder / JOBS, _header(function)
    if not path.is_file():
        return
    lines = enumerate(text_lines(path), 1)
    whole = ((number, line) for number, line in lines if line.strip() and line.endswith("\n"))
    for count, (number, line) in enumerate(whole):
        try:
            entry = json.loads(line)
            first, second = (entry[key] for key in (("job", "result") if count else ours))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UserError(f"cannot resume: {path}, line {number}, is damaged") from None
        if count:
            yield first, second
        elif first != _FORMAT:
            raise UserError(f"{path} has format {first}, which needs a newer rl_robot")
        elif entry != ours:
            raise UserError(f"{folder} holds another kind of study, made by {second}")


def _header(function: Callable[..., Any]) -> dict[str, Any]:
    return {"format": _FORMAT, "function": f"{function.__module__}:{function.__qualname__}"}


class Journal:
    """Holds the folder's lock from creation until `close`.

    The file begins with its first job, so a study that failed to start leaves the folder free.
    """

    def __init__(self, folder: Path, function: Callable[..., Any], resume: bool) -> None:
        self._path, self._header, self._synced_at = folder / JOBS, _header(function), 0.0
        if resume and not self._path.is_file() and any(folder.glob("[!.]*")):
            raise UserError(f"cannot resume: {folder} holds no study")
        with ExitStack() as stack:
            stack.callback(claim_folder(folder, resume, "study", "process").release)
            finished = finished_jobs(folder, function)
            self.results = {key_of(job): as_json(result) for job, result in finished}
            self._stack = stack.pop_all()

    @cached_property
    def _file(self) -> IO[bytes]:
        file = self._stack.enter_context(self._path.open("a+b"))
        self._stack.callback(os.fsync, file.fileno())
        file.seek(0)
        text = file.read()
        end = file.truncate(1 + max(text.rfind(b"\n"), text.rfind(b"\r")))
        if b"{" not in text[:end]:
            file.write(as_json(self._header).encode() + b"\n")
        return file

    def add(self, job: str, result: str) -> None:
        self._file.write(f'{{"job":{job},"result":{result}}}\n'.encode())
        self._file.flush()
        if time.monotonic() - self._synced_at > _SYNC_PERIOD:
            os.fsync(self._file.fileno())
            self._synced_at = time.monotonic()

    def close(self) -> None:
        self._stack.close()
