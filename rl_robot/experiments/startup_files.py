"""The files that a run or a study leaves if it fails before it has stored any result.

They hold no data, so their directory may be used again.
"""

from pathlib import Path

import yaml

from rl_robot.config import CHECKPOINT, RUN_CONFIG
from rl_robot.experiments.records.episodes import HEADER

LOCK = ".lock"
EPISODES = "episodes.csv"
JOBS = "jobs.jsonl"
STAGING_DIRECTORY = ".rl_robot.partial"  # Holds output files until all of them are complete.

# In the reverse of the order of writing, so that an interrupted deletion leaves a valid subset.
_RUN_FILES = (f"{CHECKPOINT}.partial", RUN_CONFIG, f"{RUN_CONFIG}.partial", EPISODES)
_JOBS_PREFIX = b'{"format":1,"function":"'
_MAX_CONFIG_BYTES = 100_000


def find_startup_files(directory: Path) -> list[Path] | None:
    """The entries of `directory` but its lock, in deletion order. None if any may hold data."""
    paths = {path.name: path for path in directory.iterdir() if path.name != LOCK}
    if any(path.is_symlink() for path in paths.values()):
        return None
    if paths.keys() <= {STAGING_DIRECTORY}:
        return list(paths.values())
    if not all(path.is_file() for path in paths.values()):
        return None
    if paths.keys() == {JOBS}:
        return [paths[JOBS]] if _has_no_job(paths[JOBS]) else None
    if not (EPISODES in paths and paths.keys() <= set(_RUN_FILES)):
        return None
    with paths[EPISODES].open("rb") as file:
        has_no_rows = HEADER.startswith(file.read(len(HEADER) + 1))
    if has_no_rows and (RUN_CONFIG not in paths or _is_generated_yaml(paths[RUN_CONFIG])):
        return [paths[name] for name in _RUN_FILES if name in paths]
    return None


def is_unstarted_run(directory: Path) -> bool:
    """Whether `directory` holds the config of a run that failed before its first checkpoint."""
    return (directory / RUN_CONFIG).is_file() and find_startup_files(directory) is not None


def _has_no_job(path: Path) -> bool:
    with path.open("rb") as file:
        header, first_job = file.readline(), file.readline()
    has_our_header = _JOBS_PREFIX.startswith(header[: len(_JOBS_PREFIX)])
    return has_our_header and b"\r" not in header and not first_job.endswith(b"\n")


def _is_generated_yaml(path: Path) -> bool:
    """False for a file with comments or a layout of its own, which a user has written."""
    if path.stat().st_size > _MAX_CONFIG_BYTES:
        return False
    content = path.read_bytes()
    try:
        return yaml.safe_dump(yaml.safe_load(content), sort_keys=False).encode() == content
    except (yaml.YAMLError, RecursionError, ValueError):
        return False
