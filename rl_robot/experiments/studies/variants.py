"""What a comparison compares: every combination of the varied settings, each checked."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rl_robot.config import overlaid, settings_from
from rl_robot.errors import UserError, blaming
from rl_robot.experiments.studies.inputs import digest_of_inputs
from rl_robot.experiments.training import train
from rl_robot.learning.defaults import unused_by
from rl_robot.settings import FIELDS, as_text, checked
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.world import World

_OF_THE_STUDY = ("seed", "out", "resume")
_ONE_STEP: dict[str, Any] = {"test_episodes": 0, "steps": 1, "episodes": None}
_MOST_VARIANTS = 10_000


class Variant(NamedTuple):
    choice: dict[str, Any]  # Its agent, and its value of each varied setting.
    settings: dict[str, Any]  # For `train`.
    inputs: str  # A digest of its files, so that a resume notices an edit.
    counts_steps: bool  # Its budget is in steps or robot time, not episodes.
    unused: set[str]  # The settings that make no difference to it.


def label_of(choice: Mapping[str, Any]) -> str:
    return " ".join(v if k == "agent" else f"{k}={as_text(v)}" for k, v in choice.items())


def variants_of(fixed: Mapping[str, Any], agents: Any, vary: Mapping[str, Any]) -> list[Variant]:
    """`agents`, and each entry of `vary`, is a list of values."""
    if agents is not None and "agent" in vary:
        raise UserError("the agents are given twice: leave agent out of vary")
    lists = {**({} if agents is None else {"agent": agents}), **vary}
    values = {name: _values(name, listed, fixed) for name, listed in lists.items()}
    combinations = list(itertools.islice(itertools.product(*values.values()), _MOST_VARIANTS + 1))
    if len(combinations) > _MOST_VARIANTS:
        raise UserError(f"vary makes more than {_MOST_VARIANTS:,} combinations")
    fixed = {name: checked(name, value) for name, value in fixed.items()}
    return [_variant(fixed, dict(zip(values, each, strict=True))) for each in combinations]


def _values(name: str, listed: Any, fixed: Mapping[str, Any]) -> list[Any]:
    if name in _OF_THE_STUDY:
        raise UserError(f"{name} cannot be varied: it belongs to the whole study")
    if name in fixed:
        raise UserError(f"{name} is both fixed and varied")
    is_list = isinstance(listed, Iterable) and not isinstance(listed, str)
    values = [checked(name, value) for value in (listed if is_list else [listed])]
    if not values:
        raise UserError(f"{name} is varied over no values")
    return list(dict.fromkeys(values))


def _variant(fixed: Mapping[str, Any], choice: dict[str, Any]) -> Variant:
    given = overlaid(fixed, choice)
    resolved = settings_from(given)
    settings: dict[str, Any] = {"world": resolved.world}
    settings |= {k: v for k, v in given.items() if v != FIELDS[k].default}
    if settings_from(settings).reward != resolved.reward:  # The policy's would replace it.
        settings["reward"] = resolved.reward
    # One step finds what only a world or an agent can object to.
    with blaming(label_of(choice) or resolved.world):
        trained = train(**settings | _ONE_STEP)
    world, choice = trained.world, {"agent": trained.settings.agent} | choice
    inputs = digest_of_inputs(world.fingerprint, settings)
    counts_steps = bool(settings.keys() & {"steps", "robot_minutes"}) or not (
        "episodes" in settings or isinstance(world, World | Arena)
    )
    return Variant(choice, settings, inputs, counts_steps, unused_by(trained.settings, world))
