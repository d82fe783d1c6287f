"""A navigation task: the cells of a map, a start and a goal, and how the real floor differs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.settings import Settings
from rl_robot.spaces import CELL, MOVES, Spaces
from rl_robot.worlds.cells import EAST, Cells
from rl_robot.worlds.changes import Change, in_force
from rl_robot.worlds.floor import Point
from rl_robot.worlds.mdp import Mdp, Outline
from rl_robot.worlds.timing import Timing

Fingerprint = dict[str, Any]

STEP_REWARD = -1.0
NO_GOAL = -1
IGNORED_YAW = "ignored_yaw"  # A fingerprint key. It explains the digest, and is not compared.
_DIGESTS = ("map", "maze", "table of states and actions")  # Their values would tell no one much.

_SENSED_OUTCOMES = 12  # A model keeps this many of a sensed state's successors.


class Placed(NamedTuple):
    """A change, on the cells."""

    change: Change
    inside: NDArray[np.intp]  # The cells whose stop point is in its area.
    barred: NDArray[np.intp]  # 4 * cell + move, for each move that it blocks when shut.


@dataclass(frozen=True, eq=False)
class World:
    name: str
    settings: Settings
    cells: Cells  # As the map shows them.
    timing: Timing
    start: int  # A cell. The robot begins there facing east.
    goal: int
    layout: dict[str, float]  # The settings that shaped the cells.
    ends: dict[str, Point]  # The start and the goal, as their settings take them.
    changes: tuple[Placed, ...] = ()
    episode: int = 1  # The one whose doors and schedule apply.
    has_new_goal: bool = False  # A person has chosen it while the robot ran.

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces.of(self.settings.state_parts, self.settings.actions, len(self.cells))

    @property
    def is_grid(self) -> bool:
        """Whether `mdp` is the task itself. Any other task needs a body, to sense and to drive."""
        return self.spaces.is_grid and self.goal != NO_GOAL

    is_solvable = is_grid
    has_route_cost = True  # Minus the reward is `Mdp.base_cost` plus `Mdp.penalty`.

    @property
    def has_hazards(self) -> bool:
        """In any episode."""
        return any(placed.change.hazard for placed in self.changes)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.spaces.action_names

    @cached_property
    def state_names(self) -> list[str]:
        """COLUMN,ROW and any heading. A sensed state has only its number."""
        if not self.spaces.is_grid:
            return [str(state) for state in range(self.spaces.states)]
        headings = [f" facing {move}" for move in MOVES] if self.spaces.headings > 1 else [""]
        squares = np.argwhere(self.cells.has_stop).tolist()
        return [f"{column},{row}{heading}" for row, column in squares for heading in headings]

    @cached_property
    def observations(self) -> NDArray[np.float64]:
        """By state of a grid task: what the robot observes when it stands exactly there."""
        stops, headings = self.cells.stop_points.repeat(self.spaces.headings), self.spaces.headings
        yaw = self.cells.floor.origin[2] + (EAST - np.arange(len(stops)) % headings) * np.pi / 2
        return np.column_stack(
            [stops.real, stops.imag, *([np.cos(yaw), np.sin(yaw)] if headings > 1 else [])]
        )

    @property
    def tile_widths(self) -> tuple[float, ...]:
        """Twice a cell or a mean bin, since the tilings' offsets refine it."""
        spaces = self.spaces
        widths = [2 * self.cells.size] * 2 * (CELL in spaces.parts) + [1.0] * 2 * (
            spaces.headings > 1
        )
        for *_, edges in spaces.readings:
            gap = (edges[-1] - edges[0]) / (len(edges) - 1) if len(edges) > 1 else abs(edges[0])
            widths.append(2 * gap or np.nan)
        return tuple(widths)

    @cached_property
    def outline(self) -> Outline:
        spaces, settings = self.spaces, self.settings
        outcomes = 3 if settings.slip else 1
        if not self.is_grid:
            outcomes = min(spaces.states, _SENSED_OUTCOMES)
        fastest = max((command.forward for command in spaces.commands), default=0)
        best = 0.0 if settings.has_goal else fastest * settings.action_seconds
        legal = np.ones((spaces.states, len(spaces.action_names)), np.bool_)
        # One more slot for a move that turns out to be blocked.
        return Outline(legal, outcomes > 1, outcomes + 1, best)

    @property
    def gamma(self) -> float:
        return self.settings.gamma or 1.0

    @property
    def max_episode_steps(self) -> int:
        on_foot = 10 * len(self.cells) if self.goal != NO_GOAL else 0
        return self.settings.max_episode_steps or max(100, on_foot)

    def seeded(self, seed: int) -> "World":
        """The world with other draws for its chance doors."""
        return replace(self, settings=replace(self.settings, seed=seed)) if self.changes else self

    def during(self, episode: int) -> "World":
        """The world in another episode. It is this very object if nothing differs."""
        later = replace(self, episode=episode) if self.changes else self
        return self if later._in_force == self._in_force else later

    @cached_property
    def _in_force(self) -> tuple[tuple[bool, bool], ...]:
        changes = [placed.change for placed in self.changes]
        return in_force(changes, self.settings.seed, self.episode)

    @cached_property
    def neighbour(self) -> NDArray[np.int32]:
        """cells x moves: where a move really leads."""
        table = self.cells.neighbour.copy() if self.changes else self.cells.neighbour
        for placed, (_, is_shut) in zip(self.changes, self._in_force, strict=True):
            if is_shut:
                table.flat[placed.barred] = placed.barred // 4
        return table

    @cached_property
    def mdp(self) -> Mdp:
        """State `headings * cell + heading`. A move turns the robot, and a blocked one does not."""
        headings, slip = self.spaces.headings, self.settings.slip
        # The intended move, then those to its left and right.
        turns, chances = ([0, -1, 1], [1 - slip, slip / 2, slip / 2]) if slip else ([0], [1.0])
        # The axes are cell, heading, action and outcome.
        move = (np.arange(4)[:, None] + turns) % 4
        heading = np.arange(headings, dtype=np.int32)[:, None, None]
        target = (self.neighbour[:, move] if slip else self.neighbour[..., None])[:, None]
        next_state = target
        if headings > 1:
            next_state = headings * target + np.where(self._stays(target), heading, move)
        shape, states = next_state.shape, len(self.cells) * headings
        duration = np.empty(0)
        reward = np.full(shape, STEP_REWARD)
        if self.settings.reward == "seconds":
            duration = np.broadcast_to(self._seconds(target, heading, move), shape).flatten()
            reward = -duration.reshape(shape)
        for placed in self._scheduled():
            if placed.change.hazard:
                inside = np.isin(np.arange(len(self.cells)), placed.inside)
                reward -= placed.change.hazard * (inside[target] & ~inside[:, None, None, None])
        return Mdp(
            first=np.arange(0, reward.size + 1, len(chances), dtype=np.uint32),
            next_state=next_state.astype(np.uint32).ravel(),
            reward=reward.ravel(),
            probability=np.tile(chances, states * 4),
            duration=duration,
            legal=np.ones((states, 4), np.bool_),
            terminal=np.arange(states) // headings == self.goal,
            start=self.start * headings + EAST % headings,
        )

    def _scheduled(self) -> list[Placed]:
        return [placed for placed, (on, _) in zip(self.changes, self._in_force, strict=True) if on]

    def _stays(self, target: NDArray[Any]) -> NDArray[np.bool_]:
        return target == np.arange(len(self.cells))[:, None, None, None]

    def _seconds(self, target: NDArray[Any], heading: NDArray[Any], move: NDArray[Any]) -> Any:
        slowness = np.ones(len(self.cells))
        for placed in self._scheduled():
            slowness[placed.inside] = np.maximum(slowness[placed.inside], placed.change.slow)
        clear = self.timing.drives[:, move][:, None]
        if self.spaces.headings > 1:
            clear = clear + self.timing.turns[(move - heading) % 4]
        moving = clear * (slowness[:, None, None, None] + slowness[target]) / 2
        return np.where(self._stays(target), self.settings.obstacle_wait, moving)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """All that must agree for a Q-table to mean the same thing."""
        settings, floor, spaces = self.settings, self.cells.floor, self.spaces
        task: Fingerprint = {
            "state": ", ".join(spaces.parts),
            "actions": ", ".join(settings.actions),
            "reward": settings.reward,
        }
        if spaces.commands:
            task["action_seconds"] = settings.action_seconds
        if CELL not in spaces.parts:  # Such a policy serves on any map.
            return {**task, "states": spaces.states}
        goal = "column {1}, row {0}".format(*self.cells.cell_of(self.goal))
        return {
            **task,
            "map": floor.digest,
            **({IGNORED_YAW: floor.ignored_yaw} if floor.ignored_yaw else {}),
            **self.layout,
            "states": spaces.states,
            "goal": "none" if self.goal == NO_GOAL else goal,
        }


def require_same_world(theirs: Fingerprint, ours: Fingerprint, whose: str) -> None:
    for key in ours:
        if key != IGNORED_YAW and theirs.get(key) != ours[key]:
            other = "other" if key.endswith("s") else "another"
            both = (
                "" if key in _DIGESTS else f": it has {theirs.get(key)}, and this run {ours[key]}"
            )
            if key == "map" and (IGNORED_YAW in theirs) != (IGNORED_YAW in ours):
                both = (
                    f", or for this map with its origin yaw "
                    f"{'applied' if IGNORED_YAW in ours else 'ignored'}. pose_source odom applies "
                    "the yaw, and amcl and tf ignore it; use the same pose_source in both runs"
                )
            raise UserError(f"{whose} is for {other} {key}{both}")
