"""Learn on a physical base. Nothing moves until rl/start is called."""

from launch import LaunchDescription

from rl_robot.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(base="hardware")
