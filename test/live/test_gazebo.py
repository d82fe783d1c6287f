"""Against real Gazebo, headless. REQUIRE_GAZEBO names the bridges whose absence is a failure."""

import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

REQUIRED = os.environ.get("REQUIRE_GAZEBO", "").split()
if not REQUIRED:
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import LaserScan

from rl_robot.robot.pose import Velocity
from rl_robot.ros import messages
from rl_robot.worlds.geometry import ranges_from
from rl_robot.worlds.plans import real_floor
from support.gazebo import BRIDGES, TruePose, follow_policy, gazebo_settings, why_not
from support.leftovers import leftovers
from support.maps import write_grid, write_map
from support.rig import Rig

RUN = [sys.executable, "-m", "rl_robot", "run", "gazebo", "--no-window", "--json"]


@pytest.fixture(params=BRIDGES)
def bridge(request):
    if reason := why_not(request.param):
        (pytest.fail if request.param in REQUIRED else pytest.skip)(reason)
    return request.param


def test_the_robot_finds_its_way_round_an_obstacle_that_its_map_lacks(bridge):
    world, prior = write_grid("S#G", "..."), write_grid("S.G", "...", name="prior.txt")
    task = ["--world", world, "--prior", prior, "--episodes", "2", "--bridge", bridge]
    ran = subprocess.run([*RUN, *task], stdout=subprocess.PIPE, check=True)
    result = json.loads(ran.stdout)
    assert (result["episodes"], result["greedy_steps"], result["collisions"]) == (2, 4, 0)
    assert leftovers() == {}


def test_a_policy_trained_in_process_stops_within_5_cm_of_each_stop_point(tmp_path, bridge):
    result = follow_policy(tmp_path, write_grid("S#G", "..."), bridge, episodes=2)
    assert (result["arrivals"], result["steps"], result["collisions"]) == (2, 8, 0)
    assert len(result["misses"]) == 8 and max(result["misses"]) < 0.05


def test_it_can_drive_home(tmp_path, bridge):
    settings = gazebo_settings(write_grid("S.G"), bridge, reset="drive", episodes=2)
    with Rig(tmp_path, settings) as rig:
        rig.start()
        result = rig.finish()
    assert (result["homing_steps"], result["collisions"]) == (2, 0)


def test_the_robot_stops_when_the_learner_is_killed(tmp_path, bridge):
    # One move is 8 m long, so only the learner's death can end it early.
    settings = gazebo_settings(write_grid("SG"), bridge, cell_size=8, clock_speed=2)
    with Rig(tmp_path, settings | {"laser_range": (0.05, 20)}) as rig:
        truth = TruePose(rig)
        rig.start()
        rig.wait(lambda: truth.pose and truth.velocity.forward > 0.25, "full speed", 120)
        rig.kill("learner")
        killed_at = truth.pose
        rig.wait(lambda: abs(truth.velocity.forward) < 1e-3, "the robot to stop")
        stopped_at, until = truth.pose, truth.stamp + 3
        rig.wait(lambda: truth.stamp > until, "3 s more of Gazebo's time")
        assert truth.pose.separation(stopped_at) < 0.01
        assert truth.pose.separation(killed_at) < 1


@pytest.mark.parametrize("specks", [False, True], ids=["boxes", "meshes"])
def test_laser_and_body_meet_the_walls_of_a_turned_nav2_map(tmp_path, bridge, specks):
    greys = np.full((40, 60), 254, np.uint8)
    greys[14:, 30:34] = 0  # Across the robot's way, at y = -0.5.
    greys[32::2, ::2] = 0 if specks else 254
    world = write_map(greys, origin=[1.0, -2.0, math.pi / 2])
    settings = gazebo_settings(world, bridge, start=(0.2, -1.2), goal=(0.2, 0.2))
    with Rig(tmp_path, settings) as rig:
        truth, scans = TruePose(rig), []
        rig.listen(LaserScan, "scan", scans.append)
        rig.start("gazebo", "gazebo_bridge", "gazebo_base")
        rig.wait(lambda: truth.pose and len(scans) > 1, "a scan", 120)
        scan = messages.scan_of(scans[-1])
        angles = truth.pose.yaw + scan.first_angle + scan.angle_step * np.arange(len(scan.ranges))
        expected = ranges_from(real_floor(rig.settings), truth.pose.xy, angles, scan.range_max)
        assert np.quantile(abs(scan.ranges - expected), 0.9) < 0.02  # Some beams graze a corner.
        assert (truth.pose.yaw, rig.collisions) == (pytest.approx(math.pi / 2, abs=0.01), 0)
        ram = messages.fill_command(TwistStamped(), Velocity(0.3, 0.0), 0.0)
        rig.wait(lambda: rig.publish("cmd_vel", ram) or rig.collisions, "a collision")
        until = truth.stamp + 2
        rig.wait(lambda: truth.stamp > until, "2 s of pushing")
        gap = -0.5 - truth.pose.position.imag
        assert gap == pytest.approx(rig.settings.robot_radius, abs=0.01)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_an_interrupted_run_leaves_no_process_behind(tmp_path, bridge, ending):
    with Rig(tmp_path, {}) as rig, Path("run.log").open("w") as log:
        truth = TruePose(rig)
        command = [*RUN, "--bridge", bridge, "--namespace", rig.namespace]
        rig.processes["run"] = run = subprocess.Popen(command, stderr=log, start_new_session=True)
        rig.wait(lambda: truth.pose, "Gazebo", 120)
        commands = leftovers().values()
        assert any("world.sdf" in command for command in commands)
        worker_count = sum("transport_worker.py" in command for command in commands)
        assert worker_count == (2 if bridge == "python" else 0)
        (os.killpg if ending == signal.SIGINT else os.kill)(run.pid, ending)
        rig.wait(lambda: run.poll() is not None and not leftovers(), "every process to end")
    assert "Traceback" not in rig.log("run")
