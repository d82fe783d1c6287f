"""A base that keeps its last command is stopped, whichever processes die or block."""

import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import Twist, TwistStamped

from rl_robot.robot.pose import STILL, Velocity
from rl_robot.ros import messages
from rl_robot.ros.runner import node_command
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

RL_ROBOT = sys.executable, "-m", "rl_robot"


@pytest.fixture
def rig(tmp_path):
    task = {"world": write_grid("S....G"), "cell_size": 4, "clock_speed": 1}
    with Rig(tmp_path, imitation_of("turtlebot3") | task) as rig:
        rig.watch_base()
        rig.start("sim_base")
        yield rig


@contextmanager
def run_command(rig):
    command = [*RL_ROBOT, "run", "turtlebot3", "--world", str(rig.settings.world)]
    command += ["--cell-size", "4", "--namespace", rig.namespace]
    with (rig.folder / "run.log").open("w") as log, start_process_group(command, stderr=log) as run:
        rig.wait(lambda: rig.diagnosis, "the guard", timeout=120)
        wait_for_watchdog(rig)
        wait_until_driving(rig)
        yield run


@pytest.mark.parametrize(
    "names", [("guard", "robot"), ("guard", "robot", "watchdog")], ids=" ".join
)
def test_nodes_killed_together_stop_base(rig, names):
    with run_command(rig) as run:
        kill_together(find_nodes(*names))
        wait_until_stopped(rig, timeout=30)
        rig.wait(lambda: run.poll() is not None, "the parent to exit")
    assert run.returncode == 1


def test_killed_process_group_stops_base_and_leaves_no_process(rig):
    with run_command(rig) as run:
        os.killpg(run.pid, signal.SIGKILL)
        wait_until_stopped(rig)
    rig.wait(lambda: list(leftovers()) == [rig.processes["sim_base"].pid], "the watchdog to exit")


def drive_by_teleop(rig):
    rig.commands.clear()
    command = messages.fill_command(TwistStamped(), Velocity(0.05, 0), stamp=0)

    def is_obeyed():
        rig.publisher(TwistStamped, "cmd_vel_teleop").publish(command)
        return rig.commands and rig.commands[-1][1] != STILL

    rig.wait(is_obeyed, "teleop to reach the base", timeout=20)


@pytest.mark.parametrize("failure", [signal.SIGSTOP, signal.SIGKILL], ids=lambda item: item.name)
def test_teleop_expires_when_lone_guard_fails(rig, failure):
    rig.start("guard")
    wait_for_watchdog(rig)
    drive_by_teleop(rig)
    rig.processes["guard"].send_signal(failure)
    wait_until_stopped(rig)


def test_guard_ends_with_its_watchdog(rig):
    rig.start("guard")
    wait_for_watchdog(rig)
    drive_by_teleop(rig)
    kill_together(find_nodes("watchdog"))
    rig.wait(lambda: rig.processes["guard"].poll() is not None, "the guard to exit", timeout=20)
    wait_until_stopped(rig)
    assert "the watchdog node ended" in rig.log("guard")


def create_blocked_terminal():
    """A terminal, and a function that stops its output as Ctrl-S does."""
    controller, terminal = pty.openpty()
    return controller, terminal, lambda: termios.tcflow(terminal, termios.TCOOFF)


def create_blocked_pipe():
    reader, writer = os.pipe()

    def fill():
        filler = os.open(f"/proc/self/fd/{writer}", os.O_WRONLY | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            while True:
                os.write(filler, b"x")
        os.close(filler)

    return reader, writer, fill


@pytest.mark.parametrize("create_output", [create_blocked_terminal, create_blocked_pipe])
def test_guard_works_while_its_output_is_blocked(rig, create_output):
    reader, writer, block = create_output()
    for descriptor in reader, writer:
        rig.at_exit.callback(os.close, descriptor)
    command = node_command("guard", rig.given, ["-r", f"__ns:={rig.namespace}"])
    rig.processes["guard"] = guard = subprocess.Popen(command, stdout=writer, stderr=writer)
    rig.arm()
    block()
    drive_by_teleop(rig)  # The guard logs this stop.
    rig.wait(lambda: "a person is driving" in rig.diagnosis, "the diagnosis", timeout=10)
    wait_until_stopped(rig)
    drive_by_teleop(rig)
    assert rig.require_reply("rl/estop").success
    wait_until_stopped(rig)
    guard.terminate()
    rig.wait(lambda: guard.poll() == 0, "the guard to exit", timeout=20)


@pytest.mark.parametrize("message_type", [Twist, TwistStamped])
def test_demo_sends_nothing_to_foreign_subscriber(tmp_path, message_type):
    with Rig(tmp_path, {}) as rig:
        received = []
        rig.listen(message_type, "cmd_vel", received.append)
        command = [*RL_ROBOT, "demo", "--world", "corridor", "--episodes", "1", "--out", "demo"]
        with start_process_group([*command, "--namespace", rig.namespace]) as demo:
            rig.wait(lambda: received or demo.poll() is not None, "the demo", timeout=120)
    assert (received, demo.returncode, Path("demo/result.json").exists()) == ([], 0, True)
