"""Under upstream's `ros2 launch`, with the package built by colcon and sourced."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="`ros2 launch` comes only with a full ROS 2")

from nav_msgs.msg import Odometry
from std_msgs.msg import String

from rl_robot import UserError
from rl_robot.simulators import programs
from support.gazebo import BRIDGES, why_not
from support.launching import installed, launch, launched  # noqa: F401
from support.leftovers import leftovers
from support.maps import write_grid
from support.rig import Rig
from support.scenarios import imitation_of


def test_sim_launch_ends_when_training_does():
    world = write_grid("...", ".#.", "...")
    ran = launch(
        "sim.launch.py",
        f"world:={world}",
        "start:=0,0",
        "goal:=2,2",
        "agent:=sarsa",
        "episodes:=3",
        "out:=run",
    )
    assert ran.returncode == 0, ran.stdout
    result = json.loads(Path("run/result.json").read_text())
    assert (result["agent"], result["episodes"], result["collisions"]) == ("sarsa", 3, 0)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("goal:=3,0", "in a wall"),
        ("alpha:=7", "alpha must be"),
        ("agnet:=sarsa", "mean 'agent'"),
        ("radius:=0.4", "mean 'robot_radius'"),
        ("guard:=false", "unknown launch argument 'guard'"),
        ("base:=hardware", "base is always sim"),
    ],
)
def test_a_bad_argument_fails_the_launch(argument, cause):
    ran = launch("sim.launch.py", argument)
    assert ran.returncode != 0
    assert cause in ran.stdout
    assert "Traceback" not in ran.stdout


def test_a_missing_gazebo_fails_the_launch_with_what_to_install(monkeypatch):
    for name, program in ("ros2", shutil.which("ros2")), ("python3", sys.executable):
        Path(name).write_text(f'#!/bin/sh\nexec "{program}" "$@"\n')
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    ran = launch("gazebo.launch.py")
    assert ran.returncode != 0
    assert "apt install ros-$ROS_DISTRO-ros-gz" in ran.stdout
    assert "Traceback" not in ran.stdout


def test_without_a_learner_the_robot_waits_for_one(tmp_path):
    with Rig(tmp_path, {}) as rig:
        states = []
        rig.listen(String, "rl/state", states.append)
        with launched("sim.launch.py", "learner:=false", f"namespace:={rig.namespace}"):
            rig.wait(lambda: len(states) > 10, "the robot to repeat itself")
    assert {json.loads(state.data)["step"] for state in states} == {0}
    assert json.loads(states[0].data)["world"]["reward"] == "steps"
    assert not Path("runs").exists()


def learn_round_a_wall(file, *arguments):
    world, prior = write_grid("S#G", "..."), write_grid("S.G", "...", name="prior.txt")
    task = f"world:={world}", f"prior:={prior}", "episodes:=5", "out:=run", "window:=false"
    ran = launch(file, *task, *arguments)
    assert ran.returncode == 0, ran.stdout
    result = json.loads(Path("run/result.json").read_text())
    assert (result["greedy_steps"], result["collisions"]) == (4, 0)
    assert leftovers() == {}


def require_turtlesim():
    try:
        programs.turtlesim()
    except UserError as error:
        pytest.skip(str(error))


def test_turtlesim_launch():
    require_turtlesim()
    learn_round_a_wall("turtlesim.launch.py")


@pytest.mark.parametrize("bridge", BRIDGES)
def test_gazebo_launch(bridge):
    if reason := why_not(bridge):
        pytest.skip(reason)
    learn_round_a_wall("gazebo.launch.py", f"bridge:={bridge}")


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("simulator", ["sim", "turtlesim", "gazebo"])
def test_an_interrupted_launch_leaves_no_process_behind(tmp_path, simulator, ending):
    if simulator == "turtlesim":
        require_turtlesim()
    if simulator == "gazebo" and (reason := why_not(None)):
        pytest.skip(reason)
    with Rig(tmp_path, {}) as rig:
        readings, file = [], f"{simulator}.launch.py"
        rig.listen(Odometry, "odom", readings.append)
        with launched(file, "window:=false", f"namespace:={rig.namespace}") as run:
            rig.wait(lambda: readings, "the simulator", 120)
            assert len(leftovers()) > 4
            run.send_signal(signal.Signals[ending])
            rig.wait(lambda: run.poll() is not None and not leftovers(), "every process to end")


def test_robot_launch_with_the_guard_on_board(tmp_path):
    world = write_grid("S.G")
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": world}) as rig:
        rig.start("sim_base")
        common = ["profile:=turtlebot3", f"world:={world}", f"namespace:={rig.namespace}"]
        laptop = [*common, "guard:=false", "episodes:=2", "out:=run"]
        with launched("guard.launch.py", *common):
            rig.wait(lambda: "not started" in rig.diagnosis, "the guard")
            first_guard = Path("launch.log").read_text().split("with pid [")[1].split("]")[0]
            os.kill(int(first_guard), signal.SIGKILL)  # The launch must bring it back.
            with launched("robot.launch.py", *laptop) as robot:
                rig.wait(lambda: rig.tend() or robot.poll() is not None, "the launch to end")
    assert robot.returncode == 0
    assert json.loads(Path("run/result.json").read_text())["homing_steps"] == 2


def test_rviz_gets_our_config_in_the_robots_namespace_and_may_close(tmp_path, monkeypatch):
    """A script stands in for RViz, and only notes how it was started."""
    stand_in = tmp_path / "bin" / "rviz2"
    stand_in.parent.mkdir()
    stand_in.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/started\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}")
    ran = launch("sim.launch.py", "world:=corridor", "episodes:=1", "rviz:=true", "out:=run")
    assert ran.returncode == 0, ran.stdout
    assert json.loads(Path("run/result.json").read_text())["finished"]
    words = Path("started").read_text().split()
    assert "rl/values" in Path(words[1]).read_text()
    assert (words[2:4], "__ns:=/sim" in words) == (["-f", "map"], True)
