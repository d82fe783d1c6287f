import os
from pathlib import Path

from rl_robot.ros.graph import this_machine_only


def isolate_ros(folder):
    """Keep this process and its children on loopback, in a domain of their own."""
    os.environ.update(this_machine_only())
    os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 50)
    os.environ["ROS_HOME"] = str(Path(folder, "ros_home"))
