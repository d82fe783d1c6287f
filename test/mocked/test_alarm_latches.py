"""A stop holds until its own source releases it, or a person resets it."""

import threading
from pathlib import Path

import pytest

from support.driven import Driven

TOPICS = ["rl/estop", "bumper", "cliff"]


class Button:
    def __init__(self, ros, topic, latched=False, period=None):
        qos, self._type = ros.load("rclpy.qos"), ros.load("std_msgs.msg").Bool
        durability = qos.DurabilityPolicy["TRANSIENT_LOCAL" if latched else "VOLATILE"]
        self._ros, self._is_pressed = ros, False
        self.node = ros.load("rclpy").create_node("button")
        profile = qos.QoSProfile(depth=1, durability=durability)
        self._publisher = self.node.create_publisher(self._type, topic, profile)
        if period:
            self.node.create_timer(period, self._publish)

    def _publish(self):
        self._publisher.publish(self._type(data=self._is_pressed))

    def set_pressed(self, is_pressed):
        self._is_pressed = is_pressed
        self._publish()
        self._ros.spin(0.1)


@pytest.fixture(params=["kilted", "jazzy"])
def graph(request, mock_ros, monkeypatch):
    """Jazzy's rclpy does not report the publisher of a message."""
    if request.param == "jazzy":
        post = mock_ros._bus.post

        def post_without_publisher(subscription, sample):
            sample[1].pop("publisher_gid", None)
            post(subscription, sample)

        monkeypatch.setattr(mock_ros._bus, "post", post_without_publisher)
    graph = Driven(mock_ros)
    graph.arm()
    graph.drive(0.1)
    return graph


def can_start(graph):
    graph.ros.spin(1.5)
    return graph.ros.call("rl/start").success


def restart_guard(graph):
    graph.kill("guard")
    graph.start("guard")


def test_idle_button_does_not_release_service_stop(graph):
    Button(graph.ros, "rl/estop", period=0.1)
    assert graph.ros.call("rl/estop").success
    graph.drive(0.2, topic="cmd_vel_teleop")
    assert graph.base.velocity == (0, 0)
    assert not can_start(graph)
    assert "rl/reset" in graph.ros.call("rl/start").message
    assert graph.ros.call("rl/reset").success
    graph.drive(0.1)
    assert graph.base.velocity == (0, 0)
    assert can_start(graph)


@pytest.mark.parametrize("period", [None, 0.1])
@pytest.mark.parametrize("topic", TOPICS)
def test_sole_button_releases_its_own_stop(graph, topic, period):
    button = Button(graph.ros, topic, period=period)
    button.set_pressed(True)
    assert not can_start(graph)
    button.set_pressed(False)
    assert can_start(graph)


@pytest.mark.parametrize("period", [None, 0.1])
@pytest.mark.parametrize("topic", TOPICS)
def test_pressed_button_holds_against_idle_button_and_reset(graph, topic, period):
    Button(graph.ros, topic, period=0.05)
    graph.ros.spin(1)
    button = Button(graph.ros, topic, period=period)
    button.set_pressed(True)
    assert not can_start(graph)
    reply = graph.ros.call("rl/reset")
    assert (reply.success, topic in reply.message) == (False, True)
    button.set_pressed(False)
    graph.ros.spin(1.5)
    assert graph.ros.call("rl/reset").success
    assert can_start(graph)


@pytest.mark.parametrize("topic", TOPICS)
def test_stop_from_exited_publisher_needs_reset(graph, topic):
    first = Button(graph.ros, topic)
    first.set_pressed(True)
    first.node.destroy_node()
    second = Button(graph.ros, topic, period=0.1)
    second.set_pressed(False)
    assert not can_start(graph)
    assert graph.ros.call("rl/reset").success
    assert can_start(graph)


@pytest.mark.parametrize("topic", TOPICS)
def test_stale_latched_false_keeps_stored_stop(graph, topic):
    Button(graph.ros, topic, latched=True).set_pressed(False)
    button = Button(graph.ros, topic)
    button.set_pressed(True)
    button.node.destroy_node()
    for _ in range(2):
        restart_guard(graph)
        assert not can_start(graph)
    assert graph.ros.call("rl/reset").success
    restart_guard(graph)
    assert can_start(graph)


@pytest.mark.parametrize("states", [(True, False), (False, True)])
def test_new_guard_hears_every_latched_button(graph, states):
    graph.kill("guard")
    for is_pressed in states:
        Button(graph.ros, "rl/estop", latched=True).set_pressed(is_pressed)
    graph.start("guard")
    assert not can_start(graph)


def test_button_releases_its_stop_after_guard_restart(graph):
    button = Button(graph.ros, "rl/estop")
    button.set_pressed(True)
    restart_guard(graph)
    assert not can_start(graph)
    assert not graph.ros.call("rl/reset").success
    button.set_pressed(False)
    assert can_start(graph)


@pytest.mark.parametrize("content", [b"", b'{"latches": [{"ala', b"\xff\x00"])
def test_unreadable_stop_file_is_emergency_stop(graph, content):
    path = graph.nodes["guard"].own_file(".estop")
    graph.kill("guard")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    Button(graph.ros, "rl/estop", period=0.1)
    graph.start("guard")
    assert not can_start(graph)
    assert "emergency stop" in graph.diagnosis


def test_unwritable_stop_file_leaves_guard_running(graph):
    directory = graph.nodes["guard"].own_file(".estop").parent
    directory.parent.mkdir(parents=True, exist_ok=True)
    directory.write_text("a file in place of the directory")
    assert graph.ros.call("rl/estop").success
    graph.ros.spin_until(lambda: graph.logged("will not restore"))
    assert not can_start(graph)


def test_blocked_disk_does_not_delay_teleop_expiry(graph, monkeypatch):
    unblocked, make_directory = threading.Event(), Path.mkdir

    def block(*arguments, **options):
        assert threading.current_thread() is not threading.main_thread()
        unblocked.wait(60)
        make_directory(*arguments, **options)

    monkeypatch.setattr(Path, "mkdir", block)
    try:
        Button(graph.ros, "bumper").set_pressed(True)
        graph.drive(-0.1, seconds=0.3, topic="cmd_vel_teleop")
        assert graph.speeds[-1] == -0.1
        graph.ros.spin(0.7)
        assert graph.speeds[-1] == 0
    finally:
        unblocked.set()
