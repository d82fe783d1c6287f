"""A laser on the simulated base, with the quirks of real ones."""

import numpy as np
from numpy.typing import NDArray

from rl_robot.robot.laser import Scan
from rl_robot.robot.pose import Pose
from rl_robot.robot.simulated_base import Disc, SimulatedBase
from rl_robot.settings import Settings
from rl_robot.worlds.geometry import ranges_from


def simulate_scan(base: SimulatedBase, settings: Settings, random: np.random.Generator) -> Scan:
    fewest, most = map(int, settings.laser_beams)
    beams = most if fewest == most else int(random.integers(fewest, most + 1))
    (first, last), (nearest, furthest) = settings.laser_angles, settings.laser_range
    laser, step = base.pose.then(Pose.of(*settings.laser_pose)), (last - first) / (beams - 1)
    sense = -1 if settings.laser_upside_down else 1
    angles = laser.yaw + sense * (first + step * np.arange(beams))
    ranges = ranges_from(base.floor, laser.xy, angles, furthest)
    for disc in base.discs:
        ranges = np.minimum(ranges, _ranges_to(disc, laser.position, angles))
    if settings.laser_noise:
        ranges += random.normal(0, settings.laser_noise, beams)
    ranges[ranges < nearest] = -np.inf
    if settings.laser_zeros:
        ranges[np.isinf(ranges)] = 0
    if settings.laser_dropout:
        ranges[random.random(beams) < settings.laser_dropout] = np.nan
    return Scan(base.time, first, step, nearest, furthest, ranges.astype(np.float32))


def _ranges_to(disc: Disc, origin: complex, angles: NDArray[np.float64]) -> NDArray[np.float64]:
    centre = (disc[0] - origin) * np.exp(-1j * angles)  # As each beam sees it.
    half_chord_squared = disc[1] ** 2 - centre.imag**2
    hit = (half_chord_squared >= 0) & (centre.real > 0)
    return np.where(hit, centre.real - np.sqrt(np.abs(half_chord_squared)), np.inf)
