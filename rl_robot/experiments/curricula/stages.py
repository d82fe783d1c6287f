"""Turning a pupil's task into the source task that a stage names."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import UserError
from rl_robot.experiments.curricula.files import Stage
from rl_robot.experiments.pupil import Pupil
from rl_robot.learning.linear.pacman import BACK
from rl_robot.values import OneOf, parse
from rl_robot.worlds.drills import Mistakes, PromisingStarts, Recorder, SubGoals, ground_of
from rl_robot.worlds.names import states_by_name
from rl_robot.worlds.pacman.game import Game
from rl_robot.worlds.pacman.maze import PILL

_WITH_ONE_TABLE = ("q-learning", "sarsa", "expected-sarsa", "sarsa-lambda")


@contextmanager
def staged(pupil: Pupil, stage: Stage) -> Iterator[None]:
    options, seed, wiring = stage.options, pupil.run.settings.seed, pupil.wiring
    if stage.method == "fewer-actions":
        with _without(pupil, options["without"]):
            yield
        return
    if stage.method == "sub-goals":
        goals = _sub_goals(pupil, options["at"], options["pills"])
        wiring.environment = SubGoals(ground_of(pupil.world), goals, options["bonus"])
    elif stage.method != "simplify":
        recorder, below = Recorder.create(pupil.world, options["rewind"], seed), options["below"]
        if stage.method == "mistakes":
            length = options["length"] or 2 * options["rewind"]
            wiring.environment = Mistakes(recorder, below, options["practice"], length)
        else:
            above, share = options["above"], options["share"]
            wiring.environment = PromisingStarts(recorder, above, below, share)
    yield


def _sub_goals(pupil: Pupil, names: list[str] | None, pills: int | None) -> NDArray[np.bool_]:
    if isinstance(pupil.world, Game) and pills and not names:
        total = np.count_nonzero(pupil.world.maze.food == PILL)
        if pills >= total:
            raise UserError(f"pills must be fewer than the maze's {total}")
        return np.arange(total + 1) <= total - pills
    if isinstance(pupil.world, Game) or pills or not names:
        raise UserError("sub-goals needs pills in Pac-Man, and at in any other world")
    states = states_by_name(pupil.run.world)
    goals = np.zeros(len(states), np.bool_)
    for name in names:
        cell = name.replace(" ", "").casefold()
        found = [state for known, state in states.items() if known.split(" facing")[0] == cell]
        if not found:
            raise UserError(f"at: no state is named '{name:.40}'; quote a cell, as in [\"3,4\"]")
        goals[found] = True
    return goals


@contextmanager
def _without(pupil: Pupil, names: list[str] | None) -> Iterator[None]:
    """A state that would be left with no action keeps them all."""
    run, is_game = pupil.run, isinstance(pupil.world, Game)
    known = [name.lower() for name in run.world.action_names] + [BACK] * is_game
    if not names:
        raise UserError(f"fewer-actions needs without: some of {', '.join(known)}")
    banned = [known.index(parse("without", name, OneOf(tuple(known)))) for name in names]
    if run.settings.features == "surroundings":
        run.agent.function.features.banned[banned] = True
        yield
        return
    if run.settings.agent not in _WITH_ONE_TABLE:
        raise UserError(
            f"fewer-actions needs Pac-Man's own features, or one of {', '.join(_WITH_ONE_TABLE)}"
        )
    q, before = run.agent.q, run.agent.q.copy()
    removed = np.isin(np.arange(q.shape[1]), banned) & np.isfinite(q)
    removed &= (np.isfinite(q) & ~removed).any(axis=1, keepdims=True)
    q[removed] = -np.inf
    yield
    # An untried action must not come back looking better than all that were learned.
    worst = np.where(np.isfinite(q), q, np.inf).min(axis=1, keepdims=True)
    q[removed] = np.minimum(before, worst)[removed]
