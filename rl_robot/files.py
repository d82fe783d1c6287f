"""Reading the text and YAML files that users write."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from rl_robot.errors import UserError, did_you_mean

MAX_YAML_BYTES = 1_000_000


def read_text(path: Path, max_bytes: int) -> str:
    with _reading(path):
        if path.stat().st_size > max_bytes:
            raise UserError(f"{path} is larger than the limit of {max_bytes:,} bytes")
        return path.read_text(encoding="utf-8-sig")


def text_lines(path: Path) -> Iterator[str]:
    """For a file of any length. Every kind of line end arrives as a newline."""
    with _reading(path), path.open(encoding="utf-8-sig") as file:
        yield from file


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, for its setting to interpret. Keys ignore letter case."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).lower()
            if key in mapping:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key}' is given twice", problem_mark=key_node.start_mark
                )
            mapping[key] = self.construct_object(value_node, deep=deep)
        return mapping


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file, with lower-case keys and text for values."""
    text = read_text(path, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}", " ")  # As web pages paste.
    try:
        document = yaml.load("\n".join(map(str.rstrip, text.splitlines())), _TextLoader)
        size = _values_in(document, {})
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ": ".join(filter(None, (error.context, error.problem)))
        raise UserError(f"{path}{line}: not valid YAML: {problem}") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise UserError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(document, dict):
        raise UserError(f"{path} must hold 'key: value' lines")
    if size > MAX_YAML_BYTES:
        raise UserError(f"{path} has more than {MAX_YAML_BYTES:,} values, counting its aliases")
    return document


def _values_in(value: Any, counted: dict[int, int]) -> int:
    """An alias counts as all that it stands for, since whatever uses the value walks all that."""
    if isinstance(value, str):
        return 1
    if id(value) not in counted:
        parts = value.values() if isinstance(value, dict) else value or ()
        counted[id(value)] = 1 + sum(_values_in(part, counted) for part in parts)
    return counted[id(value)]


def require_known_keys(keys: Iterable[str], known: Collection[str], where: str = "") -> None:
    for key in keys:
        if key not in known:
            raise UserError(f"{where}unknown key '{key:.40}'{did_you_mean(key, known)}")
