"""A finite MDP as text: rules, values, policy and learned model. Each part ends in a newline."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rl_robot.learning.bellman import Values, nearly_best
from rl_robot.learning.exploration import QTable
from rl_robot.learning.model import TERMINAL, Model
from rl_robot.spaces import MOVES
from rl_robot.worlds.any_world import Solvable
from rl_robot.worlds.tables.table import Table

Layout = NDArray[np.integer] | None

_MOST_ROWS = 60
_ARROWS = dict(zip(MOVES, "^>v<", strict=True))
_TITLES = {
    "values": "Values",
    "stationary": "Stationary distribution",
    "steps_to_end": "Steps to the end",
    "share_of_steps": "Share of the steps",
}


def transition_table(table: Table) -> str:
    """Empty for a grid, whose picture says as much, and for a long table."""
    mdp, states = table.mdp, table.state_names
    if _is_grid(table) or len(mdp.reward) > _MOST_ROWS:
        return ""
    pairs = np.repeat(np.arange(mdp.legal.size), np.diff(mdp.first)).tolist()
    rows = [
        (states[pair // mdp.actions], table.action_names[pair % mdp.actions], states[after], r, p)
        for pair, after, r, p in zip(
            pairs, mdp.next_state, mdp.reward, mdp.probability, strict=True
        )
    ]
    return aligned([("s", "a", "s'", "r", "p(s', r | s, a)"), *rows])


def policy_tables(table: Table, q: QTable, width: int) -> str:
    terminal, best, parts = table.mdp.terminal, nearly_best(q), []
    values = np.where(terminal, 0, q.max(axis=1))

    def choice(state: int) -> str:
        names = [table.action_names[action] for action in np.flatnonzero(best[state]).tolist()]
        if terminal[state] or len(names) == table.mdp.legal[state].sum() > 1:
            return "G" if terminal[state] else "."
        return "".join(map(_ARROWS.__getitem__, names)) if _is_grid(table) else "/".join(names)

    if _fits(table.layout, width):
        parts.append(_picture("Values", table.layout, _texts(values), width))
        choices = [choice(state) for state in range(len(q))]
        parts.append(_picture("Policy (. no preference)", table.layout, choices, width))
    if not any(parts) or (not _is_grid(table) and len(q) <= _MOST_ROWS):
        rows = [
            (table.state_names[s], *(v if v > -np.inf else "" for v in q[s]), choice(s))
            for s in np.flatnonzero(~terminal)[:_MOST_ROWS]
        ]
        parts.append(_listing(("Q", *table.action_names, "best"), rows, int((~terminal).sum())))
    return "\n".join(filter(None, parts))


def learned_model(table: Table, model: Model, width: int) -> str:
    pairs, states = model.pairs[: model.size[0]], table.state_names
    if _is_grid(table) and _fits(table.layout, width):
        tries = np.bincount(pairs["state"], minlength=len(states))
        paid = np.bincount(pairs["state"], pairs["mean_reward"], len(states)) / np.maximum(tries, 1)
        texts = [text if n else "?" for text, n in zip(_texts(paid), tries, strict=True)]
        title = "Learned model: the mean reward of the moves tried (? none)"
        return _picture(title, table.layout, texts, width)
    if pairs["outcomes"].sum() > _MOST_ROWS:
        return ""
    rows = []
    for row in model.row_of[model.row_of >= 0]:
        state, action, outcomes, reward = pairs[row]
        for slot in range(outcomes):
            after = model.next_state[slot, row]
            name = "the end" if after == TERMINAL else states[after]
            chance = round(model.counts[slot, row] / model.visits[row], 3)
            rows.append((states[state], table.action_names[action], name, reward, chance))
    return "Learned model\n" + aligned([("s", "a", "s'", "r(s, a)", "p(s' | s, a)"), *rows])


def by_state(world: Solvable, columns: Mapping[str, Values], width: int) -> str:
    """A picture of each column where they fit, and else a list."""
    layout: Layout = world.layout if isinstance(world, Table) else None
    if not isinstance(world, Table) and world.spaces.headings == 1:
        layout = world.cells.state_at
    if _fits(layout, width):
        pictures = [_picture(_TITLES[k], layout, _texts(v), width) for k, v in columns.items()]
        if all(pictures):
            return "\n".join(pictures)
    names = world.state_names
    rows = list(zip(names[:_MOST_ROWS], *columns.values(), strict=False))
    return _listing(("State", *map(_TITLES.__getitem__, columns)), rows, len(names))


def _is_grid(table: Table) -> bool:
    return tuple(table.action_names) == MOVES and table.layout is not None


def _fits(layout: Layout, width: int) -> bool:
    return layout is not None and len(layout) <= _MOST_ROWS and 2 * layout.shape[1] <= width


def _texts(values: Values) -> list[str]:
    """Larger values get fewer decimals, and whole ones none."""
    finite = values[np.isfinite(values)]
    decimals = 0
    if not np.allclose(finite, finite.round(), rtol=0, atol=1e-6):
        largest = np.abs(finite).max()
        decimals = 0 if largest >= 1000 else 1 if largest >= 5 else 2 if largest >= 0.5 else 3
    return [f"{round(value, decimals) + 0:.{decimals}f}" for value in values.tolist()]


def _picture(title: str, layout: Layout, texts: Sequence[str], width: int) -> str:
    assert layout is not None
    digits = 1 + max(map(len, texts))
    if digits * layout.shape[1] > width:
        return ""
    rows = ("".join((texts[s] if s >= 0 else "#").rjust(digits) for s in row) for row in layout)
    return "\n".join([title, *rows, ""])


def _listing(header: Sequence[str], rows: Sequence[Sequence[object]], total: int) -> str:
    more = f"and {total - len(rows):,} more states\n" if total > len(rows) else ""
    return aligned([header, *rows]) + more


def aligned(rows: Iterable[Sequence[object]]) -> str:
    cells = [[f"{c + 0:.5g}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)
