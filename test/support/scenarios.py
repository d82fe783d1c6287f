"""Robots and floors for the live tests and for bench/."""

from rl_robot.config import read_configs

PROFILES = ("turtlebot3", "turtlebot4", "bwibot", "ros2_control")
NOISE = {
    "motion_noise": 0.05,
    "odom_drift": 0.02,
    "pose_noise": 0.01,
    "laser_noise": 0.01,
    "laser_dropout": 0.02,
    "latency": 0.05,
}


def imitation_of(profile):
    """A noisy sim_base with the profile's quirks, which the other nodes take for hardware."""
    settings = read_configs([profile]) | NOISE | {"base": "hardware"}
    settings.pop("hazard_topic", None)  # No registry has its message type.
    return settings
