"""Telling whether the files that a job reads have changed."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rl_robot.config import INPUT_FILES
from rl_robot.experiments.checkpoint import CHECKPOINT


def digest_of_inputs(other: Any, *settings: Mapping[str, Any]) -> str:
    """Of the files that the settings name, and of the `other`'s repr."""
    digest = hashlib.sha256(repr(other).encode())
    for name in sorted({str(each[key]) for each in settings for key in INPUT_FILES if key in each}):
        file = Path(name, CHECKPOINT) if Path(name).is_dir() else Path(name)
        digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()[:12]
