"""Testing a node with no ROS installed: pytest examples/test_go_east.py"""

import json

from rl_robot.testing import mock_ros  # noqa: F401


def test_it_resets_when_no_episode_is_under_way(mock_ros):  # noqa: F811
    string = mock_ros.load("std_msgs.msg").String
    mock_ros.load("go_east").GoEast()
    actions = mock_ros.record(string, "rl/action")

    mock_ros.publish("rl/state", string(data='{"run": "a", "step": 0}'))
    mock_ros.spin_until(lambda: actions)

    assert json.loads(actions[0].data) == {"run": "a", "step": 0, "action": "reset"}


def test_it_drives_the_simulated_robot_down_a_corridor(mock_ros):  # noqa: F811
    settings = {"base": "sim", "world": "corridor"}
    sim = mock_ros.load("rl_robot.ros.sim_base").SimBaseNode(settings)
    mock_ros.load("rl_robot.ros.guard").GuardNode(settings)
    mock_ros.load("rl_robot.ros.robot").RobotNode(settings)
    mock_ros.load("go_east").GoEast()
    states = mock_ros.record(mock_ros.load("std_msgs.msg").String, "rl/state")

    mock_ros.spin_until(lambda: states and "terminated" in states[-1].data)

    assert sim.base.collisions == 0
