"""Gymnasium environments with discrete actions, as the world gym:ID."""

import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Tuple

from rl_robot.errors import UserError
from rl_robot.settings import GYM_PREFIX, Settings
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.simulator import Simulator, Transition
from rl_robot.worlds.tables.table import ROW, Table, mdp_of, require_few_pairs

_GAMMA = 0.99
_STEPS_IF_ENDLESS = 1000
_TILES_ACROSS = 8
_BOUNDLESS = 1e30  # Some spaces give the largest float for infinity.


class Numbered:
    """An environment whose observations and actions count from 0, as the training loop needs.

    Every observation from a Box is state 0.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int | None) -> None:
        self.env, self._seed = env, seed
        self._digits, actions = _digits(env.observation_space), env.action_space
        self.is_box = isinstance(env.observation_space, Box)
        if not ((self._digits or self.is_box) and isinstance(actions, Discrete)):
            raise UserError(
                "actions must be discrete, and observations discrete or a Box, "
                f"unlike {actions} and {env.observation_space!s:.80}"
            )
        self.states = math.prod(size for _, size in self._digits)
        self.first_action, self.actions = int(actions.start), int(actions.n)
        self.observation: Any = None  # The latest from a Box, flattened.

    def number(self, observation: Any) -> int:
        if self.is_box:
            self.observation = np.ravel(observation)
            return 0
        state = 0
        parts = observation if hasattr(observation, "__len__") else (observation,)
        for part, (first, size) in zip(parts, self._digits, strict=True):
            if not first <= part < first + size:
                raise UserError(f"the observation {observation!r:.60} is outside its space")
            state = state * size + int(part) - first
        return state

    def reset(self) -> int:
        observation, _ = self.env.reset(seed=self._seed)
        self._seed = None  # Later episodes go on with the same generator.
        return self.number(observation)

    def step(self, state: int, action: int) -> Transition:
        observation, reward, terminated, truncated, info = self.env.step(self.first_action + action)
        ends, seconds = (bool(terminated), bool(truncated)), float(info.get("duration", 0))
        return Transition(state, action, float(reward), self.number(observation), *ends, seconds)


def _digits(space: Any) -> list[tuple[int, int]]:
    """The first value and the size of each part. Empty if the space is not discrete."""
    if isinstance(space, MultiDiscrete) and space.nvec.ndim == 1:
        return list(zip(space.start.tolist(), space.nvec.tolist(), strict=True))
    parts: Any = space.spaces if isinstance(space, Tuple) else [space]
    if not all(isinstance(part, Discrete) for part in parts):
        return []
    return [(int(part.start), int(part.n)) for part in parts]


def _made(settings: Settings, seed: int | None = None, steps_if_endless: int = 1) -> Numbered:
    name, limit = settings.world[len(GYM_PREFIX) :], settings.max_episode_steps
    try:
        env = gymnasium.make(name, max_episode_steps=limit, disable_env_checker=True)
        if env.spec and env.spec.max_episode_steps is None:
            env = gymnasium.wrappers.TimeLimit(env, steps_if_endless)
        return Numbered(env, seed)
    except (gymnasium.error.Error, ModuleNotFoundError, ValueError) as error:
        raise UserError(f"{settings.world}: {error}") from None


def environment_of(world: Table | Arena, seed: int) -> Numbered | Simulator:
    """Gymnasium's own small worlds only draw from their table, which a Simulator does compiled."""
    numbered = _made(world.settings, seed, world.max_episode_steps)
    env: Any = numbered.env
    if isinstance(world, Table) and world.is_solvable and is_toy_text(world.name):
        return Simulator.create(world.mdp, env.spec.max_episode_steps, seed)
    return numbered


def is_toy_text(world: str) -> bool:
    """Whether it is one of Gymnasium's own small worlds. No module is imported to find out."""
    spec = gymnasium.registry.get(world[len(GYM_PREFIX) :])
    if spec is None or spec.additional_wrappers or spec.kwargs.get("fickle_passenger"):
        return False  # Such a passenger, like a wrapper, adds rules that the table lacks.
    return str(spec.entry_point).startswith("gymnasium.envs.toy_text.")


def gym_world(settings: Settings) -> Table | Arena:
    numbered = _made(settings, steps_if_endless=_STEPS_IF_ENDLESS)
    action_names = [str(numbered.first_action + action) for action in range(numbered.actions)]
    with numbered.env as env:
        if numbered.is_box:
            return _arena(settings, env, action_names)
        states, actions = numbered.states, numbered.actions
        require_few_pairs(states * actions)
        is_plain = env.observation_space == env.unwrapped.observation_space == Discrete(states)
        if is_plain and isinstance(getattr(env.unwrapped, "P", None), dict):
            mdp = _exposed_mdp(numbered)
        else:
            nothing = mdp_of(np.empty(0, ROW), actions, np.zeros(states, np.bool_), np.ones(states))
            mdp = nothing._replace(legal=np.ones((states, actions), np.bool_))
        shape = getattr(env.unwrapped, "shape", np.shape(getattr(env.unwrapped, "desc", ())))
    names = [*map(str, range(states)), "end"][: mdp.states]
    table = Table(settings.world, settings, mdp, names, action_names, settings.gamma or _GAMMA)
    if len(shape) == 2 and math.prod(shape) == states:
        return replace(table, layout=np.arange(states).reshape(shape))
    return table


def _arena(settings: Settings, env: Any, action_names: list[str]) -> Arena:
    spans = (env.observation_space.high.astype(float) - env.observation_space.low).ravel()
    widths = np.where((spans > 0) & (spans < _BOUNDLESS), spans / _TILES_ACROSS, np.nan)
    fingerprint = {"world": settings.world, "actions": len(action_names)}
    rules = settings.gamma or _GAMMA, env.spec.max_episode_steps, fingerprint
    return Arena(settings.world, settings, action_names, *rules, tuple(widths.tolist()))


def _exposed_mdp(numbered: Numbered) -> Mdp:
    """From P[state][action], a list of (chance, next state, reward, terminated)."""
    env: Any = numbered.env.unwrapped
    entries = [
        ((state, action - numbered.first_action, after, reward, chance), ends)
        for state, by_action in env.P.items()
        for action, outcomes in by_action.items()
        for chance, after, reward, ends in outcomes
        if chance > 0
    ]
    rows, ends = np.array([row for row, _ in entries], ROW), np.array([e for _, e in entries], bool)
    terminal = np.isin(np.arange(numbered.states), rows["next_state"][ends])
    starts = getattr(env, "initial_state_distrib", None)
    if starts is None:  # Then only its resets can tell.
        firsts = [numbered.number(env.reset(seed=seed)[0]) for seed in range(1000)]
        starts = np.bincount(firsts, minlength=numbered.states)
    goes_on = terminal[rows["next_state"]] & ~ends & ~terminal[rows["state"]]
    if goes_on.any() or starts[terminal].any():  # It is the step that ends, and not the state.
        rows["next_state"][ends], starts = numbered.states, np.append(starts, 0)
        terminal = np.arange(len(starts)) == numbered.states
    return mdp_of(rows, numbered.actions, terminal, np.asarray(starts, float))
