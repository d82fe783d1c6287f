"""Curriculum files. docs/curriculum.md gives the format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rl_robot.config import config_path, file_settings
from rl_robot.errors import UserError, blaming
from rl_robot.files import read_yaml, require_known_keys
from rl_robot.settings import FIELDS
from rl_robot.values import Number, OneOf, Parser, parse

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("builtin/*.yaml"))}
FROM_SCRATCH = "from scratch"

_REWARD, _COUNT = Number(-1e12, 1e12), Number(1, 10_000, whole=True)


def _names(value: Any) -> list[str]:
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list) and names and all(isinstance(name, str) for name in names)):
        raise ValueError('a list of names, with quotes round a cell: ["3,4"]')
    return names


# Each method's keys, with their parsers and defaults.
METHODS: dict[str, dict[str, tuple[Parser, Any]]] = {
    "simplify": {},
    "promising-starts": {
        "rewind": (_COUNT, 10),
        "above": (_REWARD, 100.0),
        "below": (_REWARD, -10.0),
        "share": (Number(0, 1), 0.8),
    },
    "mistakes": {
        "rewind": (_COUNT, 50),
        "below": (_REWARD, -10.0),
        "practice": (_COUNT, 5),
        "length": (Number(1, 1e9, whole=True), None),
    },
    "fewer-actions": {"without": (_names, None)},
    "sub-goals": {"at": (_names, None), "pills": (_COUNT, None), "bonus": (_REWARD, 0.0)},
}


class Stage(NamedTuple):
    method: str
    options: dict[str, Any]
    settings: dict[str, Any]  # On top of the target's.
    steps: int | None = None  # With neither budget, it takes all that is left.
    episodes: int | None = None


class Course(NamedTuple):
    """Stages, and then the target."""

    settings: dict[str, Any]  # The learner's own, on top of the target's.
    stages: list[Stage]


class Study(NamedTuple):
    name: str
    target: dict[str, Any]
    threshold: float
    courses: dict[str, Course]


def read_study(name: str) -> Study:
    path = config_path(name, SHIPPED)
    document = read_yaml(path)
    with blaming(str(path)):
        require_known_keys(document, ("target", "threshold", "scratch", "curricula"))
        target = file_settings(document.get("target"), "target", path)
        if "world" not in target or "steps" not in target or "episodes" in target:
            raise UserError("target needs a world, and steps as the budget for all stages")
        if "threshold" not in document:
            raise UserError(
                "it needs a threshold: the reward at which the target counts as learned"
            )
        threshold = parse("threshold", document["threshold"], _REWARD)
        curricula = document.get("curricula")
        if not isinstance(curricula, dict) or not curricula or FROM_SCRATCH in curricula:
            raise UserError(
                f"curricula must give names, other than '{FROM_SCRATCH}', to lists of stages"
            )
        scratch = file_settings(document.get("scratch") or {}, "scratch", path)
        courses = {FROM_SCRATCH: Course(scratch, [])}
        for title, stages in curricula.items():
            if not isinstance(stages, list):
                raise UserError(f"'{title}' must be a list of stages, each like - method: mistakes")
            courses[title] = Course({}, [])
            for number, stage in enumerate(stages, 1):
                with blaming(f"stage {number} of '{title}'"):
                    courses[title].stages.append(_stage(stage, path))
    return Study(path.stem, target, threshold, courses)


def _stage(given: Any, path: Path) -> Stage:
    if not isinstance(given, Mapping):
        raise UserError("it must hold 'key: value' lines")
    method = parse("method", given.get("method", "simplify"), OneOf(tuple(METHODS)))
    keys = METHODS[method]
    require_known_keys(given, ["method", *keys, *FIELDS])
    options = {
        key: parse(key, given[key], parser) if key in given else default
        for key, (parser, default) in keys.items()
    }
    settings = file_settings({key: given[key] for key in given if key in FIELDS}, "it", path)
    steps, episodes = settings.pop("steps", None), settings.pop("episodes", None)
    return Stage(method, options, settings, steps, episodes)
