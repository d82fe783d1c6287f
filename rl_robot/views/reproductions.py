"""What was expected, beside what was measured."""

import textwrap
from itertools import zip_longest
from typing import Any

from rl_robot.experiments.reproductions.results import Result

_COLUMN = 44  # Characters.


def result_text(result: Result) -> str:
    head = f"  {'ok' if result.ok else 'FAIL':<6}{result.name}"
    expected, measured = _lines(result.expected), _lines(result.measured)
    within = f" +-{result.tolerance:g}" if result.tolerance else ""
    if len(expected) == len(measured) == 1:
        return f"{head}: expected {expected[0]}{within} ({result.source}), measured {measured[0]}"
    rows = zip_longest([f"expected{within} ({result.source})", *expected], ["measured", *measured])
    return "\n".join([head, *(f"        {a or '':<{_COLUMN}}  {b or ''}" for a, b in rows)])


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {_text(row)}" for key, row in value.items()]
    if isinstance(value, list) and isinstance(value[0], list):
        return ["".join(f"{number:>7.2f}" for number in row) for row in value]
    return [value] if isinstance(value, str) else textwrap.wrap(_text(value), _COLUMN)


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(part)}" for key, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else f"{value:g}"
