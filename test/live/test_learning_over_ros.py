import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rl_robot import train
from rl_robot.experiments.records.episodes import read_episodes
from rl_robot.settings import AGENT_NAMES, LINEAR_AGENTS
from support.maps import public_routes, write_grid
from support.mocked import QUICK
from support.rig import Rig
from support.routes import drive_route
from support.scenarios import PROFILES, imitation_of
from support.soak import Soak

LOOP = ("S...", ".##.", "...G")
RL_ROBOT = [sys.executable, "-m", "rl_robot"]
needs_maps = pytest.mark.skipif(not public_routes(), reason="the public maps are absent")


def stored_q(folder):
    with np.load(Path(folder, "checkpoint.npz")) as checkpoint:
        return checkpoint["q"]


def test_the_demo_finds_its_way_round_the_shut_door_in_ten_robot_minutes():
    ran = subprocess.run([*RL_ROBOT, "demo", "--json"], stdout=subprocess.PIPE, check=True)
    result = json.loads(ran.stdout)
    assert result["greedy_cost"] <= 1.05 * result["optimal_cost"]
    assert result["robot_seconds"] < 600
    assert (result["collisions"], result["homing_steps"] > 30) == (0, True)


@pytest.mark.parametrize(
    ("agent", "order"),
    [
        ("q-learning", ("learner", "robot", "guard", "sim_base")),
        ("dyna-q", ("guard", "robot", "learner", "sim_base")),
        ("sarsa", ("sim_base", "robot", "learner", "guard")),
        *(
            pytest.param(agent, ("learner", "robot", "sim_base", "guard"), marks=pytest.mark.slow)
            for agent in AGENT_NAMES[3:-1]
        ),
    ],
)
def test_separate_processes_in_any_order_learn_the_same_table(tmp_path, agent, order):
    task = {"world": write_grid(*LOOP), "agent": agent, "seed": 5, "steps": 60}
    with Rig(tmp_path, task | QUICK | {"base": "sim"}) as rig:
        rig.start(*order[:-1])
        rig.wait(lambda: "waiting: no " in rig.log("robot"), "the robot to say what it lacks")
        rig.start(order[-1])
        assert rig.finish()["collisions"] == 0
    assert np.array_equal(stored_q("run"), train(**task).q)


@pytest.mark.parametrize(
    "agent", [LINEAR_AGENTS[1], pytest.param(LINEAR_AGENTS[0], marks=pytest.mark.slow)]
)
def test_a_linear_agent_learns_from_the_pose(tmp_path, agent):
    task = {"world": write_grid("S..", "..G"), "agent": agent, "steps": 60}
    with Rig(tmp_path, task | QUICK | {"base": "sim"}) as rig:
        rig.start()
        result = rig.finish()
    assert (result["greedy_steps"], result["collisions"]) == (3, 0)


@needs_maps
def test_a_policy_trained_on_a_real_floor_drives_its_route(tmp_path):
    result = drive_route(tmp_path, trips=1, noisy=False)
    assert (result["arrivals"], result["collisions"]) == (1, 0)
    assert result["steps"] == result["optimal_steps"]


@needs_maps
@pytest.mark.slow
def test_noise_shuts_no_door_on_a_real_floor(tmp_path):
    result = drive_route(tmp_path, trips=2, noisy=True)
    assert (result["arrivals"], result["collisions"], result["moves_found_shut"]) == (2, 0, 0)


@pytest.mark.parametrize(
    ("profile", "pose_source"),
    [
        *(pytest.param(name, "amcl", marks=pytest.mark.slow) for name in PROFILES),
        ("turtlebot4", "tf"),
        ("bwibot", "tf"),
    ],
)
def test_each_profile_learns_and_drives_itself_home(tmp_path, profile, pose_source):
    if pose_source == "tf":
        pytest.importorskip("tf2_ros", reason="tf2_ros comes only with a full ROS 2")
    task = {"world": write_grid("S.", "#G"), "cell_size": 1.2, "episodes": 2}
    with Rig(tmp_path, imitation_of(profile) | task | {"pose_source": pose_source}) as rig:
        # With TF, the laser's mounting must come from TF and not from the profile.
        unknown_mount = {"laser_pose": "0,0,0", "laser_upside_down": False}
        rig.start("sim_base", "learner")
        rig.start("guard", "robot", **unknown_mount if pose_source == "tf" else {})
        result = rig.finish(tended=True)
    assert (result["greedy_steps"], result["homing_steps"], result["collisions"]) == (2, 2, 0)


def test_a_short_soak(tmp_path):
    figures = Soak(tmp_path).run(moves=100, kills=4)
    assert (figures["collisions"], figures["lost"], figures["learned_less_completed"]) == (0, 0, 0)
    assert figures["obstacles"] > 0


def test_ctrl_c_ends_every_node_and_the_run_resumes():
    command = [*RL_ROBOT, "demo", "--world", write_grid(*LOOP), "--out", "run"]
    with subprocess.Popen([*command, "--episodes", "9999"], stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"episode 2/" in line)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()  # It ends once no child holds the pipe.
    assert process.returncode == 130
    subprocess.run([*RL_ROBOT, "demo", "--out", "run", "--resume", "--episodes", "9"], check=True)
    rows = read_episodes(Path("run/episodes.csv"))
    assert rows["episode"][rows["terminated"] == 1].tolist() == list(range(1, 10))
    assert rows["steps"].sum() == json.loads(Path("run/result.json").read_text())["steps"]


def test_a_node_names_a_bad_parameter():
    command = [sys.executable, "-m", "rl_robot.ros.process", "guard", "--ros-args"]
    ran = subprocess.run([*command, "-p", "max_sped:=1"], capture_output=True, text=True)
    assert ran.returncode == 2
    assert ran.stderr == "guard: error: unknown setting 'max_sped'; did you mean 'max_speed'?\n"
