"""What a simulator shows of a run's settings: the true floor, the start and the goal."""

from typing import NamedTuple

from rl_robot.robot.pose import Pose
from rl_robot.settings import Settings
from rl_robot.worlds.floor import Floor, Point
from rl_robot.worlds.loading import drivable_world
from rl_robot.worlds.plans import real_floor


class Scene(NamedTuple):
    floor: Floor
    start: Pose
    goal: Point | None

    @staticmethod
    def of(settings: Settings) -> "Scene":
        world = drivable_world(settings)
        floor = real_floor(settings)
        start = Pose.of(*world.cells.stop_point(world.start), floor.origin[2])  # The grid's east.
        goal = world.cells.stop_point(world.goal) if "goal" in world.ends else None
        return Scene(floor, start, goal)
