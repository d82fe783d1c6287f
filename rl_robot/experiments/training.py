"""Learning in-process."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_robot.config import settings_from
from rl_robot.errors import UserError, blaming
from rl_robot.experiments.lesson import Ask, Led, NoMoreMoves, Watched, Worked, asking
from rl_robot.experiments.run import Run
from rl_robot.experiments.scores import best_q
from rl_robot.experiments.wiring import Wiring
from rl_robot.learning.exploration import QTable
from rl_robot.learning.loop import EPISODE, get_incomplete_episode
from rl_robot.learning.plugins import is_plugin
from rl_robot.settings import Settings, is_gym
from rl_robot.worlds.any_world import AnyWorld, any_world
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.changes import steady_for
from rl_robot.worlds.pacman.game import Game
from rl_robot.worlds.simulator import Simulator
from rl_robot.worlds.tables.table import Table

# Compiled code cannot be interrupted, so it runs in bursts of a few hundredths of a second.
_UPDATES_PER_BURST = 4_000_000
_LINEAR_COST = 50  # Tabular updates in the time of one linear step.
_PYTHON_STEPS_PER_BURST = 200
_EPISODES_PER_BURST = 50_000
TEST_SEEDS = 10**9  # Added to the seed, so that no test repeats a training episode.
_BURSTS_AT_LEAST = 10  # So that progress shows on the smallest budget too.


class Training:
    def __init__(
        self,
        settings: Settings,
        keep: bool,
        moves: str | Iterable[str] | Ask | None = None,
        on_step: Callable[[Worked], None] | None = None,
    ) -> None:
        """With `keep`, the run has a folder. `train` explains the rest."""
        if settings.resume and is_plugin(settings.agent):
            raise UserError("train cannot resume your own agent; start anew with it as the policy")
        self._world = world = any_world(settings)
        if isinstance(world, Table) and world.gamma == 1 and (world.mdp.reward > 0).any():
            with blaming(world.name):  # Now, if it has no answer, and not once the budget is spent.
                best_q(world, world.mdp)
        self.run = run = Run(settings, world, has_map=settings.prior is not None)
        if moves is not None and run.is_linear:
            raise UserError("moves can lead only an agent with a table, and not a linear one")
        self.seconds = 0.0  # Spent on learning alone.
        self._moves, self._on_step = moves, on_step
        self._is_lesson = not (moves is None and on_step is None)
        self._connect()
        if settings.robot_minutes and not self.wiring.get_max_step_seconds():
            raise UserError(
                f"robot_minutes needs timed moves, and train does not time those of {world.name} "
                f"with the reward {settings.reward}; give episodes or steps, or on a floor "
                "the reward seconds"
            )
        self._burst(0, np.zeros(1, EPISODE))  # Loads the compiled loop, off the clock.
        self.seconds = 0.0
        if keep:
            self._open_folder()

    def _connect(self) -> None:
        self.wiring = wiring = Wiring(self.run, is_plain=self._is_lesson)
        if self._moves is not None:
            wiring.agent = Led(wiring.agent, self.run.world, asking(self._moves))
        if self._on_step:
            wiring.agent = Watched(wiring.agent, self.run, self._on_step)

    def _open_folder(self) -> None:
        run, world = self.run, self.wiring.environment
        kept: dict[str, NDArray[Any]] = {}
        if isinstance(world, Simulator | Game) and not is_gym(run.settings.world):
            kept = {"world_dice": world.dice, "episode_steps": world.episode_steps}
            kept |= {"game": world.state} if isinstance(world, Game) else {}
        resumed = run.open_folder("simulator", kept)
        with run.close_on_error():
            self.seconds = resumed.header["seconds"] if resumed else 0.0
            if resumed and not kept:  # Its state is not kept, so its episode begins anew.
                self._connect()
                run.restart_episode()
            run.save(seconds=self.seconds)

    def bursts(self, most_episodes: int = _EPISODES_PER_BURST) -> Iterator[NDArray[Any]]:
        """Learn until the budget is spent, yielding each burst's episodes in a reused array."""
        run, settings = self.run, self.run.settings
        at_most = 1 if self._is_lesson else _PYTHON_STEPS_PER_BURST
        if self.wiring.is_compiled:
            at_most = _UPDATES_PER_BURST // (
                _LINEAR_COST if run.is_linear else 1 + run.planning_steps
            )
        steps = _share(settings.steps, at_most)
        buffer = np.zeros(_share(settings.episodes, most_episodes), EPISODE)
        while not run.finished:
            steady_steps, steady_episodes = self._bring_up_to_date()
            room = buffer[: min(run.episodes_left, steady_episodes)]
            step_count = min(
                steps, run.steps_left, steady_steps, self._count_steps_in_time_budget()
            )
            finished = room[: self._burst(step_count, room)]
            run.add_episodes(finished)
            if run.checkpoint_is_due:
                run.save(seconds=self.seconds)
            yield finished

    def _count_steps_in_time_budget(self) -> int:
        """How many steps are certain to begin before `robot_minutes` is spent."""
        if not (minutes := self.run.settings.robot_minutes):
            return sys.maxsize
        seconds = min(self.run.robot_seconds_left, 60 * minutes / _BURSTS_AT_LEAST)
        return max(1, int(seconds / self.wiring.get_max_step_seconds()))

    def _bring_up_to_date(self) -> tuple[int, int]:
        """Set the world's doors. Returns how many steps and episodes are sure to find them so."""
        before, steps, episode = self._world, self.run.steps, self.run.episodes + 1
        wiring = self.wiring
        if isinstance(before, Arena) or not isinstance(wiring.environment, Simulator):
            return sys.maxsize, sys.maxsize
        if isinstance(before, Table):
            self._world = table = before.after(steps)
            steady = table.later.step - steps if table.later else sys.maxsize, sys.maxsize
        else:
            self._world = floor = before.during(episode)
            steady = sys.maxsize, steady_for([placed.change for placed in floor.changes], episode)
            if wiring.sight and floor is not before:
                wiring.sight.neighbour[:] = floor.neighbour
        wiring.environment = wiring.environment._replace(mdp=self._world.mdp)
        return steady

    def _burst(self, steps: int, episodes: NDArray[Any]) -> int:
        began = time.perf_counter()
        try:
            return self.wiring.learn(steps, episodes)
        except NoMoreMoves:
            self.run.is_called_off = True
            return 0
        except UserError:
            if self._is_lesson:  # A mistyped move must not cost those before it.
                self.run.save(seconds=self.seconds)
                self.run.write_incomplete_episode()
            raise
        finally:
            self.seconds += time.perf_counter() - began

    def conclude(self) -> dict[str, Any]:
        self.run.save(seconds=self.seconds)
        return self.run.conclude(seconds=self.seconds, **self._test())

    def _test(self) -> dict[str, float]:
        """Fresh episodes of the greedy policy, which are not learned from."""
        settings = self.run.settings
        if not (settings.test_episodes and self.run.finished):
            return {}
        frozen = {
            "learn": False,
            "policy": None,
            "resume": False,
            "robot_minutes": None,
            "seed": settings.seed + TEST_SEEDS,
        }
        tester = Training(
            settings.updated(frozen | {"episodes": settings.test_episodes, "steps": None}),
            keep=False,
        )
        tester.run.adopt(self.run.learned())
        total = sum(float(episodes["reward"].sum()) for episodes in tester.bursts())
        figures = {"test_reward": total / settings.test_episodes}
        if isinstance(game := tester.wiring.environment, Game):
            figures["win_rate"] = int(game.wins[0]) / settings.test_episodes
        return figures


