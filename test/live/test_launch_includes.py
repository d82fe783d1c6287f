"""A lab's own launch file includes ours, under upstream's `ros2 launch`."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

pytest.importorskip("launch_ros", reason="`ros2 launch` comes only with a full ROS 2")

from rl_robot.config import read_config
from support.launching import installed  # noqa: F401
from support.leftovers import leftovers
from support.maps import write_grid
from support.processes import find_nodes, kill_together, start_process_group
from support.rig import Rig
from support.scenarios import imitation_of

_TEMPLATE = """
from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import *
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import *

def include(file, **arguments):
    path = get_package_share_directory("rl_robot") + f"/launch/{{file}}.launch.py"
    return IncludeLaunchDescription(path, launch_arguments=arguments.items())

def generate_launch_description():
    return LaunchDescription([{actions}])
"""
_DRIVER = "ExecuteProcess(cmd=['sleep', '613'])"  # Stands for the lab's base driver.
_SHORT_RUN = "include('sim', world='corridor', episodes='1', out='run')"


def write_launch_file(*actions):
    Path("lab.launch.py").write_text(_TEMPLATE.format(actions=", ".join(actions)))
    return ["ros2", "launch", "./lab.launch.py"]


def run_launch_file(*actions):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(write_launch_file(*actions), **options, timeout=200)


@contextmanager
def start_launch_file(*actions):
    with (
        Path("launch.log").open("w") as log,
        start_process_group(write_launch_file(*actions), stdout=log) as launch,
    ):
        yield launch


def read_finished_run(directory, completed):
    assert completed.returncode == 0, completed.stdout
    assert json.loads(Path(directory, "result.json").read_text())["finished"], completed.stdout
    return read_config(Path(directory, "config.yaml"))


def test_parent_arguments_are_not_ours():
    parents = {"autostart": "true", "use_namespace": "true", "world": "depot.sdf", "area": "lab2"}
    declarations = [
        f"DeclareLaunchArgument({k!r}, default_value={v!r})" for k, v in parents.items()
    ]
    completed = run_launch_file(
        *declarations, "PushRosNamespace('lab')", "include('sim', episodes='1', out='run')"
    )
    assert read_finished_run("run", completed)["world"] == "office"
    assert "lab.sim.learner" in completed.stdout


def test_our_arguments_do_not_leak_into_parent():
    completed = run_launch_file(
        _SHORT_RUN,
        "DeclareLaunchArgument('config', default_value='the default of the parent')",
        "LogInfo(msg=LaunchConfiguration('config'))",
    )
    assert "the default of the parent" in completed.stdout


def test_second_include_inherits_nothing_from_first():
    world = f"world='{write_grid('S..G')}'"
    completed = run_launch_file(
        f"include('sim', {world}, namespace='a', episodes='1', goal='1,0', max_speed='1', out='a')",
        f"include('sim', {world}, namespace='b', episodes='3')",
    )
    (second_directory,) = Path("runs").iterdir()
    first, second = (read_finished_run(path, completed) for path in ("a", second_directory))
    assert (first["goal"], second["goal"], second["max_speed"]) == ((1, 0), (3, 0), 0.3)


def test_parent_parameters_are_ignored_except_limits():
    Path("parent.yaml").write_text("/**: {ros__parameters: {robot_model: burger, agent: x}}")
    completed = run_launch_file(
        "SetParameter('robot_name', 'bender')",
        "SetParameter('world', 'depot.sdf')",
        "SetParameter('max_speed', 0.25)",
        "SetParameter('max_turn_rate', 9.0)",
        "SetParameter('episodes', 7)",
        "SetParametersFromFile('parent.yaml')",
        "include('sim', episodes='1', out='run', max_turn_rate='1')",
    )
    settings = read_finished_run("run", completed)
    assert (settings["world"], settings["max_speed"]) == ("office", 0.25)
    assert (settings["max_turn_rate"], settings["episodes"]) == (1, 1)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["DeclareLaunchArgument('max_speed', default_value='0.1')", _SHORT_RUN], "pass max_speed"),
        (
            [
                "DeclareLaunchArgument('max_speed', default_value='0.1')",
                "include('guard', max_speed=LaunchConfiguration('max_speed'))",
                "include('robot', guard='false')",
            ],
            "pass max_speed",
        ),
        (["include('sim', max_sped='0.1')"], "did you mean 'max_speed'"),
    ],
)
def test_limit_that_would_be_dropped_fails_launch(actions, cause):
    completed = run_launch_file(*actions)
    assert (completed.returncode, cause in completed.stdout) == (1, True), completed.stdout


@pytest.mark.parametrize(
    "included",
    [
        _SHORT_RUN,
        f"TimerAction(period=0.1, actions=[{_SHORT_RUN}])",
        "include('sim', goal='3,0')",  # The nodes fail, as the goal is in a wall.
        "include('bandit', config='two-arms', steps='20')",
    ],
    ids=["success", "delayed", "failure", "bandit"],
)
def test_end_of_our_run_leaves_parent_running(tmp_path, included):
    with Rig(tmp_path, {}) as rig, start_launch_file(_DRIVER, included) as launch:

        def have_our_nodes_ended():
            log = Path("launch.log").read_text()
            exit_count = log.count("process has finished") + log.count("process has died")
            return exit_count and exit_count >= log.count("process started") - 1

        rig.wait(have_our_nodes_ended, "our nodes to end", timeout=120)
        assert launch.poll() is None
        assert "sleep 613 " in leftovers().values()


def test_restarted_guard_keeps_namespace_and_use_sim_time(tmp_path):
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": "corridor"}) as rig:
        rig.start("sim_base")
        guard = "include('guard', profile='turtlebot3', world='corridor', use_sim_time='true')"
        with start_launch_file(f"GroupAction([PushRosNamespace('{rig.namespace}'), {guard}])"):
            rig.arm()
            rig.wait(lambda: rig.diagnosis == "ready", "the first guard")
            kill_together(find_nodes("guard"))
            rig.wait(lambda: "not started" in rig.diagnosis, "the new guard")
            assert rig.get_parameter("guard", "use_sim_time").bool_value


def test_tf_is_read_in_namespace_by_nodes_and_doctor(tmp_path):
    pytest.importorskip("tf2_ros", reason="it comes only with a full ROS 2")
    settings = imitation_of("turtlebot3") | {"world": write_grid("S.G"), "pose_source": "tf"}
    with Rig(tmp_path, settings) as rig:
        rig.start("sim_base")
        rig.wait(lambda: rig.probe.count_publishers("tf"), "TF in the namespace, as Nav2 has it")
        doctor = [sys.executable, "-m", "rl_robot", "doctor", "turtlebot3", "--json"]
        doctor += ["--pose-source", "tf", "--world", "office", "--namespace", rig.namespace]
        findings = json.loads(subprocess.run(doctor, capture_output=True).stdout)["findings"]
        assert [finding["ok"] for finding in findings if finding["check"] == "localisation"] == [1]
        arguments = f"world='{settings['world']}', pose_source='tf', episodes='1', out='run'"
        robot = f"include('robot', profile='turtlebot3', {arguments})"
        with start_launch_file(f"PushRosNamespace('{rig.namespace}')", robot) as launch:
            rig.wait(lambda: rig.tend() or launch.poll() is not None, "the run", timeout=120)
    assert json.loads(Path("run/result.json").read_text())["finished"]


def test_rviz_gets_tf_remappings_and_use_sim_time(tmp_path, monkeypatch):
    """A script stands in for RViz, and records its arguments."""
    script = tmp_path / "bin" / "rviz2"
    script.parent.mkdir()
    script.write_text('#!/bin/sh\necho "$@" > started\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    robot = "include('robot', namespace='lab', rviz='true', world='corridor', patience='1')"
    run_launch_file("DeclareLaunchArgument('use_sim_time', default_value='True')", robot)
    words = Path("started").read_text().split()
    assert set(words) >= {"__ns:=/lab", "/tf:=tf", "/tf_static:=tf_static"}
    parameters = yaml.safe_load(Path(words[words.index("--params-file") + 1]).read_text())
    assert parameters["/**"]["ros__parameters"] == {"use_sim_time": True}
