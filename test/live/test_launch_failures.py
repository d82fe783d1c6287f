"""A base that keeps its last command is stopped, however `ros2 launch` or its nodes end."""

import signal
from contextlib import contextmanager

import pytest

pytest.importorskip("launch_ros", reason="`ros2 launch` comes only with a full ROS 2")

from support.launching import installed  # noqa: F401
from support.leftovers import leftovers
from support.maps import write_grid
from support.processes import (
    find_nodes,
    kill_together,
    start_process_group,
    wait_for_watchdog,
    wait_until_driving,
    wait_until_stopped,
)
from support.rig import Rig
from support.scenarios import imitation_of

ROBOT, BANDIT = ["robot.launch.py"], ["bandit.launch.py", "arms:=near, far via 2,0", "agent:=ucb"]


@contextmanager
def launch_driving_robot(directory, arguments):
    task = {"world": write_grid("S....G"), "cell_size": 4}
    with Rig(directory, imitation_of("turtlebot3") | task | {"clock_speed": 1}) as rig:
        rig.watch_base()
        rig.start("sim_base")
        command = ["ros2", "launch", "rl_robot", *arguments, "profile:=turtlebot3"]
        command += [f"{name}:={value}" for name, value in task.items()]
        with (
            (directory / "launch.log").open("w") as log,
            start_process_group([*command, f"namespace:={rig.namespace}"], stdout=log) as launch,
        ):
            rig.wait(lambda: rig.diagnosis, "the guard", timeout=120)
            wait_for_watchdog(rig)
            wait_until_driving(rig)
            yield rig, launch


def wait_until_only_base_remains(rig, launch):
    base = [rig.processes["sim_base"].pid]
    rig.wait(lambda: launch.poll() is not None and list(leftovers()) == base, "the nodes", 30)


@pytest.mark.parametrize("arguments", [ROBOT, BANDIT], ids=lambda arguments: arguments[0])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_signal_to_launch_stops_base_and_ends_nodes(tmp_path, arguments, ending):
    with launch_driving_robot(tmp_path, arguments) as (rig, launch):
        launch.send_signal(signal.Signals[ending])
        wait_until_stopped(rig)
        wait_until_only_base_remains(rig, launch)
        wait_until_stopped(rig)


@pytest.mark.parametrize(
    "names", [("guard", "robot"), ("guard", "robot", "watchdog")], ids=" ".join
)
def test_nodes_killed_together_stop_base(tmp_path, names):
    with launch_driving_robot(tmp_path, ROBOT) as (rig, launch):
        kill_together(find_nodes(*names))
        wait_until_stopped(rig, timeout=30)
        wait_until_only_base_remains(rig, launch)
    assert launch.returncode == 1


def test_nodes_run_under_launch_prefix_that_forks(tmp_path):
    with launch_driving_robot(tmp_path, [*ROBOT, "launch-prefix:=timeout 300"]) as (rig, launch):
        launch.kill()
        launch.wait()
        wait_until_stopped(rig)
        wait_until_only_base_remains(rig, launch)
