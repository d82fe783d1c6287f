"""Judging a few seconds of a live robot's readings, with the fix for each problem."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rl_robot.errors import UserError
from rl_robot.robot.senses import Senses
from rl_robot.robot.task import Task
from rl_robot.settings import Settings
from rl_robot.worlds.geometry import can_sweep

_MAX_SKEW = 0.5  # s
_ON_A_WALL = 0.15  # m
_LEAST_ON_WALLS = 0.5  # Share of the returns. The rest may be furniture and people.


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str
    fix: str = ""

    def __str__(self) -> str:
        line = f"{'ok' if self.ok else 'PROBLEM':<8}{self.check}: {self.detail}"
        return line if self.ok else f"{line}\n{'':<8}fix: {self.fix}"


def judged(check: str, ok: bool, detail: str, fix: str) -> Finding:
    return Finding(check, bool(ok), detail, "" if ok else fix)


def rate(topic: str, arrivals: list[float], timeout: float, setting: str) -> Finding:
    if len(arrivals) < 2:
        return Finding(f"{topic} rate", False, "no messages arrive", "restart its driver")
    longest = max(later - earlier for earlier, later in pairwise(arrivals))
    hertz = (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])
    return judged(
        f"{topic} rate",
        longest < timeout,
        f"{hertz:.0f} Hz, with gaps of up to {longest:.2f} s",
        f"publish faster or use a better link; the robot stops at {setting} ({timeout:g} s)",
    )


def skew(what: str, seconds: float, limit: float = _MAX_SKEW) -> Finding:
    fix = "run chrony on every computer of the robot, with one time server"
    return judged("clock skew", abs(seconds) <= limit, f"{what} differ by {seconds:.2f} s", fix)


def laser(senses: Senses, settings: Settings) -> Iterator[Finding]:
    scan, mount = senses.scan, senses.laser_pose
    if scan is None or senses.stamp == -math.inf:
        return
    yield skew("scan and odometry stamps", scan.stamp - senses.stamp, settings.scan_timeout)
    share = float(scan.returned.mean())
    yield judged(
        "laser returns",
        share >= settings.min_laser_returns,
        f"{share:.0%} of {len(scan.ranges)} beams",
        "uncover the laser and check that it spins, or move the robot nearer to a wall",
    )
    if mount is None:
        fix = "start robot_state_publisher, or publish a static transform to the scan's frame"
        yield Finding("laser frame", False, "TF does not link it to the base", fix)
        return
    ahead = scan.faces(-mount.yaw)
    detail = f"it {'covers' if ahead else 'does not cover'} the half circle ahead"
    yield judged("laser view", ahead, detail, "check the yaw in laser_pose")
    inside = np.count_nonzero(np.abs(senses.obstacles()) < settings.robot_radius)
    yield judged(
        "laser footprint",
        inside == 0,
        f"{inside} returns lie inside robot_radius",
        "move the robot clear; if they are its own parts, set laser_self_range just beyond them",
    )


def task(senses: Senses, settings: Settings) -> Iterator[Finding]:
    pose = senses.pose
    try:
        settled = Task(settings)
        if pose and settled.world is None and not settled.lacks_goal:
            settled.start_at(pose.xy)
    except UserError as error:
        yield Finding("start and goal", False, str(error), "correct that setting")
        return
    route = "a route joins them" if settled.world else "to be set when the run begins"
    yield Finding("start and goal", True, route)
    if pose is None:
        return
    floor = settled.fence.floor
    yield judged(
        "place on the map",
        floor.is_free(pose.xy) and can_sweep(floor, pose.xy, pose.xy, settings.robot_radius),
        "the robot is at {:.2f},{:.2f}".format(*pose.xy),
        "that is not open floor: correct it with RViz's 2D Pose Estimate, or odom_origin",
    )
    if senses.scan and senses.laser_pose and not settings.area:
        hits = pose.to_parent(senses.obstacles())
        on_walls = [settled.fence.distance(hit, _ON_A_WALL) < _ON_A_WALL for hit in hits.tolist()]
        share = sum(on_walls) / max(1, len(on_walls))
        yield judged(
            "laser against the map",
            share >= _LEAST_ON_WALLS or not on_walls,
            f"{share:.0%} of the returns lie on mapped walls",
            "check the robot's pose, laser_pose and laser_upside_down",
        )
