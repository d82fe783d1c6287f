"""The files of one run. docs/run-folders.md describes them."""

import itertools
import json
import os
import re
import shutil
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout
from numpy.typing import NDArray

from rl_robot.config import RUN_CONFIG, config_text
from rl_robot.errors import UserError
from rl_robot.experiments.checkpoint import replacing
from rl_robot.experiments.records.columns import cells_of
from rl_robot.experiments.records.episodes import COLUMNS, HEADER, as_rows, read_episodes
from rl_robot.experiments.startup_files import EPISODES as EPISODES
from rl_robot.experiments.startup_files import LOCK, STAGING_DIRECTORY, find_startup_files
from rl_robot.files import text_lines
from rl_robot.settings import Settings

TRANSITIONS = "transitions.jsonl"
RESULT = "result.json"
_LONGEST_ROW = 200  # Bytes of episodes.csv.
_SYNC_PERIOD = 0.5  # s. Shorter than any real move, so each of those reaches the disk at once.


def unused_folder(settings: Settings) -> Path:
    world = "area" if settings.area else Path(settings.world).stem.split(":")[-1]
    return dated_folder(f"{world}-{str(settings.agent).split(':')[-1]}")


def dated_folder(ending: str) -> Path:
    """Make a new folder under runs/."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{ending}"
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    paths = (Path("runs", name) for name in itertools.chain([name], numbered))
    return next(path for path in paths if _make_folder(path, exist_ok=False))


def _make_folder(path: Path, exist_ok: bool) -> bool:
    try:
        path.mkdir(parents=True, exist_ok=exist_ok)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.is_dir():
            return False
        raise UserError(f"cannot make the run folder {path}: {error.strerror}; set out") from None
    return True


def claim_folder(path: Path, resume: bool, content: str, user: str) -> BaseFileLock:
    """Make and lock a folder. `content` and `user` are the words for them in a refusal.

    Without `resume`, the files of a start that failed are deleted, and any other is refused.
    """

    def require_no_data() -> list[Path]:
        startup_files = [] if resume else find_startup_files(path)
        if startup_files is None:
            raise UserError(
                f"{path} is not empty, and a {content} is never overwritten; "
                "choose another out, or resume it where the command can"
            )
        return startup_files

    _make_folder(path, exist_ok=True)
    require_no_data()
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"another {user} is using {path}") from None
    for entry in require_no_data():  # A rival may have come and gone meanwhile.
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    return lock


@contextmanager
def stage_outputs(directory: Path) -> Iterator[Path]:
    """Yield a directory whose files move into `directory` once all of them are written."""
    staging_directory = directory / STAGING_DIRECTORY
    staging_directory.mkdir()
    try:
        yield staging_directory
        for path in list(staging_directory.iterdir()):
            path.replace(directory / path.name)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


def write_result(directory: Path, result: dict[str, Any]) -> None:
    with replacing(directory / RESULT) as file:
        file.write(json.dumps(result, indent=2).encode() + b"\n")


class RunFolder:
    """Holds the folder's lock from creation until `close`."""

    def __init__(self, path: Path, resume: bool) -> None:
        self.path = path
        self._lock = claim_folder(path, resume, "run", "learner")
        self._synced_at = 0.0
        if not resume:
            self.forget_episodes()

    def close(self) -> None:
        self._lock.release()

    def write_config(self, settings: Settings) -> None:
        with replacing(self.path / RUN_CONFIG) as file:
            file.write(config_text(settings).encode())

    def write_result(self, result: dict[str, Any]) -> None:
        write_result(self.path, result)

    def withdraw_result(self) -> None:
        """A run that goes on has none yet."""
        (self.path / RESULT).unlink(missing_ok=True)

    def add_episodes(self, episodes: NDArray[Any]) -> None:
        with (self.path / EPISODES).open("ab") as file:
            file.write(as_rows(episodes))

    def add_transition(self, line: str) -> None:
        with (self.path / TRANSITIONS).open("ab") as file:
            file.write(line.encode() + b"\n")
            if time.monotonic() - self._synced_at > _SYNC_PERIOD:
                file.flush()
                os.fsync(file.fileno())
                self._synced_at = time.monotonic()

    def synced_sizes(self) -> dict[str, int]:
        """Put the logs on disk, and return their lengths in bytes for a checkpoint to hold."""
        sizes = {}
        for name in (EPISODES, TRANSITIONS):
            if (self.path / name).exists():
                with (self.path / name).open("ab") as file:
                    os.fsync(file.fileno())
                    sizes[name] = file.tell()
        return sizes

    def forget_episodes(self) -> dict[str, int]:
        """Leave only the header row. Returns the sizes of a run that has not begun."""
        return {EPISODES: (self.path / EPISODES).write_bytes(HEADER)}

    def rewind_episodes(self, sizes: dict[str, int], count: int, step_count: int) -> None:
        """Drop the rows that follow a checkpoint. The resumed run writes them again.

        At the checkpoint, `count` episodes were complete, and the rows held `step_count` steps.
        """
        path, size = self._whole(EPISODES, {}), sizes[EPISODES]
        with path.open("rb") as file:
            has_our_header = file.read(len(HEADER)) == HEADER
            start = file.seek(max(0, size - _LONGEST_ROW))
            end, next_row = file.read(size - start), file.readline(_LONGEST_ROW)
        complete_row = rb"\n%d,.*\n\Z" % count if count else rb"\A.*\n\Z"
        interrupted_row = rb"\n%d,.*,0,%d,[^,]*\n\Z" % (count + 1, step_count)
        is_in_order = re.search(complete_row + b"|" + interrupted_row, end) and (
            next_row.startswith(b"%d," % (count + 1)) or not next_row.endswith(b"\n")
        )
        if has_our_header and len(end) == size - start and is_in_order:
            os.truncate(path, size)
            return
        if has_our_header and not _ends_a_line(path, path.stat().st_size):
            self._whole(EPISODES, {EPISODES: size - 1})  # It may be cut inside its last number.
        _rewrite_episodes(path, count, step_count)

    def transitions_after(self, sizes: dict[str, int]) -> Iterator[tuple[int, str]]:
        """The numbered lines after a checkpoint. A last one that a crash cut short is removed."""
        if TRANSITIONS not in sizes and not (self.path / TRANSITIONS).exists():
            return
        _restore_line_ends(self._whole(TRANSITIONS, {}))
        path, offset = self._whole(TRANSITIONS, sizes), sizes.get(TRANSITIONS, 0)
        if offset and not _ends_a_line(path, offset):
            raise UserError(f"cannot resume: {path} has been edited since the run wrote it")
        with path.open("r+b") as file:
            file.seek(offset)
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    file.truncate(file.tell() - len(line))
                    return
                if line.strip():
                    yield number, line.decode(errors="replace")

    def _whole(self, name: str, sizes: dict[str, int]) -> Path:
        path = self.path / name
        if not path.is_file() or path.stat().st_size < sizes.get(name, 0):
            raise UserError(f"cannot resume: {path} is missing or shorter than the run left it")
        return path


def _ends_a_line(path: Path, offset: int) -> bool:
    with path.open("rb") as file:
        file.seek(offset - 1)
        return file.read(1) == b"\n"


def _restore_line_ends(path: Path) -> None:
    """Undo what an editor or Git did to them, since a checkpoint counts a log in bytes."""
    with path.open("rb") as file:
        first = file.readline()
    if b"\r" in first or first.startswith(BOM_UTF8):
        with replacing(path) as file:
            file.writelines(map(str.encode, text_lines(path)))


def _rewrite_episodes(path: Path, count: int, step_count: int) -> None:
    """Once another program has saved the file, the checkpoint's length in bytes means nothing."""
    rows = read_episodes(path)
    kept = rows[(rows["episode"] <= count) | (rows["total_steps"] <= step_count)]
    if len(np.unique(kept["episode"][kept["episode"] <= count])) < count:
        raise UserError(f"cannot resume: {path} lacks some of the run's {count:,} episodes")
    if any(sum(map(bool, cells_of(line))) > len(COLUMNS) for line in text_lines(path)):
        raise UserError(
            f"cannot resume: {path} has cells that the run did not write, and they would be lost; "
            "move them to another file"
        )
    with replacing(path) as file:
        file.write(HEADER + as_rows(kept))
