"""One learner's way through a curriculum, with tests on the target along the way."""

import sys
from typing import Any

import numpy as np

from rl_robot.errors import UserError, blaming
from rl_robot.experiments.checkpoint import Arrays
from rl_robot.experiments.curricula.files import Stage
from rl_robot.experiments.curricula.stages import staged
from rl_robot.experiments.pupil import Pupil
from rl_robot.experiments.training import TEST_SEEDS
from rl_robot.settings import Settings

_TESTS = 100
_TEST_EPISODES = 20
_SEEDS_APART = 10**6  # So that no two stages draw alike.


def marks_of(budget: int) -> list[int]:
    return np.unique(np.linspace(0, budget, _TESTS + 1).round().astype(int)).tolist()


def teach(target: dict[str, Any], stages: list[Any], seed: int, inputs: str = "") -> list[float]:
    """The greedy policy's mean reward on the target, at each of `marks_of`.

    Every step of every stage counts. The tests are not learned from, and do not count.
    `inputs` only tells jobs apart.
    """
    examiner = Pupil(target | {"learn": False, "seed": seed + TEST_SEEDS})
    trials = examiner.run.settings.test_episodes or _TEST_EPISODES
    marks, spent, rewards = marks_of(target["steps"]), 0, list[float]()
    knowledge: Arrays = {}
    for number, stage in enumerate([*map(Stage._make, stages), Stage("simplify", {}, {})]):
        pupil = Pupil(_given(target, stage, examiner.run.settings, seed + number * _SEEDS_APART))
        pupil.take_over(knowledge)
        run, steps, episodes = pupil.run, stage.steps or sys.maxsize, stage.episodes or sys.maxsize
        with staged(pupil, stage):
            while len(rewards) < len(marks) and run.steps < steps and run.episodes < episodes:
                due = marks[len(rewards)] - spent
                pupil.learn(min(due, steps) - run.steps, episodes - run.episodes)
                if run.steps == due:
                    examiner.take_over(pupil.knowledge)
                    rewards.append(examiner.learn(episodes=trials) / trials)
        spent, knowledge = spent + run.steps, pupil.knowledge
    return rewards


def check(target: dict[str, Any], stages: list[Stage]) -> None:
    """Raises what `teach` would, before any run has begun."""
    first, left = Pupil(target), target["steps"]
    for number, stage in enumerate(stages, 1):
        with blaming(f"stage {number}"):
            if left <= 0:
                raise UserError("the stages before it leave none of the target's steps")
            if (stage.steps or 0) > left:
                raise UserError(f"it asks for {stage.steps:,} steps, and only {left:,} are left")
            left -= 1 if stage.episodes else stage.steps or left
            pupil = Pupil(_given(target, stage, first.run.settings, 0))
            pupil.require_like(first)
            pupil.take_over(first.knowledge)
            with staged(pupil, stage):
                pass


def _given(target: dict[str, Any], stage: Stage, resolved: Settings, seed: int) -> dict[str, Any]:
    return target | {"agent": resolved.agent} | stage.settings | {"seed": seed}
