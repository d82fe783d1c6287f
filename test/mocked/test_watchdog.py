import pytest


@pytest.mark.parametrize("heartbeat_count", [0, 200])
def test_silent_guard_is_replaced_by_zeros_for_limited_time(mock_ros, heartbeat_count):
    twist, string = mock_ros.load("geometry_msgs.msg").Twist, mock_ros.load("std_msgs.msg").String
    commands = mock_ros.record(twist, "cmd_vel")
    mock_ros.load("rl_robot.ros.watchdog").WatchdogNode({})
    for _ in range(heartbeat_count):
        mock_ros.publish("rl/guard", string())
        mock_ros.spin(0.05)
    assert commands == []
    mock_ros.spin_until(lambda: commands, timeout=0.25 if heartbeat_count else 1.05)
    mock_ros.spin(5)
    assert all(command == twist() for command in commands)
    commands.clear()
    mock_ros.spin(5)
    assert commands == []
