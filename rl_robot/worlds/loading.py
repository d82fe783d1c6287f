"""From settings to a world: lay the cells, place the start and the goal."""

import math
from dataclasses import replace

import numpy as np

from rl_robot.errors import UserError
from rl_robot.settings import Settings
from rl_robot.worlds.cells import Cells
from rl_robot.worlds.changes import Change, read_changes
from rl_robot.worlds.floor import Floor, Point
from rl_robot.worlds.geometry import ROUNDING
from rl_robot.worlds.grid_files import Grid
from rl_robot.worlds.plans import known_ends, mapped_plan, needed_ends, real_floor
from rl_robot.worlds.reachability import joined
from rl_robot.worlds.timing import Timing
from rl_robot.worlds.world import NO_GOAL, Placed, World

MAX_STATES = 25_000_000


def mapped_world(settings: Settings) -> World:
    """The world as the robot's map shows it."""
    name, plan = mapped_plan(settings)
    ends = known_ends(settings, plan)
    if missing := [role for role in needed_ends(settings) if role not in ends]:
        role = missing[0]
        form = "X,Y in metres in the map frame"
        if isinstance(plan, Grid):
            form = f"COLUMN,ROW, or draw {role[0].upper()}"
        raise UserError(f"{name} has no {role}: give {role} as {form}")
    if isinstance(plan, Grid):
        cells = Cells.of_grid(plan.free, settings.cell_size)
        layout = {"cell_size": settings.cell_size}
    else:
        cells = Cells.fitted(plan, settings.cell_size, settings.robot_radius + settings.clearance)
        layout = {key: getattr(settings, key) for key in ("cell_size", "robot_radius", "clearance")}
        layout["resolution"] = plan.resolution
    world = World(name, settings, cells, Timing(cells, settings), 0, NO_GOAL, layout, ends)
    _require_a_sound_task(world)
    world = replace(world, start=place(world, "start", ends["start"]))
    return with_goal(world, ends["goal"]) if settings.has_goal else world


def with_goal(world: World, goal: Point) -> World:
    """`goal` is given as the goal setting takes it."""
    world = replace(world, goal=place(world, "goal", goal), ends={**world.ends, "goal": goal})
    if world.start == world.goal:
        raise UserError(f"{world.name}: the start and the goal are in the same cell")
    if not joined(world.cells.neighbour, world.start)[world.goal]:
        advice = "" if _is_grid_file(world) else f" for {_robot(world.settings)}"
        raise UserError(f"{world.name}: the goal is cut off from the start{advice}")
    return world


def _require_a_sound_task(world: World) -> None:
    settings, spaces = world.settings, world.spaces
    if spaces.states > MAX_STATES:
        raise UserError(f"state has {spaces.states:,} values, and the limit is {MAX_STATES:,}")
    if not settings.has_goal and not (spaces.commands and world.gamma < 1):
        raise UserError("the reward distance needs velocity commands as actions, and gamma below 1")
    if settings.has_goal and settings.reset == "stay":
        raise UserError("reset stay is only for the reward distance, which has no goal")
    if spaces.commands and settings.slip:
        raise UserError("slip applies only to grid moves; for velocity commands, use motion_noise")
    for name, forward, turn in spaces.commands:
        if abs(forward) > settings.max_speed or abs(turn) > settings.max_turn_rate:
            raise UserError(f"the action {name} is faster than max_speed or max_turn_rate allows")


def drivable_world(settings: Settings) -> World:
    """The mapped world, checked for a robot of real size. A grid alone takes no heed of that."""
    world = mapped_world(settings)
    needed = 2 * (settings.robot_radius + settings.clearance)
    if _is_grid_file(world) and needed > settings.cell_size + ROUNDING:
        raise UserError(
            f"{world.name}: the grid's corridors are too narrow for {_robot(settings)}; "
            f"set cell_size to {needed:g} or more"
        )
    return world


