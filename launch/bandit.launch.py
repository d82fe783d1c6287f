"""The bandit node, with simulated arms or with a robot whose routes are the arms."""

from launch import LaunchDescription

from rl_robot.ros.bandit_launching import description


def generate_launch_description() -> LaunchDescription:
    return description()
