"""What the environments have in common."""

from typing import Any

import gymnasium
import numpy as np

from rl_robot.errors import UserError
from rl_robot.worlds.simulator import Transition


def checked_action(action: Any, space: Any) -> int:
    if np.ndim(action) or action not in range(space.n):
        raise UserError(
            f"the action must be a whole number from 0 to {space.n - 1}, not {action!r}"
        )
    return int(action)


def checked_mode(env: gymnasium.Env[Any, Any], render_mode: str | None) -> str | None:
    if render_mode not in (None, *(modes := env.metadata["render_modes"])):
        raise UserError(f"render_mode must be one of {', '.join(modes)}, not {render_mode!r}")
    return render_mode


def seed_to_begin(env: gymnasium.Env[Any, Any], seed: int | None) -> int:
    """The user's own, so that the draws are those of `train` with that seed."""
    return int(env.np_random.integers(2**32)) if seed is None else seed


def info_of(step: Transition) -> dict[str, Any]:
    return {"duration": float(step.duration)} if step.duration else {}
