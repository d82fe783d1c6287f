"""Measuring how well each target begins, from one source's policy or from nothing."""

from functools import lru_cache
from typing import Any

from rl_robot.experiments.checkpoint import Arrays
from rl_robot.experiments.pupil import Pupil
from rl_robot.experiments.training import TEST_SEEDS
from rl_robot.experiments.transfer.tasks import Task, read_family


def early_rewards(
    family: str, source: Task | None, seed: int, episodes: int, inputs: str
) -> list[float]:
    """For each task, the mean reward of its first episodes, in which it goes on learning.

    A seed gives every source the same draws. `inputs` only tells jobs apart.
    """
    common, targets = _targets(family, inputs)
    learned: Arrays = {}
    if source is not None:
        teacher = Pupil(common | source | {"seed": seed})
        teacher.learn(teacher.run.steps_left, teacher.run.episodes_left)
        learned = teacher.policy
    rewards = []
    for pupil, blank in targets:
        pupil.take_over(blank)
        pupil.take_over(learned)
        pupil.reseed(seed + TEST_SEEDS)
        rewards.append(round(pupil.learn(episodes=episodes) / episodes, 4))
    return rewards


@lru_cache(maxsize=1)
def _targets(name: str, inputs: str) -> tuple[dict[str, Any], list[tuple[Pupil, Arrays]]]:
    """Building a pupil takes longer than its first episodes, so a worker keeps them."""
    family = read_family(name)
    pupils = [Pupil(family.common | task) for task in family.tasks]
    blanks = [{key: array.copy() for key, array in p.knowledge.items()} for p in pupils]
    return family.common, list(zip(pupils, blanks, strict=True))
