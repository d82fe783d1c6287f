import math

import numpy as np
import pytest

from rl_robot.config import read_configs
from rl_robot.errors import UserError
from support.driven import Driven
from support.maps import write_map


@pytest.fixture
def moving(mock_ros):
    graph = Driven(mock_ros)
    graph.arm()
    graph.drive(0.1)
    assert graph.base.velocity.forward == pytest.approx(0.1)
    return graph


def test_hardware_stays_still_until_started_and_after_a_restart(mock_ros):
    graph = Driven(mock_ros)
    graph.drive(0.1)
    assert set(graph.speeds) == {0}
    assert graph.diagnosis == "not started; call rl/start to go on"
    graph.arm()
    graph.drive(0.1)
    graph.kill("guard")
    graph.start("guard")
    graph.drive(0.1)
    assert graph.base.velocity == (0, 0)


def test_a_real_base_is_not_started_by_a_config_that_says_sim(mock_ros):
    graph = Driven(mock_ros, base="sim")
    mock_ros._bus.publishers = [p for p in mock_ros._bus.publishers if p.topic != "/collisions"]
    graph.drive(0.1)
    assert set(graph.speeds) == {0}


def test_speed_and_acceleration_are_capped(mock_ros):
    graph = Driven(mock_ros, start="0.75,0.75", max_acceleration=0.5)
    graph.arm()
    graph.drive(9, seconds=1.5)
    assert max(graph.speeds) == 0.3
    assert np.diff(graph.speeds).max() <= 0.5 * 0.1 + 1e-9
    graph.drive(0, -9)
    assert graph.base.velocity.turn == -1.5


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_command_that_is_not_finite_stops_the_base(moving, bad):
    moving.drive(0.1, bad, seconds=0.1)
    assert (moving.speeds[-1], moving.diagnosis) == (0, "a command was not finite")


def test_stale_commands_stop_the_base(moving):
    moving.ros.spin(0.25)
    assert (moving.speeds[-1], moving.diagnosis) == (0, "commands have ceased")


def test_a_command_that_was_long_on_its_way_is_not_obeyed(moving):
    moving.ros.spin(1)
    late = moving.geometry.TwistStamped()
    late.header.stamp.sec, late.twist.linear.x = 1, 0.1
    moving.sent.clear()
    moving.ros.publish("rl/cmd_vel", late)
    moving.ros.spin(0.1)
    assert (set(moving.speeds), moving.diagnosis) == ({0}, "commands arrive too late")


@pytest.mark.parametrize(("topic", "timeout"), [("odom", 0.3), ("scan", 0.5)])
def test_a_silent_sensor_holds_the_base_until_it_is_back(moving, topic, timeout):
    moving.ros.cut(topic)
    moving.drive(0.1, seconds=timeout + 0.05)
    assert moving.speeds[-1] == 0
    assert "no fresh" in moving.diagnosis
    moving.ros.mend(topic)
    moving.drive(0.1)
    assert moving.speeds[-1] == 0.1


@pytest.mark.parametrize("topic", ["rl/estop", "bumper", "cliff"])
def test_an_alarm_holds_until_released_and_started(moving, topic):
    moving.ros.publish(topic, moving.std.Bool(data=True))
    moving.drive(0.1, seconds=0.05)
    assert moving.speeds[-1] == 0
    assert "still signalled" in moving.ros.call("rl/start").message
    moving.ros.publish(topic, moving.std.Bool(data=False))
    moving.drive(0.1)
    assert moving.base.velocity == (0, 0)
    moving.arm()
    moving.drive(0.1)
    assert moving.speeds[-1] == 0.1


def test_an_emergency_stop_outlives_the_guard(moving):
    moving.ros.publish("rl/estop", moving.std.Bool(data=True))
    moving.ros.spin(0.1)
    moving.ros._bus.publishers = [p for p in moving.ros._bus.publishers if p.topic != "/rl/estop"]
    moving.kill("guard")
    moving.start("guard")
    moving.ros.spin(1)
    assert "emergency stop" in moving.ros.call("rl/start").message


def test_a_second_guard_is_refused(moving):
    moving.start("guard")
    with pytest.raises(UserError, match="guard:=false"):
        moving.ros.spin(1)


def test_a_long_outage_needs_a_new_start(moving):
    moving.ros.cut("scan")
    moving.ros.spin(11)
    moving.ros.mend("scan")
    moving.drive(0.1)
    assert moving.base.velocity == (0, 0)
    assert "no fresh scan on scan; call rl/start" in moving.diagnosis


