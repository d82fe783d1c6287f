import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import PoseWithCovarianceStamped

from rl_robot.ros import messages
from support.maps import write_map
from support.mocked import QUICK
from support.rig import Rig


def test_the_robot_avoids_a_zone_in_the_frame_of_amcl(tmp_path):
    room = np.full((15, 60), 254, np.uint8)
    mask = room.copy()
    mask[10:, 45:50] = 0  # x from 4.5 to 5, y from 0 to 0.5: between the start and the goal.
    rotated = {"resolution": 0.1, "origin": [0, 0, 0.3]}
    settings = {
        "world": write_map(room, **rotated),
        "keepout": write_map(mask, "mask", **rotated),
        "start": (4.25, 0.25),
        "goal": (5.25, 0.25),
        "base": "hardware",
        "pose_source": "amcl",
        "episodes": 1,
    }
    with Rig(tmp_path, settings | QUICK) as rig:
        fixes = []
        rig.listen(PoseWithCovarianceStamped, "amcl_pose", fixes.append, messages.LATCHED)
        # AMCL reports poses in the frame that the map would have with a yaw of 0.
        building = write_map(room, "building", resolution=0.1)
        rig.start("sim_base", world=building, keepout=building)
        rig.start("guard", "robot", "learner")
        rig.arm()
        result = rig.finish(tended=True)
    assert (result["steps"], result["collisions"]) == (4, 0)
    positions = [fix.pose.pose.position for fix in fixes]
    assert min(position.y for position in positions if 4.5 <= position.x <= 5) > 0.5 + 0.18
