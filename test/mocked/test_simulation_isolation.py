"""A simulation that shares a namespace with a real robot does not move that robot."""

import pytest

from rl_robot.errors import UserError
from support.driven import Driven
from support.mocked import QUICK, Graph


@pytest.mark.parametrize("message_type", ["Twist", "TwistStamped"])
def test_foreign_subscriber_receives_no_command(mock_ros, message_type):
    received = mock_ros.record(getattr(mock_ros.load("geometry_msgs.msg"), message_type), "cmd_vel")
    result = Graph(mock_ros, world="corridor", episodes=1, **QUICK).finish()
    assert (result["finished"], received) == (True, [])


@pytest.mark.parametrize("node", ["guard", "robot"])
def test_simulated_node_refuses_hardware_guard(mock_ros, node):
    graph = Driven(mock_ros)
    graph.arm()
    graph.start(node, base="sim")
    with pytest.raises(UserError, match="namespace of its own"):
        mock_ros.spin(5)
    assert not any(graph.speeds)


def test_hardware_guard_stops_beside_simulated_guard(mock_ros):
    graph = Driven(mock_ros)
    graph.arm()
    mock_ros.publish("rl/guard", graph.std.String(data='{"ready": true, "simulated": true}'))
    graph.drive(0.1)
    assert not any(graph.speeds)
    assert "a simulation runs in this namespace" in graph.diagnosis


def test_simulated_learner_refuses_hardware_robot_node(mock_ros):
    task = {"base": "hardware", "world": "corridor", "reward": "steps"}
    graph = Graph(mock_ros, ["sim_base", "guard", "robot"], **task)
    actions = mock_ros.record(graph.std.String, "rl/action")
    graph.start("learner", base="sim")
    with pytest.raises(UserError, match="namespace of its own"):
        mock_ros.spin(5)
    assert actions == []
