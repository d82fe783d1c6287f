"""A given policy's values, and the Markov chain that it makes of a world."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rl_robot.errors import UserError
from rl_robot.experiments.checkpoint import read_checkpoint
from rl_robot.experiments.scores import best_q, finite
from rl_robot.experiments.solving import solvable_world
from rl_robot.learning.bellman import Values, nearly_best
from rl_robot.learning.chains import Chain
from rl_robot.learning.exploration import QTable, greedy_actions
from rl_robot.values import Number, parse
from rl_robot.worlds.any_world import Solvable
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.names import action_named, states_by_name
from rl_robot.worlds.reachability import Mask
from rl_robot.worlds.world import require_same_world


class Evaluated(NamedTuple):
    world: Solvable
    chain: Chain
    values: Values
    start_value: float
    expected_steps: float  # From the start to an end; infinite if one may never come.
    # Undiscounted totals on a floor. None for a table, or if an end may never come.
    expected_seconds: float | None  # Also None unless the reward is seconds.
    expected_penalty: float | None


def evaluate(
    world: str | Path,
    policy: str | Path | Mapping[str, str] | ArrayLike = "random",
    sweeps: int | None = None,
    **settings: Any,
) -> Evaluated:
    """The values are exact, or with `sweeps`, those after that many sweeps from 0.

    `policy` is "random", "optimal", a run folder, a states x actions array of weights, or a
    mapping of states' names to actions' names, with the other states left at random.
    """
    loaded = solvable_world(world, settings)
    weights = _weights(loaded, policy)
    chain = Chain.of(loaded.mdp, weights)
    if sweeps is None:
        values = chain.values(loaded.gamma)
    else:
        values = chain.swept_values(
            loaded.gamma, parse("sweeps", sweeps, Number(0, 1e6, whole=True))
        )
    steps = chain.from_start(chain.steps_to_end())
    seconds = penalty = None
    if loaded.has_route_cost and np.isfinite(steps):
        mdp = loaded.mdp
        seconds = _sum_outcomes(mdp, weights, mdp.duration) if len(mdp.duration) else None
        penalty = _sum_outcomes(mdp, weights, mdp.penalty) if mdp.penalty.any() else 0.0
    return Evaluated(loaded, chain, values, chain.from_start(values), steps, seconds, penalty)


def _sum_outcomes(mdp: Mdp, weights: QTable | Mask, amounts: Values) -> float | None:
    """The expected total of `amounts`, which are by outcome, over an episode."""
    chain = Chain.of(mdp._replace(reward=amounts), weights)
    return finite(round(chain.from_start(chain.values(1.0)), 6))


def _weights(world: Solvable, policy: Any) -> QTable | Mask:
    legal = world.mdp.legal
    if isinstance(policy, Mapping):
        weights, states = legal.copy(), states_by_name(world)
        for name, action in policy.items():
            if (state := states.get(str(name).casefold())) is None:
                raise UserError(f"the policy names the state '{name}', which {world.name} lacks")
            weights[state] = np.arange(legal.shape[1]) == action_named(world, state, str(action))
        return weights
    if not isinstance(policy, str | Path):
        return _checked(parse("policy", policy, _array), world)
    if str(policy).lower() == "random":
        return legal
    if str(policy).lower() == "optimal":
        return nearly_best(best_q(world, world.mdp)) & legal
    checkpoint, q = read_checkpoint(Path(policy)), np.zeros(legal.shape)
    require_same_world(checkpoint.header["world"], world.fingerprint, f"the policy in {policy}")
    checkpoint.restore({"q": q})
    return greedy_actions(q) & legal


def _array(policy: Any) -> QTable:
    try:
        return np.asarray(policy, float)
    except (TypeError, ValueError):
        raise ValueError("random, optimal, a run folder, a mapping or an array") from None


def _checked(weights: QTable, world: Solvable) -> QTable:
    mdp = world.mdp
    if weights.shape != mdp.legal.shape:
        raise UserError(f"the policy must have the shape {mdp.legal.shape}, not {weights.shape}")
    is_sound = np.where(mdp.legal, np.isfinite(weights) & (weights >= 0), weights == 0).all(axis=1)
    for state in np.flatnonzero(~mdp.terminal & ~(is_sound & weights.any(axis=1)))[:1]:
        raise UserError(
            f"the policy for the state '{world.state_names[state]}' must weigh some action above "
            "0, none below, and an illegal one at 0"
        )
    return np.where(mdp.terminal[:, None], 1.0, weights)
