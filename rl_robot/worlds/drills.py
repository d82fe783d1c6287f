"""Source tasks made from a target task (Narvekar, Sinapov, Leonetti and Stone, 2016).

A drill is an environment around another, which it can rewind.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled_method, inlined
from rl_robot.worlds.dice import Dice, Stream, below, new_dice, uniform
from rl_robot.worlds.pacman.game import PILLS_LEFT, Game
from rl_robot.worlds.simulator import Simulator, Transition

Snapshot = NDArray[np.int32]

_KEPT_STARTS = 64
_TALLY = np.dtype([(name, "i8") for name in ("length", "found", "practice_left", "is_paused")])


class Ground(Protocol):
    """What a drill needs of its world. Declaring these lets compiled code call them."""

    @compiled_method
    def save(self, state: int, snapshot: Snapshot) -> None: ...

    @compiled_method
    def load(self, snapshot: Snapshot) -> int: ...

    @compiled_method
    def milestone(self, state: int) -> int:
        """What a sub-goal is made of."""


class Course(NamedTuple):
    world: Simulator

    def save(self, state: int, snapshot: Snapshot) -> None:
        snapshot[0] = state

    def load(self, snapshot: Snapshot) -> int:
        return int(np.int64(snapshot[0]))

    def milestone(self, state: int) -> int:
        return state


class Arcade(NamedTuple):
    world: Game

    def save(self, state: int, snapshot: Snapshot) -> None:
        for place in range(len(snapshot)):
            snapshot[place] = self.world.state[place]

    def load(self, snapshot: Snapshot) -> int:
        for place in range(len(snapshot)):
            self.world.state[place] = snapshot[place]
        return 0

    def milestone(self, state: int) -> int:
        return int(np.int64(self.world.state[PILLS_LEFT]))


class SubGoals(NamedTuple):
    """An episode is cut short at a sub-goal, so that is worth the bonus and its learned value."""

    ground: Any
    is_goal: NDArray[np.bool_]  # By milestone.
    bonus: float

    def reset(self) -> int:
        return self.ground.world.reset()

    def step(self, state: int, action: int) -> Transition:
        step = self.ground.world.step(state, action)
        if step.terminated or not self.is_goal[self.ground.milestone(step.next_state)]:
            return step
        return _cut_short(step, self.bonus)


class Recorder(NamedTuple):
    """Keeps the last steps of an episode, and the moments to go back to."""

    ground: Any
    recent: Snapshot  # A ring of them.
    kept: Snapshot
    tally: NDArray[Any]  # One _TALLY record.
    dice: Dice

    @staticmethod
    def create(world: Simulator | Game, rewind: int, seed: int) -> "Recorder":
        size = len(world.state) if isinstance(world, Game) else 1
        recent, kept = (np.zeros((rows, size), np.int32) for rows in (rewind, _KEPT_STARTS))
        tally, dice = np.zeros(1, _TALLY), new_dice(seed, Stream.DRILL)
        return Recorder(ground_of(world), recent, kept, tally, dice)


def ground_of(world: Simulator | Game) -> Course | Arcade:
    return Arcade(world) if isinstance(world, Game) else Course(world)


class PromisingStarts(NamedTuple):
    """A share of the episodes begin shortly before a high reward, or a good end, once seen."""

    recorder: Recorder
    above: float
    below: float  # An end that pays less is no good one.
    share: float

    def reset(self) -> int:
        recorder, found = self.recorder, min(self.recorder.tally[0]["found"], _KEPT_STARTS)
        state = _begin(recorder)
        if found and uniform(recorder.dice) < self.share:
            return recorder.ground.load(recorder.kept[below(recorder.dice, found)])
        return state

    def step(self, state: int, action: int) -> Transition:
        recorder, tally = self.recorder, self.recorder.tally[0]
        step = _recorded_step(recorder, state, action)
        if step.reward > self.above or (step.terminated and step.reward >= self.below):
            _keep(
                recorder,
                tally["found"] % _KEPT_STARTS,
                1 + below(recorder.dice, len(recorder.recent)),
            )
            tally["found"] += 1
        return step


class Mistakes(NamedTuple):
    """After a mistake, practises from shortly before it. Then the episode goes on, if it can."""

    recorder: Recorder
    below: float
    practice: int  # Episodes.
    length: int  # The most steps in each.

    def reset(self) -> int:
        recorder, tally = self.recorder, self.recorder.tally[0]
        state = _begin(recorder)
        tally["practice_left"] -= tally["practice_left"] > 0
        if tally["practice_left"]:
            return recorder.ground.load(recorder.kept[0])
        if tally["is_paused"]:
            tally["is_paused"] = False
            return recorder.ground.load(recorder.kept[1])
        return state

    def step(self, state: int, action: int) -> Transition:
        recorder, tally = self.recorder, self.recorder.tally[0]
        step = _recorded_step(recorder, state, action)
        if tally["practice_left"]:
            return _cut_short(step, 0.0) if tally["length"] >= self.length else step
        if step.reward >= self.below:
            return step
        _keep(recorder, 0, len(recorder.recent))
        recorder.ground.save(step.next_state, recorder.kept[1])
        tally["practice_left"] = self.practice + 1
        tally["is_paused"] = not (step.terminated or step.truncated)
        return _cut_short(step, 0.0)


@inlined
def _begin(recorder: Recorder) -> int:
    recorder.tally[0]["length"] = 0
    return recorder.ground.world.reset()


@inlined
def _recorded_step(recorder: Recorder, state: int, action: int) -> Transition:
    tally = recorder.tally[0]
    recorder.ground.save(state, recorder.recent[tally["length"] % len(recorder.recent)])
    tally["length"] += 1
    return recorder.ground.world.step(state, action)


@inlined
def _keep(recorder: Recorder, row: int, steps_ago: int) -> None:
    moment = max(0, recorder.tally[0]["length"] - steps_ago) % len(recorder.recent)
    for place in range(recorder.kept.shape[1]):
        recorder.kept[row, place] = recorder.recent[moment, place]


@inlined
def _cut_short(step: Transition, bonus: float) -> Transition:
    state, action, reward, next_state, terminated, _, duration = step
    return Transition(
        state, action, reward + bonus, next_state, terminated, not terminated, duration
    )
