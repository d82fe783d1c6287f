"""Building an agent from settings."""

import copy
from typing import Any

import numpy as np

from rl_robot.compiling import compiled
from rl_robot.errors import UserError
from rl_robot.learning.defaults import PLANNERS, with_defaults
from rl_robot.learning.double_q import DoubleQ
from rl_robot.learning.dyna_q import DynaQ
from rl_robot.learning.dyna_q_plus import DynaQPlus
from rl_robot.learning.expected_sarsa import ExpectedSarsa
from rl_robot.learning.explorers import EpsilonGreedy, Explorer, Falling, Softmax, Ucb
from rl_robot.learning.fixed_policy import FixedPolicy
from rl_robot.learning.floor import map_dyna
from rl_robot.learning.linear.building import Linear, linear_agent
from rl_robot.learning.loop import Agent
from rl_robot.learning.model import Model
from rl_robot.learning.plugins import checked_choice, is_plugin, own_agent
from rl_robot.learning.prioritized_sweeping import Predecessors, PrioritizedSweeping
from rl_robot.learning.priority_queue import Queue
from rl_robot.learning.q_learning import QLearning
from rl_robot.learning.sarsa import NO_STATE, Sarsa
from rl_robot.learning.sarsa_lambda import TRACE, SarsaLambda
from rl_robot.learning.schedule import Schedule
from rl_robot.learning.step_size import StepSize
from rl_robot.settings import DECAYS, LINEAR_AGENTS, Settings
from rl_robot.worlds.any_world import AnyWorld
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.dice import Stream, new_dice
from rl_robot.worlds.reachability import Mask
from rl_robot.worlds.simulator import Transition
from rl_robot.worlds.tables.table import Table
from rl_robot.worlds.world import World

_TRIES_IF_NOISY = 5.0  # Before R-max believes what a pair does. It recalls six times as many.
_COLDEST = 1e-9  # A temperature that has decayed to nothing must still divide.


def make_agent(settings: Settings, world: AnyWorld, has_map: bool = False) -> Any:
    settings, outline = with_defaults(settings, world), world.outline
    if settings.agent in LINEAR_AGENTS and not isinstance(world, Table):
        return _linear(settings, world)
    if settings.features or isinstance(world, Arena):
        if isinstance(world, Table):
            raise UserError(
                f"{world.name} has no numbers to make features from; use a table's agent"
            )
        raise UserError(f"{settings.agent} takes no features; use {' or '.join(LINEAR_AGENTS)}")
    q = np.where(outline.legal, settings.initial, -np.inf)
    dice, budget = new_dice(settings.seed, Stream.AGENT), settings.planning_steps
    if not settings.learn:
        return FixedPolicy(q, dice)
    if is_plugin(settings.agent):
        own = own_agent(str(settings.agent), states=len(q), actions=q.shape[1], settings=settings)
        if not outline.legal.all():
            own.legal = outline.legal.copy()
        return own
    assert budget is not None
    if settings.agent == "map-dyna" and isinstance(world, World) and world.is_grid:
        return map_dyna.create(world, has_map, dice, budget)
    alpha = _schedule(settings, settings.alpha, settings.alpha_half_life, least=0.0)
    step_size = StepSize(alpha, np.zeros(q.shape if alpha.half_life else (0, 0)))
    direct = QLearning(q, step_size, world.gamma, _explorer(settings, q.shape), dice)
    if settings.agent in PLANNERS:
        return _planner(settings, world, direct, budget)
    return _model_free(settings, direct)


def _linear(settings: Settings, world: World | Arena) -> Linear:
    if settings.exploration == "ucb":
        raise UserError("ucb counts the visits to each state, so a linear agent cannot use it")
    alpha = _schedule(settings, settings.alpha, settings.alpha_half_life, least=0.0)
    explorer = _explorer(settings, world.outline.legal.shape)
    if not settings.learn:
        alpha, explorer = Schedule(0.0), EpsilonGreedy(Falling.create(Schedule(0.0)))
    return linear_agent(settings, world, alpha, explorer, new_dice(settings.seed, Stream.AGENT))


def _explorer(settings: Settings, shape: tuple[int, ...]) -> Explorer:
    half_life = settings.exploration_half_life
    if settings.exploration == "ucb":
        return Ucb(settings.confidence, np.zeros(shape))
    if settings.exploration == "softmax":
        least = max(settings.min_exploration, _COLDEST)
        temperature = _schedule(settings, settings.temperature, half_life, least)
        return Softmax(Falling.create(temperature), np.zeros(shape[1]))
    epsilon = _schedule(settings, settings.epsilon, half_life, settings.min_exploration)
    return EpsilonGreedy(Falling.create(epsilon))


