"""Learn in a Gazebo world built from `world`, under the namespace /sim. Ends when training does."""

from launch import LaunchDescription

from rl_robot.ros.launching import description


def generate_launch_description() -> LaunchDescription:
    return description(base="sim", simulator="gazebo")