def _share(budget: int | None, at_most: int) -> int:
    return max(1, at_most if budget is None else min(at_most, budget // _BURSTS_AT_LEAST))


class Trained(NamedTuple):
    world: AnyWorld
    settings: Settings  # With the defaults filled in.
    agent: Any
    q: QTable | None
    history: NDArray[Any]  # One record per complete episode, with the columns of episodes.csv.
    steps: int
    episodes: int
    seconds: float
    greedy_steps: float | None
    optimal_steps: float | None
    greedy_cost: float | None = None  # A floor has costs, and a table has values.
    optimal_cost: float | None = None
    greedy_value: float | None = None
    optimal_value: float | None = None
    test_reward: float | None = None  # The mean of `test_episodes`.
    win_rate: float | None = None  # Of those, in Pac-Man.
    weights: dict[str, float] | None = None  # Of features that have names.
    greedy_seconds: float | None = None  # The parts of a cost; see `RouteScore`.
    greedy_penalty: float | None = None
    optimal_seconds: float | None = None
    optimal_penalty: float | None = None
    incomplete_episode: NDArray[Any] | None = None  # The record of an episode that was cut short.


def train(
    world: str | Path,
    *,
    moves: str | Iterable[str] | Ask | None = None,
    on_step: Callable[[Worked], None] | None = None,
    until: Callable[[Any], bool] | None = None,
    **settings: Any,
) -> Trained:
    """Learn a world. `settings` are those of `Settings`; only `out` makes a run folder.

    `moves` names the actions to take. `on_step` is told of each step and its updates. `until` is
    shown the agent after each episode, and may end the run.
    """
    chosen = settings_from({"world": world, **settings})
    training = Training(chosen, chosen.out is not None, moves, on_step)
    run, history = training.run, [np.empty(0, EPISODE)]
    with closing(run):  # After Ctrl-C in a notebook, the folder must be free to resume.
        for episodes in training.bursts(1) if until else training.bursts():
            history.append(episodes.copy())
            if until and len(episodes) and until(run.agent):
                run.is_called_off = True
        result = training.conclude()
    fields = {name: result[name] for name in Trained._fields if name in result}
    fields |= {"world": run.last_world, "settings": run.settings, "agent": run.agent, "q": run.q}
    fields["incomplete_episode"] = next(iter(get_incomplete_episode(run.tally)), None)
    return Trained(history=np.concatenate(history), **fields)
