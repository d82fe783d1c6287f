import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rclpy.qos import QoSProfile
from std_msgs.msg import String

import rl_robot.envs  # noqa: F401
from rl_robot.experiments.records.record import Record
from support.episode_rows import read_rows
from support.maps import write_grid, write_slow_corridor
from support.mocked import QUICK
from support.rig import Rig

RL_ROBOT = [sys.executable, "-m", "rl_robot"]


def count_logged_outcomes():
    log = Path("run/transitions.jsonl")
    return log.read_text().count('"outcome"') if log.is_file() else 0


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.01)


def test_separately_started_nodes_avoid_a_slow_corridor_by_default(tmp_path):
    with Rig(tmp_path, write_slow_corridor() | QUICK | {"base": "sim", "episodes": 3}) as rig:
        rig.start()
        result = rig.finish()
    assert (result["reward"], result["greedy_steps"], result["collisions"]) == ("seconds", 11, 0)


def test_the_gymnasium_robot_keeps_its_cells_and_steps():
    with gymnasium.make("rl_robot/RosRobot-v0", world=write_grid("S.G"), base="sim") as robot:
        assert (robot.observation_space.n, robot.reset()[0]) == (3, 0)
        assert robot.step(1)[:3] == (1, -1, False)


def test_the_demos_first_trip_keeps_its_steps_after_sigterm_and_resume():
    command = [*RL_ROBOT, "demo", "--out", "run"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: count_logged_outcomes() >= 12)
        finally:
            process.send_signal(signal.SIGTERM)
    (interrupted,) = read_rows()
    assert (interrupted["episode"], interrupted["terminated"]) == (1, 0)
    assert interrupted["steps"] == json.loads(Path("run/result.json").read_text())["steps"]

    subprocess.run([*command, "--resume"], check=True, timeout=300)
    rows, result = read_rows(), json.loads(Path("run/result.json").read_text())
    assert [(row["episode"], row["terminated"]) for row in rows] == [(1, 0), (1, 1), (2, 1)]
    assert sum(row["steps"] for row in rows) == result["steps"]
    first_trip = Record.read(Path("run")).points[0]
    assert first_trip["steps"] >= result["optimal_steps"] + 12


def test_the_gymnasium_link_publishes_every_step_once(tmp_path):
    task = {"world": write_grid("S...G"), "base": "sim", "reward": "steps"}
    with Rig(tmp_path, task | QUICK) as rig:
        rows = []
        qos = QoSProfile(depth=10)
        rig.listen(String, "rl/episode", lambda message: rows.append(json.loads(message.data)), qos)
        rig.start("sim_base", "guard", "robot")
        with gymnasium.make("rl_robot/RosRobot-v0", namespace=rig.namespace) as robot:
            robot.reset()
            robot.step(1)
            rig.restart("robot")
            assert robot.step(1)[3]  # Truncated by the restart.
            robot.reset()
            robot.step(1)
            robot.step(1)
        rig.wait(lambda: len(rows) == 2, "both episodes", timeout=10)
    assert [(row["steps"], row["terminated"]) for row in rows] == [(1, False), (2, False)]
