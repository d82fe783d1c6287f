"""Tables of p(s', r | s, a), and Markov chains, in YAML. docs/textbook.md gives the format."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from rl_robot.errors import UserError, did_you_mean
from rl_robot.files import require_known_keys
from rl_robot.settings import Settings, checked
from rl_robot.values import Number, parse
from rl_robot.worlds.tables.grids import GRID_KEYS, REWARD, grid_table
from rl_robot.worlds.tables.table import ROW, Table, mdp_of

FORMS = ("transitions", "chain", "grid")

_ROW_KEYS = ("start", "terminal", "layout")
_ROWS = {
    "transitions": "[STATE, ACTION, NEXT STATE, REWARD, CHANCE]; a CHANCE of 1 may be left out",
    "chain": "[STATE, NEXT STATE, CHANCE, REWARD]; a REWARD of 0 may be left out",
}
_ROUNDING = 1e-9


def table_of(document: dict[str, Any], path: Path, name: str, settings: Settings) -> Table:
    """`document` is a file's mapping, with one of FORMS among its keys."""
    try:
        form, *others = (key for key in FORMS if key in document)
        if others:
            raise UserError(f"give {form} or {others[0]}, not both")
        require_known_keys(document, ("gamma", form, *(GRID_KEYS if form == "grid" else _ROW_KEYS)))
        own_gamma = checked("gamma", document.get("gamma", 1))
        gamma = settings.gamma or own_gamma
        if form == "grid":
            return grid_table(document, name, settings, gamma)
        return _listed_table(document, form, name, settings, gamma)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


class _Names:
    """Numbers names in the order in which they first appear."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.numbers: dict[str, int] = {}
        self._spellings: dict[str, str] = {}

    def add(self, name: str) -> int:
        spelling = self._spellings.setdefault(name.casefold(), name)
        if spelling != name:
            raise UserError(
                f"the {self._kind}s '{spelling}' and '{name}' differ only in letter case; "
                "spell them alike, or rename one"
            )
        return self.numbers.setdefault(name, len(self.numbers))

    def find(self, names: Iterable[str], where: str) -> list[int]:
        names = list(filter(None, names))
        for name in names:
            if name.casefold() not in self._spellings:
                hint = did_you_mean(name, self.numbers)
                raise UserError(f"{where}: no row has the {self._kind} '{name:.40}'{hint}")
        return [self.numbers[self._spellings[name.casefold()]] for name in names]


def _texts(value: Any, what: str) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else value
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        raise UserError(f"{what} must be a list of names or numbers, such as [a, b]")
    texts = [part.strip() for part in parts]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _listed_table(
    document: dict[str, Any], form: str, name: str, settings: Settings, gamma: float
) -> Table:
    if not isinstance(document[form], list) or not document[form]:
        raise UserError(f"{form} must be a list of rows, each like - {_ROWS[form]}")
    texts = [_row(row, form, number) for number, row in enumerate(document[form], 1)]
    states, actions = _Names("state"), _Names("action")
    for row in texts:
        states.add(row[0])
    acting = len(states.numbers)
    rows = np.array(
        [(states.add(s), actions.add(a), states.add(after), r, p) for s, a, after, r, p in texts],
        ROW,
    )
    names, action_names = list(states.numbers), list(actions.numbers)
    _require_whole_chances(rows, names, action_names if form == "transitions" else [])
    terminal, starts = np.zeros(len(names), np.bool_), np.zeros(len(names))
    terminal[states.find(_texts(document.get("terminal", []), "terminal"), "terminal")] = True
    starts[states.find(_texts(document.get("start", []), "start"), "start") or [0]] = 1
    for state, state_name in enumerate(names):
        if terminal[state] == (state < acting):
            fault = "is terminal, but has rows of its own"
            if not terminal[state]:
                fault = "has no row of its own; give it one, or list it under terminal"
                fault += did_you_mean(state_name, names[:acting])
            raise UserError(f"the state '{state_name}' {fault}")
        if terminal[state] and starts[state]:
            raise UserError(f"the start '{state_name}' is terminal")
    mdp = mdp_of(rows, len(action_names), terminal, starts)
    layout = _layout(document["layout"], states) if "layout" in document else None
    return Table(name, settings, mdp, names, action_names, gamma, layout)


def _row(row: Any, form: str, number: int) -> tuple[str, str, str, float, float]:
    parts = _texts(row, f"row {number}")
    if "" in parts:  # Leaving it out would move each later entry into another's place.
        raise UserError(f"row {number} has an empty entry; it must be {_ROWS[form]}")
    if form == "chain" and len(parts) in (3, 4):
        parts = [parts[0], "step", parts[1], (*parts, "0")[3], parts[2]]
    elif form == "chain" or len(parts) not in (4, 5):
        raise UserError(f"row {number} must be {_ROWS[form]}")
    reward = parse(f"row {number}: the reward", parts[3], REWARD)
    chance = parse(f"row {number}: the chance", (*parts, "1")[4], _chance)
    return parts[0], parts[1], parts[2], reward, chance


def _chance(text: str) -> float:
    numerator, _, denominator = text.partition("/")
    try:
        return Number(0, 1)(float(numerator) / float(denominator or 1))
    except (ValueError, ZeroDivisionError):
        raise ValueError("a number from 0 to 1, or a fraction such as 1/3") from None


def _require_whole_chances(rows: Any, states: list[str], actions: list[str]) -> None:
    _, pair = np.unique(rows["state"] * len(rows) + rows["action"], return_inverse=True)
    totals = np.bincount(pair, rows["chance"])[pair]
    for first in np.flatnonzero(np.abs(totals - 1) > _ROUNDING)[:1]:
        numbers = (1 + np.flatnonzero(pair == pair[first])).tolist()
        which = f"rows {str(numbers[:10])[1:-1]}" if len(numbers) > 1 else f"row {numbers[0]}"
        action = f" and the action '{actions[rows['action'][first]]}'" if actions else ""
        raise UserError(
            f"{which}: the chances for the state '{states[rows['state'][first]]}'{action} "
            f"sum to {totals[first]:.10g}, not 1"
        )


def _layout(text: Any, states: _Names) -> Any:
    lines = [line.split() for line in str(text).splitlines() if line.strip()]
    if not isinstance(text, str) or len(set(map(len, lines))) != 1:
        raise UserError("layout must be '|', then lines of equally many states, with # for a gap")
    return np.array(
        [[-1 if n == "#" else states.find([n], "layout")[0] for n in line] for line in lines]
    )
