import gymnasium
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import BatteryState

import rl_robot.envs
from support.maps import write_grid
from support.mocked import QUICK
from support.rig import Rig


def test_it_starts_the_nodes_and_steps_as_in_process():
    task = {"config": "avoid", "observations": "continuous"}
    with gymnasium.make("rl_robot/RosRobot-v0", **task) as robot:
        rehearsal = gymnasium.make("rl_robot/Robot-v0", **task)
        assert robot.reset()[0] == pytest.approx(rehearsal.reset()[0], abs=0.02)
        for action in (0, 0, 1, 3):
            assert robot.step(action)[0] == pytest.approx(rehearsal.step(action)[0], abs=0.3)


def test_it_joins_running_nodes_whose_state_reads_a_topic(tmp_path):
    task = {"world": write_grid("S.G"), "state": "cell, supply.voltage at 12", "reset": "drive"}
    with Rig(tmp_path, task | QUICK | {"base": "sim"}) as rig:
        supply = rig.probe.create_publisher(BatteryState, "supply", rl_robot.ros.messages.LATCHED)
        supply.publish(BatteryState(voltage=12.5))
        rig.start("sim_base", "guard", "robot")
        with gymnasium.make("rl_robot/RosRobot-v0", namespace=rig.namespace) as robot:
            assert (robot.observation_space.n, robot.reset()[0]) == (6, 1)
            assert [robot.step(1)[:3] for _ in range(2)] == [(3, -1, False), (5, -1, True)]
            assert robot.reset()[0] == 1
