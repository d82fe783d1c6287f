"""The adapter alone, with the test in Gazebo's place. test/live/test_gazebo.py has the real one."""

import pytest

from support.maps import write_grid

START, ELSEWHERE = 0.25, 1.25  # x


class Bench:
    def __init__(self, ros, **changes):
        self.ros, self.stamp = ros, 0.0
        self.nav, self.geometry = ros.load("nav_msgs.msg"), ros.load("geometry_msgs.msg")
        self.std, self.scan = ros.load("std_msgs.msg"), ros.load("sensor_msgs.msg").LaserScan
        module = ros.load("rl_robot.ros.gazebo_base")
        self.messages = module.messages
        self.requests = ros.record(self.geometry.Pose, "gz/place")
        self.ticks = ros.record(self.std.Empty, "gz/tick")
        self.odometry, self.scans = (
            ros.record(self.nav.Odometry, "odom"),
            ros.record(self.scan, "scan"),
        )
        settings = {"base": "sim", "world": write_grid("S..G"), "bridge": "python"}
        module.GazeboBaseNode(settings | changes)
        ros.spin_until(lambda: self.ticks)

    def send(self, topic, message, stamp=None):
        if stamp is not None:
            message.header.stamp = self.messages.stamp_of(stamp)
        self.ros.publish(topic, message)
        self.ros.spin(0.001)

    def show(self, x, speed=0.0):
        self.stamp += 0.1
        pose = self.nav.Odometry()
        pose.pose.pose.position.x, pose.pose.pose.position.y = x, 0.25
        pose.twist.twist.linear.x = speed
        self.send("gz/odom", pose, self.stamp)

    def teleport(self):
        self.send("teleport", self.geometry.Pose(position=self.geometry.Point(x=START, y=0.25)))


def test_only_an_answer_to_the_newest_pose_hurries_the_world_on(mock_ros):
    bench = Bench(mock_ros)
    bench.show(START)
    bench.send("cmd_vel", bench.geometry.TwistStamped(), bench.stamp - 0.1)
    assert len(bench.ticks) == 1
    for _ in range(2):
        bench.send("cmd_vel", bench.geometry.TwistStamped(), bench.stamp)
    assert len(bench.ticks) == 2
    bench.show(START)
    mock_ros.spin(0.5)  # Unanswered, it goes on in real time, but waits for each tick's pose.
    assert len(bench.ticks) == 3
    mock_ros.spin(1)
    assert len(bench.ticks) == 4


def test_clock_speed_is_an_upper_limit(mock_ros):
    bench = Bench(mock_ros, clock_speed=2)
    began = mock_ros.time
    for ticks in range(1, 21):
        bench.show(START)
        bench.send("cmd_vel", bench.geometry.TwistStamped(), bench.stamp)
        mock_ros.spin_until(lambda ticks=ticks: len(bench.ticks) > ticks)
    assert mock_ros.time - began == pytest.approx(1.1, abs=0.11)


def test_a_teleport_is_confirmed_from_the_pose_and_nothing_stale_follows(mock_ros):
    bench = Bench(mock_ros)
    bench.show(ELSEWHERE, speed=0.1)
    bench.teleport()
    bench.show(ELSEWHERE, speed=0.05)
    assert bench.requests == []
    bench.show(ELSEWHERE)
    assert [bench.messages.pose_of(place).xy for place in bench.requests] == [(START, 0.25)]
    bench.odometry.clear()
    for _ in range(12):  # Gazebo has said yes, and done nothing.
        bench.show(ELSEWHERE)
        bench.send("gz/scan", bench.scan(), bench.stamp)
    assert len(bench.requests) == 2
    stale = bench.stamp
    bench.show(START, speed=-10.0)  # It takes the jump for motion.
    assert bench.odometry == []
    bench.show(START)
    bench.send("gz/scan", bench.scan(), stale)
    assert ([m.pose.pose.position.x for m in bench.odometry], bench.scans) == ([START], [])
    bench.send("gz/scan", bench.scan(), bench.stamp)
    assert len(bench.scans) == 1

    bench.teleport()  # A late repeat.
    bench.show(START + 0.02)
    assert (len(bench.requests), len(bench.odometry)) == (2, 2)