@pytest.mark.parametrize(
    ("full", "percentage", "stops"),
    [(1, 0.1, True), (1, 0.5, False), (100, 10.0, True), (1, math.nan, False)],
)
def test_a_low_battery_stops_the_base(mock_ros, full, percentage, stops):
    graph = Driven(mock_ros, battery_full=full)
    graph.arm()
    battery = mock_ros.load("sensor_msgs.msg").BatteryState(percentage=percentage)
    mock_ros.publish("battery_state", battery)
    graph.drive(0.1)
    assert ("low battery" in graph.diagnosis, graph.speeds[-1] == 0) == (stops, stops)


def test_absent_battery_is_not_low(moving):
    battery = moving.ros.load("sensor_msgs.msg").BatteryState
    moving.ros.publish("battery_state", battery(present=False, percentage=0.0))
    moving.drive(0.1)
    assert moving.speeds[-1] == 0.1
    moving.ros.publish("battery_state", battery(present=True, percentage=0.0))
    moving.drive(0.1)
    assert (moving.speeds[-1], "low battery" in moving.diagnosis) == (0, True)


def test_the_run_time_limit_stops_the_base(mock_ros):
    graph = Driven(mock_ros, max_run_time=1)
    graph.arm()
    graph.drive(0.1, seconds=1.1)
    assert (max(graph.speeds), graph.speeds[-1]) == (0.1, 0)


def test_teleop_wins_and_pauses(moving):
    moving.drive(-0.1, topic="cmd_vel_teleop")
    moving.drive(0.1, seconds=0.2)
    assert moving.base.velocity.forward == pytest.approx(-0.1)
    moving.drive(0.1)
    assert moving.base.velocity == (0, 0)
    assert moving.diagnosis == "a person is driving; call rl/start to go on"


def test_teleop_does_not_win_against_an_emergency_stop(moving):
    moving.ros.publish("rl/estop", moving.std.Bool(data=True))
    moving.drive(0.2, topic="cmd_vel_teleop")
    assert moving.base.velocity == (0, 0)


def test_the_guard_yields_to_teleop_straight_on_cmd_vel(moving):
    moving.drive(-0.07, topic="cmd_vel", seconds=0.1)
    moving.sent.clear()
    moving.drive(0.1, seconds=0.5)
    assert moving.sent == []
    assert "a person is driving" in moving.diagnosis
    moving.drive(0.1, seconds=0.5)
    assert moving.base.velocity == (0, 0)  # The stranger's last command does not run on.


def test_foreign_command_equal_to_ours_is_followed_by_zero(moving):
    moving.drive(0)
    moving.drive(0.1, topic="cmd_vel", seconds=0.05)
    moving.ros.spin(1.5)
    assert moving.base.velocity == (0, 0)


def test_a_strangers_zero_stops_the_run(moving):
    moving.drive(0, topic="cmd_vel", seconds=0.05)
    moving.drive(0.1)
    assert moving.base.velocity == (0, 0)


def test_a_new_alarm_brakes_whoever_is_driving(moving):
    moving.drive(0.05, topic="cmd_vel_teleop")
    moving.ros.publish("cliff", moving.std.Bool(data=True))
    moving.ros.spin(0.01)
    assert moving.speeds[-1] == 0


@pytest.mark.parametrize("profile", ["turtlebot3", "turtlebot4", "bwibot", "ros2_control"])
@pytest.mark.parametrize(("forward", "turn"), [(1, 0), (1, 0.15), (-1, 0), (-1, -0.15)])
def test_the_base_stops_short_of_what_the_laser_sees(mock_ros, profile, forward, turn):
    quirks = read_configs([profile]) | {"hazard_topic": None, "latency": 0.05}
    room = write_map(np.full((100, 100), 254, np.uint8), name="room")
    graph = Driven(mock_ros, **quirks, world=room, start="2.5,2.5", goal="1,1")
    centre = graph.base.pose.position
    ring = centre + 1.2 * np.exp(1j * np.linspace(0, math.tau, 40))
    graph.place_discs(*((float(at.real), float(at.imag), 0.1) for at in ring))
    graph.arm()
    graph.drive(forward, turn, seconds=8)
    gap = 1.1 - quirks["robot_radius"] - abs(graph.base.pose.position - centre)
    assert graph.base.collisions == 0
    if profile == "bwibot" and forward < 0:
        assert "laser does not cover" in graph.diagnosis
        assert graph.base.pose.position == centre
    else:
        assert 0 < gap < 0.1


def test_the_base_does_not_turn_with_something_inside_its_disc(moving):
    moving.drive(0)
    x, y = moving.base.pose.xy
    moving.place_discs((x, y + 0.2, 0.05))
    moving.drive(0, seconds=0.2)
    moving.drive(0, 1)
    assert moving.base.pose.yaw == 0
    assert moving.diagnosis == "an obstacle is too near to turn"


