"""A TurtleBot4: its e_stop service, and the timing of its recorded odometry."""

import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from rl_robot.config import read_configs
from rl_robot.testing.messages import define, define_service
from support.driven import Driven
from support.maps import ROOT, write_grid
from support.mocked import Graph

BAG = ROOT.parent / "shared" / "recordings" / "turtlebot4-bag"
EStop = define_service("EStop", "e_stop_on:bool", "success:bool message:str")


class Create3:
    def __init__(self, ros, succeeds=True):
        self.requests, self.succeeds = [], succeeds
        self.node = ros.load("rclpy").create_node("motion_control")
        self.node.create_service(EStop, "e_stop", self._respond)

    def _respond(self, request, response):
        self.requests.append(request.e_stop_on)
        response.success = self.succeeds
        return response


@pytest.fixture
def graph(mock_ros, monkeypatch):
    hazards = define("irobot_create_msgs/msg/HazardDetectionVector", "detections:list")
    modules = {
        "irobot_create_msgs": SimpleNamespace(),
        "irobot_create_msgs.msg": SimpleNamespace(HazardDetection=0, HazardDetectionVector=hazards),
        "irobot_create_msgs.srv": SimpleNamespace(EStop=EStop),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    graph = Driven(mock_ros, hazard_topic="hazard_detection")
    graph.arm()
    return graph


def test_service_engages_e_stop_until_reset(graph):
    base = Create3(graph.ros)
    assert graph.ros.call("rl/estop").success
    graph.ros.spin(3)
    assert base.requests == [True]
    assert graph.ros.call("rl/reset").success
    graph.ros.spin(3)
    assert base.requests == [True, False]


def test_e_stop_outlasts_button_and_guard_until_reset(graph):
    base = Create3(graph.ros)
    for is_pressed in True, False:
        graph.ros.publish("rl/estop", graph.std.Bool(data=is_pressed))
        graph.ros.spin(2)
    graph.kill("guard")
    graph.start("guard")
    graph.ros.spin(2)
    assert "rl/reset" in graph.ros.call("rl/start").message
    assert set(base.requests) == {True}
    assert graph.ros.call("rl/reset").success
    assert base.requests[-1] is False


def test_unconfirmed_release_is_reported_and_not_sent_late(graph):
    graph.ros.call("rl/estop")
    reply = graph.ros.call("rl/reset")
    assert (reply.success, "call again" in reply.message) == (False, True)
    base = Create3(graph.ros)
    graph.ros.spin(2)
    assert base.requests == []


def test_start_does_not_release_foreign_e_stop(graph):
    base = Create3(graph.ros)
    graph.ros.call("rl/pause")
    graph.arm()
    graph.ros.spin(2)
    assert base.requests == []


def test_missing_e_stop_is_reported_and_called_once_available(graph):
    graph.drive(0.1)
    reply = graph.ros.call("rl/estop")
    assert (reply.success, "may still move" in reply.message) == (False, True)
    assert graph.speeds[-1] == 0
    base = Create3(graph.ros)
    graph.ros.spin(2)
    assert base.requests == [True]


def test_refused_e_stop_is_reported_and_repeated(graph):
    base = Create3(graph.ros, succeeds=False)
    assert not graph.ros.call("rl/estop").success
    graph.ros.spin(2)
    assert base.requests[:3] == [True] * 3


def test_e_stop_is_engaged_again_after_guard_or_base_restart(graph):
    base = Create3(graph.ros)
    graph.ros.call("rl/estop")
    graph.kill("guard")
    graph.start("guard")
    graph.ros.spin(1)
    assert base.requests == [True, True]
    base.node.destroy_node()
    graph.ros.spin(1)
    rebooted = Create3(graph.ros)
    graph.ros.spin(1)
    assert rebooted.requests == [True]


def read_odometry_gaps():
    if not BAG.is_dir():
        pytest.skip("../shared/recordings is absent")
    query = (
        "SELECT timestamp FROM messages JOIN topics ON topics.id = topic_id WHERE name = '/odom'"
    )
    uri = f"{next(BAG.glob('*.db3')).as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as bag:
        return np.diff(sorted(stamp for (stamp,) in bag.execute(query))) / 1e9


@pytest.mark.parametrize("source", ["constant", "recording"])
def test_odometry_gaps_neither_stop_robot_nor_fail_doctor(mock_ros, source):
    gaps = [0.05, 0.05, 0.05, 0.299] * 100 if source == "constant" else read_odometry_gaps()
    profile = read_configs(["turtlebot4"]) | {"hazard_topic": None, "clock_speed": 1}
    task = {"world": write_grid("S" + "." * 30 + "G"), "cell_size": 1.0, "base": "hardware"}
    graph = Graph(mock_ros, ["guard", "robot", "learner"], **profile | task)
    graph.start("sim_base", odom_topic="undelayed_odom")
    odometry = mock_ros.load("nav_msgs.msg").Odometry
    undelayed = mock_ros.record(odometry, "undelayed_odom")
    statuses = mock_ros.record(graph.std.String, "rl/guard")
    mock_ros.spin_until(lambda: undelayed)

    def relay_odometry(intervals):
        for interval in intervals:
            mock_ros.spin(interval)
            mock_ros.publish("odom", undelayed[-1])
            yield

    assert any(mock_ros.call("rl/start").success for _ in relay_odometry([0.05] * 100))
    list(relay_odometry([0.05] * 20))
    graph.arm()
    list(relay_odometry([0.05] * 20))
    statuses.clear()
    doctor = graph.start("doctor")
    list(relay_odometry(gaps))
    doctor.finish()
    assert graph.base.pose.position.real > 8
    assert [status.data for status in statuses if '"reason"' in status.data] == []
    assert next(finding for finding in doctor.findings if finding.check == "/odom rate").ok
