"""Numbers as text."""

from typing import Any

_SUFFIXES = (1e9, "G"), (1e6, "M"), (1e3, "k")


def short(number: float) -> str:
    """For an axis or a cell."""
    for size, suffix in _SUFFIXES:
        if abs(number) >= max(size, 1e4):
            return f"{number / size:.4g}{suffix}"
    return f"{round(number, 12) + 0:.6g}"


def rounded(number: float, digits: int) -> str:
    return f"{number:,.0f}" if abs(number) >= 10 ** (digits - 1) else f"{number:.{digits}g}"


def plain(value: Any) -> str:
    """Anything that JSON holds, for a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value + 0:.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(plain, value[:12])) + (", …" if len(value) > 12 else "")
    if isinstance(value, dict):
        return plain([f"{key} {plain(part)}" for key, part in value.items()])
    return "\N{EN DASH}" if value is None else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