def test_the_base_keeps_out_of_a_mask_that_the_laser_cannot_see(mock_ros):
    stairs = np.zeros((4, 3), np.uint8)
    mask = write_map(stairs, name="mask", resolution=0.1, origin=[1.5, 0.0, 0.0])
    graph = Driven(mock_ros, keepout=mask)
    graph.arm()
    graph.drive(1, seconds=6)
    assert 1.25 < graph.base.pose.position.real <= 1.5 - 0.18
    assert graph.diagnosis == "the edge of the allowed floor is in the way"


def test_the_base_stays_inside_a_rectangle(mock_ros):
    graph = Driven(mock_ros, area="-1,-1,1,1", start="0.25,0.25", goal="-0.75,-0.75")
    graph.arm()
    graph.drive(1, seconds=6)
    assert 0.75 < graph.base.pose.position.real <= 1 - 0.18


def test_a_blind_laser_holds_the_base(mock_ros):
    graph = Driven(mock_ros, laser_dropout=1)
    mock_ros.spin(1)
    assert "blind" in mock_ros.call("rl/start").message
    assert set(graph.speeds) == {0}


def test_an_empty_scan_is_believed_where_the_map_has_no_wall_in_range(mock_ros):
    hall = write_map(np.full((200, 200), 254, np.uint8), name="hall")
    Driven(mock_ros, world=hall, start="5,5", laser_range="0.1,3.5")
    mock_ros.spin(1)
    assert mock_ros.call("rl/start").success


def test_a_silent_localiser_holds_the_base_within_a_metre(mock_ros):
    graph = Driven(mock_ros, pose_source="amcl", area="0,0,9,2", start="0.75,0.75")
    graph.arm()
    mock_ros.cut("amcl_pose")
    graph.drive(0.3, seconds=6)
    assert graph.base.pose.position.real < 0.75 + 1.1
    assert "amcl_pose" in graph.diagnosis


def test_the_emergency_stop_is_also_a_service(mock_ros):
    graph = Driven(mock_ros)
    graph.arm()
    graph.drive(0.2, seconds=0.5)
    assert graph.speeds[-1] > 0
    assert mock_ros.call("rl/estop").success
    graph.drive(0.2, seconds=0.5)
    assert graph.speeds[-1] == 0
    assert "emergency stop" in mock_ros.call("rl/start").message
    assert mock_ros.call("rl/reset").success
    graph.arm()


@pytest.mark.parametrize(
    ("module", "message_type", "topic"),
    [("nav_msgs.msg", "Odometry", "odom"), ("sensor_msgs.msg", "LaserScan", "scan")],
)
@pytest.mark.parametrize("comes_late", [False, True])
def test_a_simulation_never_drives_a_real_base_in_its_namespace(
    mock_ros, comes_late, module, message_type, topic
):
    graph = Driven(mock_ros, base="sim")
    if comes_late:
        graph.drive(0.1)
        assert graph.speeds[-1] > 0
    driver = mock_ros.load("rclpy.node").Node("turtlebot3_node")
    driver.create_publisher(getattr(mock_ros.load(module), message_type), topic, 10)
    mock_ros.spin(0.03)
    graph.sent.clear()
    graph.drive(0.1)
    assert not any(graph.speeds)
    assert "turtlebot3_node may be a real base" in graph.diagnosis
    assert not mock_ros.call("rl/start").success


def test_a_limit_that_the_guard_lacks_is_refused(mock_ros):
    graph = Driven(mock_ros, min_battery=0.3)
    graph.start("robot", min_battery=0.15)  # The default asks for nothing.
    mock_ros.spin(1)
    graph.kill("robot")
    graph.start("robot", max_run_time=2)
    with pytest.raises(UserError, match=r"max_run_time is 2.0 here, but the guard runs with 3600"):
        mock_ros.spin(1)


def test_a_real_base_is_not_started_while_the_simulated_one_comes_up(mock_ros):
    graph = Driven(mock_ros, base="sim")
    graph.kill("guard")
    graph.nodes["sim_base"].destroy_publisher(graph.nodes["sim_base"]._topics._collisions_out)
    graph.start("guard")  # What was sim_base now looks like hardware.
    newcomer = mock_ros.load("rclpy.node").Node("second_base")
    newcomer.create_publisher(graph.std.Int32, "collisions", 10)
    graph.drive(0.1)
    assert not any(graph.speeds)
    assert "may be a real base" in graph.diagnosis
