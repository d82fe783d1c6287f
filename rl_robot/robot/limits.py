"""Cutting a command down to what is safe: speed, acceleration, the laser and the fence."""

import math

import numpy as np

from rl_robot.robot.braking import free_distance, speed_to_stop_in, stopping_distance
from rl_robot.robot.pose import STILL, Velocity, clamp
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings

_CRAWL = 1e-4  # m/s. Slower than this is no motion at all.


def capped(wanted: Velocity, last: Velocity, elapsed: float, settings: Settings) -> Velocity:
    """Within the limits on speed and on speeding up. Slowing down is never held back."""
    top_speeds = settings.max_speed, settings.max_turn_rate
    gains = settings.max_acceleration * elapsed, settings.max_turn_acceleration * elapsed
    parts = []
    for part, before, top, gain in zip(wanted, last, top_speeds, gains, strict=True):
        already = abs(before) if part * before > 0 else 0.0
        parts.append(clamp(part, min(top, already + gain)))
    return Velocity(*parts)


def clear_of_obstacles(
    wanted: Velocity, senses: Senses, settings: Settings
) -> tuple[Velocity, str]:
    """Slowed so that the base can stop short of what lies on its arc, and why if it must stop."""
    pose, scan, laser, fence = senses.pose, senses.scan, senses.laser_pose, senses.fence
    assert pose and scan and laser and fence, "only called while there is no fault"
    seen, radius = senses.obstacles(), settings.robot_radius
    # The disc covers a body of any shape, so it can turn unless something is inside the disc.
    may_turn = not (np.abs(seen) < radius).any()
    turn = wanted.turn if may_turn else 0.0
    if abs(wanted.forward) < _CRAWL:
        return Velocity(0.0, turn), "" if turn == wanted.turn else "an obstacle is too near to turn"
    if not scan.faces((0 if wanted.forward > 0 else math.pi) - laser.yaw):
        return STILL, "the laser does not cover the direction of travel"

    # If commands cease, the base runs on until the guard notices.
    lag = settings.reaction_time / 2 + settings.command_timeout
    arc = Velocity(wanted.forward, turn)
    needed = stopping_distance(arc.forward, settings.max_acceleration, lag)
    edge = pose.to_local(fence.near(pose.position, radius + needed))
    # Some lasers report what is too near as empty space, so nothing may get that near.
    ahead_of_centre = laser.position.real * math.copysign(1, arc.forward)
    keep_off = max(radius, scan.range_min + ahead_of_centre) + settings.clearance / 4
    to_obstacle = free_distance(seen, keep_off, arc, needed)
    to_edge = free_distance(edge, radius, arc, needed)
    if min(to_obstacle, to_edge) == needed:
        return arc, ""
    speed = speed_to_stop_in(min(to_obstacle, to_edge), settings.max_acceleration, lag)
    if speed < _CRAWL:
        ahead = "an obstacle" if to_obstacle <= to_edge else "the edge of the allowed floor"
        return Velocity(0.0, turn), f"{ahead} is in the way"
    share = speed / abs(arc.forward)
    return Velocity(arc.forward * share, turn * share), ""
