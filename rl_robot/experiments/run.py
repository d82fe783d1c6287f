"""What every learning run has, whether its steps come from a simulator or from a robot."""

import math
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import rl_robot
from rl_robot.config import INPUT_FILES, RUN_CONFIG, read_config
from rl_robot.errors import Diverged, UserError
from rl_robot.experiments.checkpoint import (
    Arrays,
    Checkpoint,
    arrays_of,
    read_checkpoint,
    write_checkpoint,
)
from rl_robot.experiments.run_folder import RunFolder, unused_folder
from rl_robot.experiments.scores import scores
from rl_robot.experiments.startup_files import is_unstarted_run
from rl_robot.learning.agents import is_built_in, make_agent
from rl_robot.learning.defaults import planning_steps_of, with_defaults
from rl_robot.learning.double_q import DoubleQ
from rl_robot.learning.exploration import QTable
from rl_robot.learning.floor.map_dyna import MapDyna
from rl_robot.learning.linear.building import Linear, feature_names
from rl_robot.learning.linear.observing import tabulated
from rl_robot.learning.loop import abandon_episode, get_incomplete_episode, new_tally
from rl_robot.learning.model import Model
from rl_robot.learning.plugins import is_plugin
from rl_robot.settings import Settings
from rl_robot.worlds.any_world import AnyWorld
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.pacman.task import Pacman
from rl_robot.worlds.plans import portable_name
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World, require_same_world

_CHECKPOINT_PERIOD = 30.0  # s
_NOT_LEARNED = ("dice", "routes.drives", "routes.turns")  # These come from the new run's settings.
OF_A_FUNCTION = ("function.w", "function.largest", "function.features.keys")


