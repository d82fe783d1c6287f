import pytest

from support.maps import two_rooms, write_map
from support.mocked import Graph


def problems(ros, base=None, told=None, prepare=lambda graph: None):
    task = {"world": write_map(two_rooms(0.6, 1.4)), "start": "0.75,0.75", "goal": "3,1"}
    graph = Graph(ros, [], base="hardware", clock_speed=1, **task)
    graph.start("sim_base", **base or {})
    prepare(graph)
    doctor = graph.start("doctor", **told or {})
    ros.spin_until(lambda: doctor.done)
    doctor.finish()
    assert graph.base.velocity == (0, 0)
    assert all(finding.fix for finding in doctor.findings if not finding.ok)
    return {finding.check: finding for finding in doctor.findings if not finding.ok}


def test_a_sound_robot_has_no_problem(mock_ros):
    assert problems(mock_ros, {"pose_source": "amcl"}, {"pose_source": "amcl"}) == {}


@pytest.mark.parametrize(
    ("base", "told", "check", "fix"),
    [
        ({"odom_topic": "wheels/odom"}, {}, "/odom", "set odom_topic to /wheels/odom"),
        ({"cmd_vel_topic": "base/cmd"}, {}, "/cmd_vel", "set cmd_vel_topic to /base/cmd"),
        ({}, {"scan_topic": "odom"}, "/odom", "set scan_topic to /scan"),
        ({"scan_rate": 1}, {}, "/scan rate", "scan_timeout"),
        ({"laser_dropout": 1}, {}, "laser returns", "uncover"),
        ({"laser_angles": "-0.5,0.5"}, {}, "laser view", "laser_pose"),
        ({"laser_pose": "0,0,2.5"}, {}, "laser against the map", "laser_pose"),
        ({}, {"robot_radius": 0.8}, "laser footprint", "laser_self_range"),
        ({}, {"pose_source": "amcl"}, "localisation", "start AMCL"),
        ({}, {"map_topic": "map"}, "/map", "start its node"),
        ({}, {"goal": "2,0.2"}, "start and goal", "correct"),
        ({}, {"odom_origin": "1.25,-0.5,0"}, "place on the map", "odom_origin"),
        ({}, {"hazard_topic": "hazards"}, "/hazards", "republisher"),
    ],
)
def test_each_fault_is_found_with_its_fix(mock_ros, base, told, check, fix):
    assert fix in problems(mock_ros, base, told)[check].fix


def test_a_rival_publisher_is_named(mock_ros):
    def rival(graph):
        mock_ros.publish("cmd_vel", graph.geometry.TwistStamped())

    assert problems(mock_ros, prepare=rival)["rival publishers"].detail == "test"


def test_a_map_that_is_not_latched_is_found(mock_ros):
    def volatile_map(graph):
        node = mock_ros.load("rclpy").create_node("mapper")
        node.create_publisher(mock_ros.load("nav_msgs.msg").OccupancyGrid, "map", 1)

    assert (
        "transient-local"
        in problems(mock_ros, {}, {"map_topic": "map"}, volatile_map)["/map QoS"].fix
    )


@pytest.mark.parametrize(
    ("name", "is_publishing", "is_problem"),
    [
        ("teleop_twist_joy_node", False, False),
        ("teleop_twist_joy_node", True, True),
        ("controller_server", False, True),
    ],
)
def test_only_idle_teleop_publisher_passes(mock_ros, name, is_publishing, is_problem):
    def add_publisher(graph):
        node, twist = mock_ros.load("rclpy").create_node(name), graph.geometry.TwistStamped
        publisher = node.create_publisher(twist, "cmd_vel", 1)
        if is_publishing:
            node.create_timer(0.1, lambda: publisher.publish(twist()))

    assert ("rival publishers" in problems(mock_ros, prepare=add_publisher)) == is_problem


@pytest.mark.parametrize("present", [False, True])
def test_empty_battery_fails_only_if_present(mock_ros, present):
    def add_battery(graph):
        battery = mock_ros.load("sensor_msgs.msg").BatteryState(present=present)
        node = mock_ros.load("rclpy").create_node("battery")
        publisher = node.create_publisher(type(battery), "battery_state", 1)
        node.create_timer(0.1, lambda: publisher.publish(battery))

    assert ("battery" in problems(mock_ros, prepare=add_battery)) == present


def test_create3_without_e_stop_service_fails(mock_ros):
    assert "republisher" in problems(mock_ros, {}, {"hazard_topic": "hazards"})["e_stop"].fix
