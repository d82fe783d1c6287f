"""Finding and reading the plan that settings name. The guard uses this, so it needs no Numba."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from rl_robot.errors import UserError, did_you_mean
from rl_robot.settings import PACMAN_WORLD, Settings, is_gym
from rl_robot.worlds.floor import MAX_PIXELS, Floor, Point
from rl_robot.worlds.grid_files import Grid, read_grid

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("builtin/*.txt"))}
TABLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("builtin/tables/*.yaml"))}
MAZES = {path.stem: path for path in sorted(Path(__file__).parent.glob("pacman/mazes/*.txt"))}

_AREA_RESOLUTION = 0.05  # m per pixel


def mapped_plan(settings: Settings) -> tuple[str, Grid | Floor]:
    """The name and the plan of the floor that the robot believes it may drive on."""
    if settings.area:
        name, plan = "the area", _rectangle(*settings.area)
    else:
        name = settings.prior or settings.world
        plan = _read(name, settings)
    if settings.keepout:
        mask = as_floor(_read(settings.keepout, settings, is_mask=True), settings)
        free = plan.free & ~as_floor(plan, settings).covered_by(mask)
        plan = plan._replace(free=free) if isinstance(plan, Grid) else replace(plan, free=free)
    return name, plan


def needed_ends(settings: Settings) -> tuple[str, ...]:
    return ("start", "goal") if settings.has_goal else ("start",)


def known_ends(settings: Settings, plan: Grid | Floor) -> dict[str, Point]:
    """The start and the goal, as far as the settings or the plan's own marks give them."""
    marks = plan.marks if isinstance(plan, Grid) else {}
    ends = {role: getattr(settings, role) or marks.get(role) for role in needed_ends(settings)}
    return {role: (float(end[0]), float(end[1])) for role, end in ends.items() if end}


def as_end(point: Point, plan: Grid | Floor, settings: Settings) -> Point:
    """A point in the map frame, as the start and goal settings take it."""
    if not isinstance(plan, Grid):
        return point
    column, row = as_floor(plan, settings).to_image(point)
    return column // 1, row // 1


def mapped_floor(settings: Settings) -> Floor:
    return as_floor(mapped_plan(settings)[1], settings)


def real_floor(settings: Settings) -> Floor:
    """What a laser sees and a robot hits. A keep-out zone is neither."""
    if settings.area:  # A room whose walls stand a metre outside it.
        x0, x1 = sorted(settings.area[::2])
        y0, y1 = sorted(settings.area[1::2])
        return as_floor(_rectangle(x0 - 1, y0 - 1, x1 + 1, y1 + 1), settings)
    return as_floor(_read(settings.world, settings), settings)


def portable_name(name: str) -> str:
    """A name for a world that holds in any working directory."""
    if is_gym(name):
        return name
    is_ours = _is_built_in(name, [*BUILT_IN, *TABLES, *MAZES, PACMAN_WORLD])
    return name.lower() if is_ours else str(Path(name).absolute())


def is_pacman(name: str) -> bool:
    return _is_built_in(name, [PACMAN_WORLD])


def table_file(name: str) -> Path | None:
    """The YAML file that a world's name stands for, which may also be a Nav2 map."""
    if _is_built_in(name, TABLES):
        return TABLES[name.lower()]
    return Path(name) if Path(name).is_file() and _is_yaml(Path(name)) else None


def changes_file(name: str) -> Path:
    """A built-in world's name stands for the changes that come with it."""
    shipped = BUILT_IN[name.lower()].with_suffix(".yaml") if _is_built_in(name) else None
    return shipped if shipped and shipped.is_file() else Path(name)


def as_floor(plan: Grid | Floor, settings: Settings) -> Floor:
    return Floor(plan.free, settings.cell_size) if isinstance(plan, Grid) else plan


def _rectangle(x0: float, y0: float, x1: float, y1: float) -> Grid | Floor:
    rows, columns = (round(abs(side) / _AREA_RESOLUTION, 6) // 1 for side in (y1 - y0, x1 - x0))
    if not 0 < rows * columns <= MAX_PIXELS:
        limit = MAX_PIXELS * _AREA_RESOLUTION**2
        raise UserError(f"area must be two opposite corners of at most {limit:,.0f} square metres")
    free = np.ones((int(rows), int(columns)), np.bool_)
    return Floor(free, _AREA_RESOLUTION, (min(x0, x1), min(y0, y1), 0.0))


def _is_built_in(name: str, among: Collection[str] = BUILT_IN) -> bool:
    return name.lower() in among and not Path(name).is_file()


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def _read(name: str, settings: Settings, is_mask: bool = False) -> Grid | Floor:
    path = BUILT_IN[name.lower()] if _is_built_in(name) else Path(name)
    if is_gym(name) or is_pacman(name) or _is_built_in(name, TABLES):
        raise UserError(
            f"{name} is no floor for a robot; it serves as the world of train and solve"
        )
    if not path.exists():
        known = [*BUILT_IN, *TABLES, PACMAN_WORLD]
        raise UserError(
            f"'{name}' is neither a file nor a built-in world ({', '.join(known)})"
            + did_you_mean(name, known)
        )
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise UserError(f"{path} is an image; give the map's YAML file, which names the image")
    if _is_yaml(path):
        from rl_robot.worlds import nav2_map  # Grids start sooner without Pillow.

        floor = nav2_map.read_keepout_mask(path) if is_mask else nav2_map.read_nav2_map(path)
        # A simulation or `train` with a robot's pose_source uses that robot's map frame.
        return floor if settings.pose_source == "odom" else floor.drop_yaw()
    return read_grid(path)