def _schedule(
    settings: Settings, first: float | None, half_life: float | None, least: float
) -> Schedule:
    assert first is not None and half_life is not None
    return Schedule(first, half_life, DECAYS.index(settings.decay), min(least, first))


def _model_free(settings: Settings, direct: QLearning) -> Agent:
    if settings.agent == "q-learning":
        return direct
    if settings.agent == "expected-sarsa":
        return ExpectedSarsa(*direct)
    if settings.agent == "double-q":
        return DoubleQ(*direct, tables=np.stack([direct.q, direct.q]))
    sarsa = Sarsa(*direct, promised=np.full(2, NO_STATE, np.int64))
    if settings.agent == "sarsa":
        return sarsa
    traces = np.zeros(direct.q.size, TRACE)
    return SarsaLambda(sarsa, settings.trace_decay, traces, np.zeros(1, np.int64))


def _planner(settings: Settings, world: AnyWorld, direct: QLearning, budget: int) -> Agent:
    q, outline = direct.q, world.outline
    model = Model.create(len(q), q.shape[1], outline.slots)
    if settings.agent == "dyna-q":
        return DynaQ(direct, model, budget)
    if settings.agent == "dyna-q-plus":
        clocks = np.zeros(q.shape, np.int64), np.zeros(1, np.int64)
        return DynaQPlus(DynaQ(direct, model, budget), settings.kappa, *clocks)
    sweeping = sweeping_agent(direct, model, budget)
    if settings.agent == "prioritized-sweeping":
        return sweeping
    q += max(outline.best_reward, 0) / max(1 - world.gamma, 1 / world.max_episode_steps)
    tries = _TRIES_IF_NOISY if outline.is_noisy else 1.0
    return sweeping._replace(known_after=tries, most_visits=6 * tries)


def sweeping_agent(direct: QLearning, model: Model, planning_steps: int) -> PrioritizedSweeping:
    return PrioritizedSweeping(
        direct.q,
        direct.step_size.alpha.first,
        direct.gamma,
        direct.explorer,
        direct.dice,
        model,
        Predecessors.create(model),
        Queue.create(len(model.pairs)),
        planning_steps,
        updates=np.zeros(1, np.int64),
    )


def callable_form(agent: Any, legal: Mask) -> Agent:
    """What a Python loop should call."""
    if not is_built_in(agent):
        return Checked(agent, legal)
    return Compiled(agent) if is_compiled(agent) else agent


def warm_up(agent: Any) -> None:
    """Compile a built-in agent's methods, on a copy that is thrown away."""
    if is_built_in(agent):
        spare: Any = Compiled(copy.deepcopy(agent)) if is_compiled(agent) else copy.deepcopy(agent)
        spare.learn(Transition(0, spare.choose(0), 0.0, 0, truncated=True))
        if isinstance(spare, map_dyna.MapDyna):
            spare.see(np.zeros((0, 3), np.int64))


def is_compiled(agent: Any) -> bool:
    """map-dyna takes few steps and is long, so its methods are Python that calls compiled parts."""
    return is_built_in(agent) and not isinstance(agent, map_dyna.MapDyna)


def is_built_in(agent: Any) -> bool:
    return type(agent).__module__.startswith(f"{__package__}.")


class Checked:
    """A user's agent, kept from choosing an action that does not exist."""

    def __init__(self, agent: Agent, legal: Mask) -> None:
        self._agent, self._legal = agent, legal

    def choose(self, state: int) -> int:
        action = checked_choice(self._agent, self._agent.choose(int(state)), self._legal.shape[1])
        if not self._legal[state, action]:
            raise UserError(
                f"{type(self._agent).__name__}.choose returned {action}, which the state {state} "
                "does not have; its `legal` attribute lists each state's actions"
            )
        return action

    def learn(self, step: Transition) -> None:
        self._agent.learn(step)


class Compiled:
    """Lets a Python loop call the compiled form of an agent's methods."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def choose(self, state: int) -> int:
        return int(_choose(self._agent, int(state)))

    def learn(self, step: Transition) -> None:
        _learn(self._agent, *step)


@compiled
def _choose(agent: Agent, state: int) -> int:
    return agent.choose(state)


@compiled
def _learn(
    agent: Agent,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    terminated: bool,
    truncated: bool,
    duration: float,
) -> None:
    agent.learn(Transition(state, action, reward, next_state, terminated, truncated, duration))
