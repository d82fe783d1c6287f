"""Joining a run's agent to what gives it steps in-process."""

import math
from typing import Any

from numpy.typing import NDArray

from rl_robot.experiments.run import Run
from rl_robot.learning import loop
from rl_robot.learning.agents import callable_form, is_built_in, is_compiled, warm_up
from rl_robot.learning.floor.map_dyna import MapDyna
from rl_robot.learning.linear.observing import Eyes, Observing, PythonEyes, eyes_on_grid
from rl_robot.learning.looking import Looking
from rl_robot.learning.plugins import is_plugin
from rl_robot.robot.rehearsal import Rehearsal
from rl_robot.robot.stepping import Stepper
from rl_robot.settings import is_gym
from rl_robot.worlds.pacman.game import Game
from rl_robot.worlds.pacman.task import Pacman, planes
from rl_robot.worlds.sight import Sight
from rl_robot.worlds.simulator import Simulator


class Wiring:
    """The loop runs compiled where both the agent and the environment can, and else in Python."""

    def __init__(self, run: Run[Any], is_plain: bool = False) -> None:
        """With `is_plain`, no rule runs compiled."""
        self._run, settings = run, run.settings
        self.environment = _environment(run)
        self.is_compiled = (
            isinstance(self.environment, Simulator | Game)
            and is_compiled(run.agent)
            and not (is_plain or is_plugin(settings.features))
        )
        self.agent, self.sight = run.agent, None
        if not (self.is_compiled or (is_plain and is_built_in(run.agent))):
            warm_up(run.agent)
            self.agent = callable_form(run.agent, run.world.outline.legal)
        if isinstance(run.agent, MapDyna) and settings.sight:
            self.sight = Sight.of(run.world, settings.sight)
            self.agent = Looking(self.agent, self.sight)
        elif run.is_linear and (eyes := _eyes(run, self.environment)):
            self.agent = Observing(self.agent, eyes)

    def get_max_step_seconds(self) -> float:
        """An upper bound on a step's robot time. It is 0 where steps are not timed."""
        if isinstance(self.environment, Simulator):
            return float(self.environment.mdp.duration.max(initial=0))
        return math.inf if isinstance(self.environment, Stepper) else 0.0

    def learn(self, steps: int, episodes: NDArray[Any]) -> int:
        """As `loop.run`."""
        with self._run.minding_divergence():
            run = loop.run_compiled if self.is_compiled else loop.run
            return run(self.agent, self.environment, self._run.tally, steps, episodes)


def _environment(run: Run[Any]) -> Any:
    settings, world = run.settings, run.world
    if isinstance(world, Pacman):
        is_own = is_plugin(settings.features)
        return world.new_game() if is_own else run.agent.function.features.game
    if is_gym(settings.world):
        from rl_robot.worlds.tables.gym import environment_of  # Gymnasium is slow to import.

        return environment_of(world, settings.seed + run.episodes)
    if world.is_solvable:
        return Simulator.create(world.mdp, world.max_episode_steps, settings.seed)
    return Stepper(Rehearsal(settings, run.episodes))


def _eyes(run: Run[Any], environment: Any) -> Eyes | None:
    """None for Pac-Man's own features, which read the game."""
    agent, settings = run.agent, run.settings
    if isinstance(environment, Simulator):
        return eyes_on_grid(agent, settings, run.world)
    if not isinstance(environment, Game):
        return PythonEyes(agent, settings, lambda _: environment.observation)
    if is_plugin(settings.features):
        return PythonEyes(agent, settings, lambda _: planes(environment))
    return None
