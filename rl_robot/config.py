"""Config files, which are ordinary ROS 2 parameter files, and the settings of a resumed run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from rl_robot.errors import UserError, blaming, did_you_mean
from rl_robot.files import read_yaml
from rl_robot.settings import (
    BUILT_IN_AGENTS,
    FIELDS,
    LINEAR_AGENTS,
    NODE_GROUPS,
    Settings,
    as_text,
    checked,
    is_gym,
    names_in,
)

NODES = ("sim_base", "guard", "robot", "learner")
RUN_CONFIG = "config.yaml"  # Its name in a run folder.
CHECKPOINT = "checkpoint.npz"

_EVERY_NODE = "/**"
_PARAMETERS = "ros__parameters"
INPUT_FILES = ("world", "prior", "changes", "keepout", "policy", "maze")
_OF_ONE_RUN = ("out", "resume", "journal")
_OF_A_STUDY = ("seed", "out", "resume", "learn", "policy", "robot_minutes")
_BUDGET = ("episodes", "steps", "robot_minutes")
_MAP_SOURCES = ("world", "area", "map_topic")
_ALTERNATIVES = _BUDGET, _MAP_SOURCES
# What a resumed run may change. The world's fingerprint vouches for the files among them.
_FREE_ON_RESUME = {*_BUDGET, *INPUT_FILES, "out", "resume", *names_in(*NODE_GROUPS)}
_FREE_ON_RESUME -= {"base", "world", "policy"}
_OF_ONE_WORLD = ("world", "start", "goal", "prior", "changes")


def read_config(
    path: Path, known: Mapping[str, Any] = FIELDS, nodes: tuple[str, ...] = NODES
) -> dict[str, Any]:
    """The settings in a parameter file. The nodes of one run must agree, so sections merge."""
    merged: dict[str, Any] = {}
    for section, body in read_yaml(path).items():
        if not isinstance(body, dict) or list(body) != [_PARAMETERS]:
            raise UserError(
                f"{path}: '{section}' must hold just '{_PARAMETERS}:'. "
                f"Settings go under '{_EVERY_NODE}:', then '{_PARAMETERS}:'"
            )
        node = section.rsplit("/", 1)[-1]
        if node not in ("**", "*", *nodes):
            raise UserError(f"{path}: unknown node '{section}'{did_you_mean(node, nodes)}")
        if not isinstance(body[_PARAMETERS] or {}, dict):
            raise UserError(f"{path}: '{_PARAMETERS}' must hold 'key: value' lines")
        for name, text in (body[_PARAMETERS] or {}).items():
            if name == "use_sim_time":  # ROS's own; a simulated run sets it where it is needed.
                continue
            with blaming(str(path)):
                value = _file_value(path, name, text, known)
            if merged.setdefault(name, value) != value:
                raise UserError(f"{path}: '{name}' has two values, but all nodes must agree on it")
    return merged


def file_settings(section: Any, title: str, path: Path) -> dict[str, Any]:
    """The settings in a section of a study's file."""
    if not isinstance(section, dict):
        raise UserError(f"{title} must hold 'setting: value' lines")
    for name in sorted(section.keys() & _OF_A_STUDY):
        raise UserError(f"{title} may not set {name}")
    return {name: _file_value(path, name, text, FIELDS) for name, text in section.items()}


def _file_value(path: Path, name: str, text: Any, known: Mapping[str, Any]) -> Any:
    value = checked(name, text, known=known)
    if name in INPUT_FILES:
        beside = path.parent / value
        # A bare word that is also a folder's name, such as runs/office, means the built-in.
        if beside.is_file() or (name == "policy" and beside.is_dir()):
            return str(beside)
    return value


def config_text(settings: Settings) -> str:
    """A parameter file that repeats a run, in a folder of its own."""
    values = {name: getattr(settings, name) for name in FIELDS if name not in _OF_ONE_RUN}
    given = {name: value for name, value in values.items() if value is not None}
    return yaml.safe_dump({_EVERY_NODE: {_PARAMETERS: given}}, sort_keys=False)


def settings_from(given: Mapping[str, Any], has_map: bool = False) -> Settings:
    """The defaults, or a resumed run's own settings, with what the user gave on top."""
    settings = Settings().updated(given)
    if not settings.resume:
        if not settings.learn and settings.policy is None:
            raise UserError("with learning off, policy must name the run folder to follow")
        inherited = {k: v for k, v in _learner_of(settings.policy).items() if k not in given}
        if settings.agent not in (None, *LINEAR_AGENTS):
            inherited = {}
        settings = settings.updated(inherited)
        if "reward" not in given and (reward := _read_stored_reward(settings.policy)):
            settings = settings.updated({"reward": reward})
        if settings.agent is None and settings.features is None and (has_map or settings.prior):
            return settings.updated({"agent": "map-dyna"})
        return settings
    return _resumed(settings, given)


def _resumed(asked: Settings, given: Mapping[str, Any]) -> Settings:
    if asked.out is None:
        raise UserError("to resume, out must name the run folder")
    if not (path := Path(asked.out, RUN_CONFIG)).is_file():
        raise UserError(f"cannot resume: {asked.out} holds no run")
    written = read_config(path)
    stored = Settings().updated(written)
    if stored.agent is None and "agent" not in given:
        raise UserError(f"cannot resume: {path} is cut short or edited")
    _require_code_named(asked.out, stored, given)
    for name in sorted(given.keys() - _FREE_ON_RESUME):
        new, last = getattr(asked, name), getattr(stored, name)
        if new != last and not (name in INPUT_FILES and _may_be_the_same(name, new, last)):
            raise UserError(
                f"cannot resume {asked.out} with {name} {as_text(new)}: it last ran with "
                f"{'none' if last is None else as_text(last)}. "
                "Give that, or start a new run with it as the policy"
            )
    return Settings().updated(_with_alternatives(written, given))


