import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rl_robot import Settings, UserError, train
from rl_robot.config import overlaid, read_configs
from rl_robot.ros.graph import processes_of
from rl_robot.simulators.children import kept


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Starts with nothing installed."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))

    def add(program):
        Path(program).parent.mkdir(parents=True, exist_ok=True)
        Path(program).touch(0o755)

    return add


def processes(**settings):
    return {process.name: process for process in processes_of(Settings(base="sim", **settings))}


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"simulator": "turtlesim"}, "apt install ros-.*-turtlesim"),
        ({"simulator": "gazebo"}, "Gazebo is not installed.*ros-gz.*conda-forge"),
        (
            {"simulator": "gazebo", "pose_source": "amcl", "laser_zeros": True},
            "cannot imitate pose_source amcl, .*set pose_source to odom, laser_zeros to false",
        ),
    ],
)
def test_what_cannot_run_says_why(install, settings, advice):
    with pytest.raises(UserError, match=advice):
        processes(**settings)


def test_ros_gz_bridge_is_used_where_it_is_installed(install):
    install("gz")
    assert processes(simulator="gazebo")["gazebo_bridge"].command == ()
    with pytest.raises(UserError, match="ros_gz_bridge is not installed"):
        processes(simulator="gazebo", bridge="ros-gz")
    install("lib/ros_gz_bridge/parameter_bridge")
    assert "parameter_bridge" in str(processes(simulator="gazebo")["gazebo_bridge"].command)
    assert processes(simulator="gazebo", bridge="python")["gazebo_bridge"].command == ()


@pytest.mark.parametrize("simulator", ["turtlesim", "gazebo"])
def test_the_shipped_map_goes_only_with_the_shipped_world(simulator):
    shipped = read_configs([simulator])
    assert overlaid(shipped, {"world": "maze"})["prior"] == "maze-outline"
    assert "prior" not in overlaid(shipped, {"world": "office"})


@pytest.mark.parametrize("prior", [None, "maze-outline"])
def test_a_policy_gets_the_shipped_map_only_if_it_was_learned_on_it(prior):
    train("maze", prior=prior, episodes=1, out="policy")
    given = overlaid(read_configs(["gazebo"]), {"policy": "policy"})
    assert given.get("prior") == prior


# A wrapper and its child, both deaf to signals. Their output closes only when both are gone.
STUBBORN = kept("sh", "-c", "trap '' INT TERM; sleep 100 & echo up; wait")
PARENT = f"""
import time
from rl_robot.simulators.children import child
with child({STUBBORN!r}, {{}}):
    time.sleep(100)
"""


@pytest.mark.skipif(os.name != "posix", reason="it needs process groups")
@pytest.mark.parametrize(
    ("command", "ending"),
    [
        (STUBBORN, "SIGINT"),
        (STUBBORN, "SIGTERM"),
        (STUBBORN, "SIGKILL"),
        ((sys.executable, "-c", PARENT), "SIGKILL"),
    ],
    ids=["Ctrl-C", "terminated", "killed", "parent killed"],
)
def test_a_kept_program_leaves_nothing_behind(command, ending):
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert process.stdout.readline() == b"up\n"
    process.send_signal(signal.Signals[ending])
    assert process.communicate(timeout=60)[0] == b""


@pytest.mark.skipif(os.name != "posix", reason="it needs process groups")
def test_a_kept_programs_failure_is_passed_on():
    assert subprocess.run(kept("sh", "-c", "exit 7")).returncode == 7
