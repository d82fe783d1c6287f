"""Stopping in time: for a stop point, a heading, or an obstacle."""

import math

import numpy as np

from rl_robot.robot.pose import Points, Velocity

_SAMPLES = np.linspace(0, 1, 17)


def stopping_distance(speed: float, deceleration: float, reaction_time: float) -> float:
    return abs(speed) * reaction_time + speed**2 / (2 * deceleration)


def speed_to_stop_in(distance: float, deceleration: float, reaction_time: float) -> float:
    """The inverse of `stopping_distance`."""
    lag = deceleration * reaction_time
    return math.sqrt(lag**2 + 2 * deceleration * max(distance, 0)) - lag


def free_distance(obstacles: Points, radius: float, velocity: Velocity, at_most: float) -> float:
    """How far a disc can follow the arc of `velocity`. Obstacles are in its own frame.

    An obstacle that the disc already overlaps blocks only the motion that brings it nearer.
    """
    distances = np.abs(obstacles)
    near = distances < radius + at_most
    if not near.any():
        return at_most
    travel = _SAMPLES * math.copysign(at_most, velocity.forward)
    turned = travel * (velocity.turn / velocity.forward)
    centres = travel * np.sinc(turned / math.tau) * np.exp(0.5j * turned)
    gaps = np.abs(obstacles[near] - centres[1:, None])
    touching = (gaps < np.minimum(radius, distances[near])).any(axis=1)
    return float(abs(travel[touching.argmax()])) if touching.any() else at_most
