"""The drive from one cell to the next, and back again if it turns out to be blocked."""

from rl_robot.robot.move import Ending, Move
from rl_robot.robot.pose import Pose, Velocity
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings
from rl_robot.worlds.cells import Cells
from rl_robot.worlds.geometry import can_sweep

_ON_STOP_POINT = 0.3  # Cells. A little more than the widest dodge.


class Crossing:
    def __init__(
        self, cells: Cells, state: int, next_state: int, pose: Pose, settings: Settings
    ) -> None:
        self.next_state = next_state
        self.duration = 0.0  # s on the base's clock, without holds.
        self._floor, self._settings, self._origin = cells.floor, settings, pose.position
        path = cells.path(state, next_state)
        near = abs(complex(*path[0]) - pose.position) <= _ON_STOP_POINT * cells.size
        direct = near and can_sweep(cells.floor, pose.xy, path[1], settings.berth)
        self._joins_first = not near
        targets = [complex(*point) for point in (path[1:] if direct else path)]
        self._move = Move(targets, cells.floor, settings)
        self._retreating = False

    def command(self, senses: Senses, pose: Pose, elapsed: float) -> Velocity | Ending:
        self.duration += elapsed
        result = self._move.command(senses, pose, elapsed)
        if self._retreating:
            return result if isinstance(result, Velocity) else Ending.BLOCKED
        if result is not Ending.BLOCKED:
            return result
        if self._joins_first and not self._move.reached:
            return Ending.HEMMED_IN  # It never got as far as the move that was asked for.
        way_back = [self._origin, *self._move.reached][::-1]
        self._move, self._retreating = Move(way_back, self._floor, self._settings), True
        return self.command(senses, pose, 0.0)
