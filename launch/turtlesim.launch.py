"""Learn a maze in turtlesim, under the namespace /sim. Ends by drawing the learned route."""

from launch import LaunchDescription

from rl_robot.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(base="sim", simulator="turtlesim")
