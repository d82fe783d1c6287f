"""The guard alone, for the robot's own computer. It needs no Numba."""

from launch import LaunchDescription

from rl_robot.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(base="hardware", guard_only=True)