class Run[AWorld: AnyWorld]:
    """An agent, its world, its budget, and the folder that keeps them."""

    def __init__(self, settings: Settings, world: AWorld, has_map: bool) -> None:
        """`has_map` says whether map-dyna may start from the map. A stored model decides itself."""
        self.world = world
        # Without a first checkpoint, a resume begins at step 0 with the stored settings.
        self._keeps_directory = settings.resume
        if settings.resume and is_unstarted_run(Path(str(settings.out))):
            settings = settings.updated({"resume": False})
        self.settings = settings = with_defaults(settings, self.world)
        stored = settings.out if settings.resume else settings.policy
        earlier = read_checkpoint(Path(stored)) if stored else None
        self._has_map = earlier.header.get("has_map", has_map) if earlier else has_map
        self.agent = make_agent(settings, self.world, self._has_map)
        self.tally = new_tally()
        # The state in which the last episode began.
        self.start = 0 if isinstance(world, Arena) else world.mdp.start
        self.folder: RunFolder | None = None
        self.is_called_off = False  # It has ended as asked, though some budget is left.
        self._saved_at, self._saved_steps, self._has_diverged = time.monotonic(), 0, False
        # A user's agent is rebuilt from the log, so it begins from its policy on a resume too.
        if settings.policy and (not settings.resume or is_plugin(settings.agent)):
            self.adopt(self._read(settings.policy, "the policy"))

    def rebuild(self, settings: Settings) -> None:
        """Give the agent other rates. It keeps all that it has learned."""
        agent = make_agent(settings, self.world, self._has_map)
        Checkpoint({}, arrays_of(self.agent)).restore(arrays_of(agent))
        self.settings, self.agent = settings, agent
        self._arrays |= arrays_of(agent)

    def learned(self) -> Checkpoint:
        """For another run to adopt."""
        arrays = arrays_of(self.agent) if is_built_in(self.agent) else {}
        q = None if self.is_linear else self.q
        return Checkpoint({"features": self.features}, arrays | ({} if q is None else {"q": q}))

    def adopt(self, policy: Checkpoint) -> None:
        if self.is_linear:
            theirs = policy.header.get("features") or {"features": "none"}
            require_same_world(theirs, self.features, "the policy")
            policy.restore({k: v for k, v in arrays_of(self.agent).items() if k in OF_A_FUNCTION})
        elif not isinstance(self.agent, MapDyna):
            self.adopt_table(policy)
        elif "doors.edges" in policy.arrays and isinstance(self.world, World):
            policy.restore(
                {k: v for k, v in arrays_of(self.agent).items() if k not in _NOT_LEARNED}
            )
            self.agent.trip_is_over[0] = True
            self.agent.head_for(self.world.goal)
        else:
            raise UserError(
                f"the policy in {self.settings.policy} is a Q-table, and map-dyna needs a model; "
                "use another agent, or turn learn off"
            )

    def adopt_table(self, policy: Checkpoint) -> None:
        if self.q is None:
            raise UserError(f"{self.settings.agent} has no Q-table named q to take a policy")
        policy.restore({"q": self.q})
        if isinstance(self.agent, DoubleQ):
            self.agent.tables[:] = self.q

    @property
    def is_linear(self) -> bool:
        return isinstance(self.agent, Linear)

    @property
    def features(self) -> dict[str, Any]:
        """All that must agree for weights to mean the same thing."""
        if not self.is_linear:
            return {}
        described: dict[str, Any] = {
            "features": self.settings.features,
            "names": list(feature_names(self.settings)),
        }
        if self.settings.features == "tiles":
            widths = self.agent.function.features.widths.tolist()
            described |= {"tilings": self.settings.tilings, "tile_widths": widths}
        return described

    @property
    def _of_this_run(self) -> dict[str, Any]:
        """A resume needs these as they were. A policy may come from another maze."""
        maze = {"maze": self.world.maze_digest} if isinstance(self.world, Pacman) else {}
        return maze | ({"features": self.features} if self.is_linear else {})

    @contextmanager
    def minding_divergence(self) -> Iterator[None]:
        """After one, nothing is saved, so the last checkpoint stays a good one."""
        try:
            yield
        except Diverged:
            self._has_diverged, kept = True, ""
            if self.folder:
                kept = f", so {self.folder.path} keeps its checkpoint of step {self._saved_steps:,}"
            raise Diverged(
                f"the weights have diverged at step {self.steps:,}{kept}; "
                "try a smaller alpha, features of at most 1, or linear-sarsa"
            ) from None

    @property
    def q(self) -> QTable | None:
        """None for a user's agent that keeps no such table."""
        if self.is_linear:
            if isinstance(self.world, World) and self.world.is_grid:
                return tabulated(self.agent, self.settings, self.world)
            return None
        q, shape = getattr(self.agent, "q", None), self.world.outline.legal.shape
        return q if isinstance(q, np.ndarray) and q.shape == shape else None

    @property
    def model(self) -> Model | None:
        """That of a textbook planner."""
        model = getattr(getattr(self.agent, "dyna", self.agent), "model", None)
        return model if isinstance(model, Model) else None

    @property
    def last_world(self) -> AnyWorld:
        """With the doors as they were in the episode under way, or else in the last one."""
        if isinstance(self.world, Table):
            return self.world.after(self.steps - 1)
        if isinstance(self.world, Arena):
            return self.world
        return self.world.during(max(1, self.episodes + bool(self.tally["length"][0])))

    @property
    def mdp(self) -> Mdp:
        """The task on which the policy is scored."""
        world = self.last_world
        assert not isinstance(world, Arena)
        return world.mdp._replace(start=self.start)

    @property
    def planning_steps(self) -> int:
        return planning_steps_of(self.settings)

    @property
    def steps(self) -> int:
        return int(self.tally["steps"][0])

    @property
    def episodes(self) -> int:
        return int(self.tally["episodes"][0])

    @property
    def robot_seconds(self) -> float:
        return float(self.tally["seconds"][0])

    @property
    def robot_seconds_left(self) -> float:
        return 60 * (self.settings.robot_minutes or math.inf) - self.robot_seconds

    @property
    def steps_left(self) -> int:
        return (self.settings.steps or sys.maxsize) - self.steps

    @property
    def episodes_left(self) -> int:
        return (self.settings.episodes or sys.maxsize) - self.episodes

    @property
    def finished(self) -> bool:
        budgets_left = self.steps_left, self.episodes_left, self.robot_seconds_left
        return self.is_called_off or min(budgets_left) <= 0

    def open_folder(self, source: str, own_arrays: Arrays) -> Checkpoint | None:
        """Start keeping the run on disk. On a resume, restore it and return its checkpoint.

        `source` says where the steps come from. `own_arrays` are saved beside the agent's.
        """
        settings, checkpoint = self.settings, None
        self._source = source
        self._arrays = arrays_of(self.agent) if is_built_in(self.agent) else {}
        self._arrays |= {"tally": self.tally, **own_arrays}
        path = Path(settings.out) if settings.out else unused_folder(settings)
        self.folder = RunFolder(path, self._keeps_directory)
        with self.close_on_error():
            if settings.resume:
                checkpoint = self._restore(self.folder)
            elif self._keeps_directory:
                if not is_unstarted_run(path):  # Checked again, now under the lock.
                    raise UserError(f"another learner has begun the run in {path}; resume it again")
                self.folder.forget_episodes()
            self.write_config()
        return checkpoint

    @contextmanager
    def close_on_error(self) -> Iterator[None]:
        """Release the directory's lock if the block raises, so that this process can try again."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    def write_config(self) -> None:
        assert self.folder
        names = {key: getattr(self.settings, key) for key in INPUT_FILES}
        portable = {key: portable_name(name) for key, name in names.items() if name}
        ends = self.world.ends if isinstance(self.world, World) else {}
        self.folder.write_config(self.settings.updated({**portable, **ends}))

    def _restore(self, folder: RunFolder) -> Checkpoint:
        checkpoint = self._read(str(folder.path), "the run")
        if not checkpoint.header.keys() >= {"source", "sizes"}:
            raise UserError(f"cannot resume: the checkpoint in {folder.path} is damaged")
        if (source := checkpoint.header["source"]) != self._source:
            raise UserError(
                f"{folder.path} took its steps from a {source}, not a {self._source}; "
                "start a new run with it as the policy"
            )
        require_same_world(checkpoint.header, self._of_this_run, f"the run in {folder.path}")
        checkpoint.restore(self._arrays)
        if min(self.steps_left, self.episodes_left) < 0:
            raise UserError(
                f"{folder.path} already has {self.episodes} episodes and {self.steps} steps, "
                "and a budget counts from the run's beginning"
            )
        if self.robot_seconds_left < 0:  # The last move may overrun the budget that ended a run.
            stored_minutes = read_config(folder.path / RUN_CONFIG).get("robot_minutes")
            if self.settings.robot_minutes != stored_minutes:
                raise UserError(
                    f"{folder.path} already has {self.robot_seconds / 60:.1f} robot-minutes, "
                    "and robot_minutes counts from the run's beginning"
                )
        steps_in_rows = self.steps - int(self.tally["length"][0])
        folder.rewind_episodes(checkpoint.header["sizes"], self.episodes, steps_in_rows)
        folder.withdraw_result()
        return checkpoint

    def _read(self, place: str, what: str) -> Checkpoint:
        checkpoint = read_checkpoint(Path(place))
        ours = dict(self.world.fingerprint)
        if isinstance(self.agent, MapDyna):  # Its model serves any goal.
            del ours["goal"]
        require_same_world(checkpoint.header["world"], ours, f"{what} in {place}")
        return checkpoint

    def add_episodes(self, episodes: NDArray[Any]) -> None:
        if self.folder:
            self.folder.add_episodes(episodes)

    def write_incomplete_episode(self) -> NDArray[Any]:
        """Append the row of the episode in progress, if it has a step, and return it.

        A resume removes any row that follows the checkpoint, and continues the episode if it can.
        """
        episodes = get_incomplete_episode(self.tally)
        if len(episodes):
            self.add_episodes(episodes)
        return episodes

    def restart_episode(self) -> NDArray[Any]:
        """Record the episode in progress as interrupted. Its number is used again."""
        episodes = self.write_incomplete_episode()
        abandon_episode(self.tally[0])
        return episodes

    @property
    def checkpoint_is_due(self) -> bool:
        return time.monotonic() - self._saved_at > _CHECKPOINT_PERIOD

    def save(self, **own_header: Any) -> None:
        if self.folder is None or self._has_diverged:
            return
        versions = {module.__name__: module.__version__ for module in (rl_robot, np, numba)}
        header = {
            "source": self._source,
            "world": self.world.fingerprint,
            "versions": {**versions, "python": platform.python_version()},
            "sizes": self.folder.synced_sizes(),
            **({"has_map": self._has_map} if isinstance(self.agent, MapDyna) else {}),
            **self._of_this_run,
            **own_header,
        }
        q = self.q
        write_checkpoint(self.folder.path, header, self._arrays | ({} if q is None else {"q": q}))
        self._saved_at, self._saved_steps = time.monotonic(), self.steps

    def conclude(self, **own_figures: Any) -> dict[str, Any]:
        """Score the policy, write the result, and let go of the folder."""
        result: dict[str, Any] = {
            "world": self.world.name,
            "agent": self.settings.agent if self.settings.learn else "fixed policy",
            "reward": self.settings.reward,
            "steps": self.steps,
            "episodes": self.episodes,
            **scores(self.last_world, self.start, self.q),
            "finished": self.finished,
            "out": str(self.folder.path) if self.folder else None,
        }
        if seconds := self.robot_seconds:
            result["robot_seconds"] = round(seconds, 3)
        if names := self.features.get("names"):
            result["weights"] = dict(zip(names, self.agent.function.w.tolist(), strict=True))
        result |= own_figures
        if self.folder:
            self.write_incomplete_episode()
            self.folder.write_result(result)
        self.close()
        return result

    def close(self) -> None:
        if self.folder:
            self.folder.close()
