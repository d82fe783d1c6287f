"""What the folder of a learning run holds."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_robot.config import RUN_CONFIG, read_config
from rl_robot.errors import UserError
from rl_robot.experiments.checkpoint import CHECKPOINT, Arrays, Checkpoint, read_checkpoint
from rl_robot.experiments.records.episodes import read_points
from rl_robot.experiments.records.lines import read_json
from rl_robot.experiments.records.steps import Log, read_log
from rl_robot.experiments.run_folder import EPISODES, RESULT, TRANSITIONS
from rl_robot.learning.exploration import QTable
from rl_robot.learning.loop import new_tally
from rl_robot.settings import Settings, is_gym
from rl_robot.spaces import CELL
from rl_robot.worlds.any_world import any_world
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import IGNORED_YAW, World, require_same_world

FINISHED, STOPPED, UNDER_WAY = "finished", "stopped early", "under way, or killed"


@dataclass(frozen=True, eq=False)
class Record:
    path: Path
    settings: Settings
    header: dict[str, Any]  # The checkpoint's. It and the arrays are empty until one is written.
    arrays: Arrays
    points: NDArray[Any]  # POINT records
    log: Log | None  # Only the nodes keep one.
    written_result: dict[str, Any]
    first_world: World | Table | None
    why_no_world: str

    @staticmethod
    def read(path: Path, earlier_log: Log | None = None) -> "Record":
        result = read_json(path / RESULT, dict)  # First: it is written last, so it is never ahead.
        _require_whole_scores(result, path / RESULT)
        settings = Settings().updated(read_config(path / RUN_CONFIG))
        saved = read_checkpoint(path) if (path / CHECKPOINT).exists() else Checkpoint({}, {})
        has_log = saved.header.get("source") == "robot" or (path / TRANSITIONS).exists()
        log = read_log(path / TRANSITIONS, earlier_log) if has_log else None
        try:
            world, why_not = _world(settings, saved.header), ""
        except UserError as error:
            world, why_not = None, str(error)
        if log and isinstance(world, World):
            _require_in_range(log, world, path / TRANSITIONS)
        points = read_points(path / EPISODES, *_count_episodes_and_steps(saved, log))
        return Record(path, settings, *saved, points, log, result, world, why_not)

    def saved(self, name: str) -> Any:
        """From the checkpoint's tally."""
        return self.arrays["tally"][name][0].item() if "tally" in self.arrays else 0

    def _so_far(self, in_tally: str, column: str) -> Any:
        return max(self.saved(in_tally), self.points[column].max(initial=0))

    @cached_property
    def steps(self) -> int:
        logged = len(self.log.learned) if self.log else 0
        return max(logged, int(self._so_far("steps", "total_steps")))

    @property
    def episodes(self) -> int:
        return int(self._so_far("episodes", "episode"))

    @property
    def robot_seconds(self) -> float:
        logged = self.log.steps["duration"].sum() if self.log else 0
        return float(max(logged, self._so_far("seconds", "robot_seconds")))

    @property
    def result(self) -> dict[str, Any]:
        """Empty if the run has gone on since it was written."""
        return self.written_result if self.written_result.get("steps") == self.steps else {}

    @property
    def status(self) -> str:
        if not self.result:
            return UNDER_WAY
        return FINISHED if self.result.get("finished") else STOPPED

    @cached_property
    def world(self) -> World | Table | None:
        """As it was at the checkpoint."""
        world = self.first_world
        if isinstance(world, World):
            return world.during(max(1, self.saved("episodes") + bool(self.saved("length"))))
        return world.after(self.saved("steps") - 1) if world else None

    @property
    def mdp(self) -> Mdp:
        assert self.world
        mdp, start = self.world.mdp, self.header.get("start")
        return mdp._replace(start=start) if isinstance(start, int) and start < mdp.states else mdp

    @property
    def q(self) -> QTable | None:
        q = self.arrays.get("q")
        fits = self.world and q is not None and q.shape == self.world.outline.legal.shape
        return q if fits else None

    def array(self, name: str) -> NDArray[Any] | None:
        """An agent's array, whichever of its parts holds it."""
        return next((a for key, a in self.arrays.items() if f".{key}".endswith(f".{name}")), None)

    @property
    def states_per_place(self) -> int:
        """A place is a floor's cell, or a table's state. 0 if a state does not tell the place."""
        if isinstance(self.world, World):
            spaces = self.world.spaces
            return spaces.states // spaces.cells if CELL in spaces.parts else 0
        return 1


def _count_episodes_and_steps(checkpoint: Checkpoint, log: Log | None) -> tuple[int, int]:
    """The complete episodes and the steps, by the later of `checkpoint` and `log`."""
    tally = checkpoint.arrays.get("tally", new_tally())
    saved = int(tally["episodes"][0]), int(tally["steps"][0])
    return max(saved, (log.episode_count, len(log.learned))) if log else saved


def _require_whole_scores(result: dict[str, Any], path: Path) -> None:
    kind = "value" if "greedy_value" in result else "cost"
    if not (result.get("scored") and f"greedy_{kind}" in result):
        return
    for policy in "greedy", "optimal":
        steps, worth = (result.get(f"{policy}_{name}", "") for name in ("steps", kind))
        parts = (result.get(f"{policy}_{name}") for name in ("seconds", "penalty"))
        numbers = [number for number in (steps, worth, *parts) if number is not None]
        is_sound = all(type(n) in (int, float) and abs(n) <= sys.float_info.max for n in numbers)
        if is_sound and kind == "cost" and worth is not None:
            is_sound = steps is not None and worth > 0 and "reward" in result
        if not is_sound:
            raise UserError(f"{path} is damaged: it lacks sound figures for the {policy} policy")


def _world(settings: Settings, header: dict[str, Any]) -> World | Table:
    if is_gym(settings.world):
        from rl_robot.worlds.tables.gym import is_toy_text  # Gymnasium is slow to import.

        if not is_toy_text(settings.world):
            raise UserError(f"only its own code knows {settings.world}, and a report runs none")
    fingerprint = header.get("world", {})
    if "map" in fingerprint and IGNORED_YAW not in fingerprint:
        settings = settings.updated({"pose_source": "odom"})  # The run applied any origin yaw.
    world = any_world(settings)
    if not isinstance(world, World | Table):
        raise UserError(f"{settings.world} has neither a map nor a table")
    if header:
        require_same_world(header["world"], world.fingerprint, "its file has changed: the run")
    return world


def _require_in_range(log: Log, world: World, path: Path) -> None:
    steps, (_, cells, moves, _) = log.steps, log.sightings.T
    limits = [
        (np.maximum(steps["state"], steps["next_state"]), world.spaces.states),
        (steps["action"][~steps["homing"]], len(world.action_names)),
        (np.append(steps["action"][steps["homing"]], moves), 4),
        (cells, len(world.cells)),
    ]
    if any(((numbers < 0) | (numbers >= limit)).any() for numbers, limit in limits):
        raise UserError(f"{path} is damaged: it names states or actions that its world lacks")