def _require_code_named(folder: str, stored: Settings, given: Mapping[str, Any]) -> None:
    """A folder may not choose code."""
    if stored.agent not in BUILT_IN_AGENTS and "agent" not in given:
        raise UserError(f"{folder} ran your own agent; to resume, give agent {stored.agent}")
    if ":" in str(stored.features) and "features" not in given:
        raise UserError(f"{folder} ran your own code; to resume, give features {stored.features}")
    if is_gym(stored.world) and stored.world.count(":") > 1 and "world" not in given:
        raise UserError(f"{folder} imported a module; to resume, give world {stored.world}")


def _may_be_the_same(name: str, new: str | None, last: str | None) -> bool:
    """A file may have moved. For a world, its fingerprint then vouches."""
    if new is None or last is None:
        return new is None
    if name == "policy":
        return not Path(last).exists() or Path(last).resolve() == Path(new).resolve()
    return new.lower() == last.lower() or Path(new).is_file() or Path(last).is_absolute()


def task_of(policy: str) -> dict[str, Any]:
    """The world and the task that a policy was learned on, if its run folder says."""
    path = Path(policy, RUN_CONFIG)
    stored = read_config(path) if path.is_file() else {}
    groups = ("world", "task", *(["motion"] if stored.get("reward") == "seconds" else []))
    return {name: stored[name] for name in (*names_in(*groups), "reset") if name in stored}


def _learner_of(policy: str | None) -> dict[str, Any]:
    """The agent and the features that learned a policy, if its folder says and they are ours."""
    if policy is None or not Path(policy, RUN_CONFIG).is_file():
        return {}
    stored = read_config(Path(policy, RUN_CONFIG))
    names = "agent", *names_in("features")
    return {name: stored[name] for name in names if ":" not in str(stored.get(name, ":"))}


def _read_stored_reward(run: str | None) -> str | None:
    """The reward in the config of `run`, which is a run directory or the checkpoint in one."""
    if run is None:
        return None
    directory = Path(run).parent if Path(run).name == CHECKPOINT else Path(run)
    if not all((directory / name).is_file() for name in (CHECKPOINT, RUN_CONFIG)):
        return None
    return read_config(directory / RUN_CONFIG).get("reward")


def _get_default_node_reward(settings: Settings) -> str:
    """Only seconds reveal a slow corridor.

    A run in `out` that learned steps keeps them, so that a node that is started without `resume`
    agrees with the learner that resumes that run.
    """
    is_default_task = settings.state is None and settings.actions == FIELDS["actions"].default
    if settings.agent != "map-dyna" or not is_default_task:
        return settings.reward
    return "steps" if _read_stored_reward(settings.out) == "steps" else "seconds"


def resolve_for_external_learner(given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, for nodes that run without our learner: map-dyna's default reward does not apply."""
    return {**given, "reward": settings_from(given).reward}


def node_settings(given: Mapping[str, Any]) -> Settings:
    """As `settings_from`, with the nodes' default reward.

    A real robot is never assumed to stand in a built-in world.
    """
    settings = settings_from(given, has_map=True)
    if not ("reward" in given or settings.resume or settings.policy):
        settings = settings.updated({"reward": _get_default_node_reward(settings)})
    if settings.changes and settings.base == "sim" and settings.simulator != "sim-base":
        raise UserError(f"changes apply only to sim-base, and not to {settings.simulator}")
    if settings.base == "hardware" and not (settings.resume or given.keys() & _MAP_SOURCES):
        return settings.updated({"map_topic": "map"})
    return settings


def shipped_configs() -> dict[str, Path]:
    """The files of config/ by name, wherever pip or colcon has put them."""
    package = Path(__file__).absolute().parent
    places = [package.parent, *(prefix / "share" / "rl_robot" for prefix in package.parents)]
    home = next((place for place in places if (place / "config" / "demo.yaml").is_file()), package)
    return {path.stem: path for path in sorted(home.glob("config/*.yaml"))}


def read_configs(names: Iterable[str]) -> dict[str, Any]:
    """Merge files, or shipped configs by name. Later ones win."""
    merged: dict[str, Any] = {}
    for name in names:
        merged = overlaid(merged, read_config(config_path(name, shipped_configs())))
    return merged


def config_path(name: str, shipped: Mapping[str, Path]) -> Path:
    path = Path(name).expanduser()
    if not path.is_file() and name.lower() not in shipped:
        raise UserError(
            f"'{name}' is neither a file nor a shipped config ({', '.join(shipped)})"
            + did_you_mean(name, shipped)
        )
    return path if path.is_file() else shipped[name.lower()]


def overlaid(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """`upper` on top of `lower`.

    A built-in world, with all that is said of it, gives way to another map or to a real robot.
    Its prior alone gives way to a policy that was learned without it.
    """
    world, prior = lower.get("world"), lower.get("prior")
    elsewhere = any(upper[name] != world for name in _MAP_SOURCES if name in upper)
    leaves_simulation = (lower.get("base"), upper.get("base")) == ("sim", "hardware")
    if world and not Path(world).is_file():
        if elsewhere or leaves_simulation:
            lower = {name: lower[name] for name in lower if name not in _OF_ONE_WORLD}
        elif prior != world and "policy" in upper and "prior" not in task_of(upper["policy"]):
            lower = {name: lower[name] for name in lower if name != "prior"}
    return _with_alternatives(lower, upper)


def _with_alternatives(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """A budget, or a source for the map, replaces the one before."""
    replaced = {name for rivals in _ALTERNATIVES if upper.keys() & rivals for name in rivals}
    return {**{name: lower[name] for name in lower if name not in replaced}, **upper}
