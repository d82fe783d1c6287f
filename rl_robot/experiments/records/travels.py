"""Where the robot went: by the log where there is one, and else by following the saved policy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import RobotError, UserError
from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.steps import STEP, Log
from rl_robot.learning.exploration import QTable, epsilon_greedy
from rl_robot.learning.loop import Environment
from rl_robot.robot.rehearsal import Rehearsal
from rl_robot.robot.stepping import Stepper
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.simulator import Simulator, Transition
from rl_robot.worlds.world import World

LOGGED, COUNTED, ROLLED_OUT = "logged", "counted", "rolled out"

MOST_REPLAYED = 6_000  # Of a longer log, half from each end.
_LONGEST_ROLLOUT = 3_000  # Steps.
_LONGEST_DRIVE = 200  # Steps of a simulated base, each of which takes milliseconds.
_ROLLOUTS, _ROLLOUT_STEPS = 50, 20_000  # For visits: whichever comes first.


class Replay(NamedTuple):
    source: str
    steps: NDArray[Any]  # STEP records
    numbers: NDArray[np.intp]  # Each one's index in the log.
    drive: NDArray[np.complex128] | None = None  # Before each step and after the last, x + iy m.

    @property
    def legs(self) -> NDArray[np.intp]:
        """The first step of each episode, and of each way home."""
        steps = self.steps
        is_new = np.diff(2 * steps["episode"] - steps["homing"]) != 0
        is_new |= (np.diff(self.numbers) > 1) | (steps["state"][1:] != steps["next_state"][:-1])
        return np.flatnonzero(np.append(True, is_new))

    def title(self, step: int) -> str:
        if self.source == ROLLED_OUT:
            return "Rollout"
        episode = self.steps["episode"][step]
        return (
            f"Homing for episode {episode}" if self.steps["homing"][step] else f"Episode {episode}"
        )


class Visits(NamedTuple):
    source: str
    counts: NDArray[np.float64]  # By place: the steps taken from there.


def replay(record: Record) -> Replay | None:
    world, q = record.world, record.q
    if record.log and record.states_per_place:
        return _logged(record.log) if len(record.log.steps) else None
    if world is None or q is None:
        return None
    if world.is_solvable:
        return _rolled_out(_greedy_episode(record, q))
    return _driven(world, q) if isinstance(world, World) else None


def _logged(log: Log) -> Replay:
    numbers = np.arange(len(log.steps))
    if len(numbers) > MOST_REPLAYED:
        numbers = np.append(numbers[: MOST_REPLAYED // 2], numbers[-MOST_REPLAYED // 2 :])
    return Replay(LOGGED, log.steps[numbers], numbers)


def _rolled_out(steps: list[Transition]) -> Replay:
    rows = [
        (s.state, s.action, s.next_state, s.reward, s.duration, 1, False, False, i > 0)
        for i, s in enumerate(steps)
    ]
    return Replay(ROLLED_OUT, np.array(rows, STEP), np.arange(len(rows)))


def _greedy_episode(record: Record, q: QTable) -> list[Transition]:
    """An episode, cut short if the policy goes round in circles."""
    steps, seen = [], set()
    for step in _episode(_simulator(record), q, 0.0, _dice(record)):
        steps.append(step)
        seen.add(step.state)
        if len(steps) > 30 + 5 * len(seen):
            break
    return steps


def _driven(world: World, q: QTable) -> Replay | None:
    """A sensed state needs a body. One that reads a topic cannot be had here."""
    try:
        rehearsal = Rehearsal(world.settings.updated({"simulator": "sim-base"}))
        base, steps = rehearsal.simulation.base, []
        drive = [base.pose.position]
        for step in _episode(Stepper(rehearsal), q, 0.0, new_dice(0, Stream.AGENT)):
            steps.append(step)
            drive.append(base.pose.position)
            if len(steps) == _LONGEST_DRIVE:
                break
    except (UserError, RobotError):
        return None
    return _rolled_out(steps)._replace(drive=np.array(drive))


def visits(record: Record) -> Visits | None:
    world, q, share = record.world, record.q, record.states_per_place
    if world is None or not share:
        return None
    states = len(world.outline.legal)
    if record.log:
        source, counts = LOGGED, np.bincount(record.log.learned["state"], minlength=states)
    elif (counted := _counted(record, states)) is not None:
        source, counts = COUNTED, counted
    elif q is not None and world.is_solvable:
        source, counts = ROLLED_OUT, np.bincount(_explored(record, q), minlength=states)
    else:
        return None
    return Visits(source, counts.reshape(-1, share).sum(axis=1, dtype=np.float64))


def _counted(record: Record, states: int) -> NDArray[Any] | None:
    """Some agents count their tries. Counts that fade or begin anew do not sum to the steps."""
    pairs, tries = record.array("model.pairs"), record.array("model.visits")
    candidates = [] if pairs is None else [np.bincount(pairs["state"], tries, states)]
    if (updates := record.array("step_size.updates")) is not None and len(updates) == states:
        candidates.append(updates.sum(axis=1))
    return next((counts for counts in candidates if counts.sum() == record.saved("steps")), None)


def _explored(record: Record, q: QTable) -> list[int]:
    simulator, dice, epsilon = _simulator(record), _dice(record), rollout_epsilon(record)
    states: list[int] = []
    for _ in range(_ROLLOUTS):
        if len(states) < _ROLLOUT_STEPS:
            states += [step.state for step in _episode(simulator, q, epsilon, dice)]
    return states


def rollout_epsilon(record: Record) -> float:
    settings = record.settings
    explores = settings.learn and settings.exploration == "epsilon-greedy"
    return (settings.epsilon or 0.0) if explores else 0.0


def _simulator(record: Record) -> Simulator:
    assert record.world
    longest = min(record.world.max_episode_steps, _LONGEST_ROLLOUT)
    return Simulator.create(record.mdp, longest, record.settings.seed)


def _dice(record: Record) -> Any:
    return new_dice(record.settings.seed, Stream.AGENT)


def _episode(world: Environment, q: QTable, epsilon: float, dice: Any) -> Iterator[Transition]:
    state = world.reset()
    while True:
        step = world.step(state, epsilon_greedy(q, state, epsilon, dice))
        yield step
        if step.terminated or step.truncated:
            return
        state = step.next_state