def real_world(settings: Settings) -> World:
    """The map's cells, with what the world itself does to the moves between them."""
    world = mapped_world(settings)
    cells, placed = world.cells, []
    # A grid takes no heed of the robot's size, so its corridors must not bar the robot here.
    berth = min(settings.berth, 0.49 * cells.size) if _is_grid_file(world) else settings.berth
    if settings.prior not in (None, settings.world):
        truth = real_floor(settings)
        if truth.resolution == cells.size == cells.floor.resolution:  # Two grids.
            _require_same_size(settings, truth, cells.floor)
        barred = cells.barred_by(truth, berth, range(len(cells)))
        placed.append(Placed(Change(open=0), barred[:0], barred))
    for change in read_changes(settings):
        (x0, y0), (x1, y1) = change.corners
        reach = math.dist(*change.corners) / 2 + berth + 2 * cells.size
        near = cells.within(((x0 + x1) / 2, (y0 + y1) / 2), reach)
        stops = cells.stop_points[near]
        inside = near[change.covers(cells.floor, (stops.real, stops.imag))].astype(np.intp)
        barred = inside[:0]
        if change.open < 1:
            barred = cells.barred_by(change.blocking(cells.floor), berth, near.tolist())
        placed.append(Placed(change, inside, barred))
    name = settings.world if settings.prior else world.name
    return replace(world, name=name, changes=tuple(placed))


def _require_same_size(settings: Settings, truth: Floor, prior: Floor) -> None:
    sizes = ["{} rows of {}".format(*floor.free.shape) for floor in (prior, truth)]
    if sizes[0] != sizes[1]:
        raise UserError(
            f"the prior {settings.prior} has {sizes[0]}, but {settings.world} has {sizes[1]}"
        )


def _is_grid_file(world: World) -> bool:
    return "resolution" not in world.layout


def place(world: World, role: str, point: Point) -> int:
    where = f"{world.name}: the {role} {point[0]:g},{point[1]:g}"
    if _is_grid_file(world):
        return _square(world.cells, point, where)
    if yaw := world.cells.floor.ignored_yaw:
        where += f" (pose_source {world.settings.pose_source} ignores the origin yaw of {yaw:g})"
    return _nearest_cell(world.cells, point, where, world.settings)


def _square(cells: Cells, point: Point, where: str) -> int:
    (column, row), (rows, columns) = point, cells.has_stop.shape
    if column % 1 or row % 1:
        raise UserError(f"{where} must be a whole COLUMN,ROW")
    if not (0 <= column < columns and 0 <= row < rows):
        raise UserError(f"{where} is off the map, which runs from 0,0 to {columns - 1},{rows - 1}")
    if not cells.has_stop[int(row), int(column)]:
        raise UserError(f"{where} is in a wall")
    return int(cells.state_at[int(row), int(column)])


def _nearest_cell(cells: Cells, point: Point, where: str, settings: Settings) -> int:
    if not cells.floor.contains(point):
        raise UserError(f"{where} is off the map, which spans {_extent(cells.floor)}")
    if not cells.floor.is_free(point):
        raise UserError(f"{where} is in a wall, a keep-out zone or unknown space")
    reach = 1.5 * settings.cell_size + settings.robot_radius + settings.clearance
    # A point on the very face of a wall has no line of sight, so look from its pixel's centre.
    column, row = cells.floor.to_image(point)
    eye = cells.floor.to_map((int(column) + 0.5, int(row) + 0.5))
    state = cells.nearest_state(eye, reach, radius=cells.floor.resolution / 100)
    if state is None:
        raise UserError(f"{where} is in a gap too narrow for {_robot(settings)}")
    return state


def _extent(floor: Floor) -> str:
    rows, columns = floor.free.shape
    xs, ys = zip(*(floor.to_map((x, y)) for x in (0, columns) for y in (0, rows)), strict=True)
    return f"x {min(xs):.2f} to {max(xs):.2f} and y {min(ys):.2f} to {max(ys):.2f}"


def _robot(settings: Settings) -> str:
    return (
        f"a robot_radius of {settings.robot_radius:g} m with a clearance of "
        f"{settings.clearance:g} m, on cells of {settings.cell_size:g} m"
    )
