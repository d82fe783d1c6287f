"""When a robot that gets nowhere should stop trying, and say why."""

from rl_robot.errors import RobotError
from rl_robot.robot.move import Ending

_MAX_FAILURES = 5  # Moves in a row that are stuck, or meet a mapped wall.
_MAX_INTERRUPTIONS = 20  # Moves in a row that a hold or a stop cuts short.


class Patience:
    """Seconds are those of the base's clock."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._failures = self._interruptions = 0
        self.hindered_for = 0.0  # Since the robot last had a way on.
        self.cut_off_for: float | None = None  # Since the last way to the goal was found shut.

    def note_move(self, seconds: float) -> None:
        self._failures = self._interruptions = 0
        if self.cut_off_for is not None:
            self.cut_off_for += seconds
            self._give_up_after(self.cut_off_for, "every way to the goal stays shut; open one")

    def note_failure(self, ending: Ending, seconds: float) -> None:
        self.hindered_for += seconds
        self.give_up_if_hindered(f"{ending.value}; clear the way")
        self._failures += ending is not Ending.HEMMED_IN
        if self._failures >= _MAX_FAILURES:
            raise RobotError(
                f"{self._failures} moves in a row failed: {ending.value}. Free the robot, "
                "check its pose on the map, and resume the run"
            )

    def note_interruption(self, reason: str) -> None:
        self._interruptions += 1
        if self._interruptions >= _MAX_INTERRUPTIONS:
            raise RobotError(f"{self._interruptions} moves in a row were cut short: {reason}")

    def give_up_if_hindered(self, why: str) -> None:
        self._give_up_after(self.hindered_for, why)

    def _give_up_after(self, seconds: float, why: str) -> None:
        if seconds > self._limit:
            raise RobotError(f"after {seconds:.0f} s, {why} and resume the run")
