"""A learner's state on disk: named arrays and a JSON header in one .npz file, with no pickle."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.config import CHECKPOINT as CHECKPOINT
from rl_robot.errors import UserError

FORMAT_VERSION = 1

_VALUES = ("q", "function.w")

Arrays = dict[str, NDArray[Any]]


class Checkpoint(NamedTuple):
    header: dict[str, Any]
    arrays: Arrays

    def restore(self, into: Arrays) -> None:
        for name, array in into.items():
            stored = self.arrays.get(name) if array.size else array
            fits = stored is not None and np.can_cast(stored.dtype, array.dtype, "same_kind")
            if stored is None or not fits or stored.shape != array.shape:
                raise UserError(f"the checkpoint's '{name}' does not fit this run's settings")
            if name in _VALUES and not (stored < np.inf).all():  # No action would be the best.
                raise UserError(f"the checkpoint's '{name}' holds NaN or infinity")
            array[...] = stored


def arrays_of(holder: Any, prefix: str = "") -> Arrays:
    """The arrays in a NamedTuple, and in those inside it, by dotted name. A Q-table is just q."""
    arrays: Arrays = {}
    for name, value in holder._asdict().items():
        if isinstance(value, np.ndarray):
            arrays[name if name == "q" else prefix + name] = value
        elif isinstance(value, tuple):
            arrays |= arrays_of(value, f"{prefix}{name}.")
    return arrays


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file so that a crash leaves the old one or the new one, never a part."""
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_checkpoint(folder: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"format": FORMAT_VERSION, **header})
    contents: dict[str, Any] = {"header": np.array(text), **arrays}
    with replacing(folder / CHECKPOINT) as file:
        np.savez(file, **contents)


def read_checkpoint(place: Path) -> Checkpoint:
    """`place` is a run folder, or the checkpoint in one."""
    path = place / CHECKPOINT if place.is_dir() else place
    if not path.is_file():
        raise UserError(f"{place} is not a run folder: {CHECKPOINT} is missing")
    try:
        with path.open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        header = json.loads(str(arrays.pop("header")))
        version, _ = header["format"], dict(header["world"])
    except MemoryError:
        raise
    except Exception as error:  # Zip, its decompressors and numpy's header parser have many kinds.
        raise UserError(f"{path} is damaged or is not a checkpoint ({error})") from None
    if version != FORMAT_VERSION:
        raise UserError(f"{path} has format {version}, which needs a newer rl_robot")
    return Checkpoint(header, arrays)
