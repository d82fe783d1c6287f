"""JSON files and logs that another process may be writing."""

import json
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from rl_robot.errors import UserError
from rl_robot.files import read_text

# What goes wrong when JSON is not of the shape that its reader expects.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)

_MAX_JSON_BYTES = 500_000_000


def read_json(path: Path, kind: type) -> Any:
    """An empty one of `kind` if there is no such file."""
    if not path.is_file():
        return kind()
    try:
        document = json.loads(read_text(path, _MAX_JSON_BYTES))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, kind):
        raise UserError(f"{path} must hold a JSON {'list' if kind is list else 'object'}")
    return document


def whole_lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """A last line that is still being written is left out."""
    if path.is_file():
        with path.open("rb") as file:
            file.seek(offset)
            yield from takewhile(lambda line: line.endswith(b"\n"), file)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The whole lines that are not blank."""
    for number, line in enumerate(whole_lines(path), 1):
        if text := line.decode("utf-8-sig", "replace").strip():
            yield number, text


def damaged(path: Path, number: int) -> UserError:
    return UserError(f"{path}, line {number}, is damaged")
