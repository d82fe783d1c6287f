"""The robot's own way-finding, round the moves that have turned out to be blocked."""

from collections import deque

from rl_robot.worlds.cells import Cells


class Ways:
    def __init__(self, cells: Cells) -> None:
        self._neighbour = cells.neighbour
        self._blocked: set[frozenset[int]] = set()
        self._target = -1
        self._onward: dict[int, int] = {}  # From a cell to the next one towards the target.

    def move(self, cell: int, target: int) -> int | None:
        """The next move. None if the blocked moves, or the map, leave no way."""
        if target != self._target or cell not in self._onward:
            self._plan(cell, target)
        if cell not in self._onward:
            return None
        return int(self._neighbour[cell].tolist().index(self._onward[cell]))

    def note(self, cell: int, move: int, is_open: bool) -> None:
        pair = frozenset((cell, int(self._neighbour[cell, move])))
        if is_open == (pair in self._blocked):
            self._blocked ^= {pair}
            self._onward = {}

    def forget_blocks(self) -> None:
        self._blocked, self._onward = set(), {}

    def _plan(self, until: int, target: int) -> None:
        """Breadth-first from the target. Moves are two-way, so that gives the way back."""
        self._target, self._onward, queue = target, {target: target}, deque([target])
        while queue and until not in self._onward:
            cell = queue.popleft()
            for further in self._neighbour[cell].tolist():
                if further not in self._onward and {cell, further} not in self._blocked:
                    self._onward[further] = cell
                    queue.append(further)
