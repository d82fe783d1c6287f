"""Every fault that must stop the base, done to a moving robot on real rclpy."""

import array
import math
import signal
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool

from rl_robot import train
from rl_robot.robot.pose import STILL
from rl_robot.ros import messages
from support.rig import Rig
from support.scenarios import imitation_of

_DEADLINE = 2.5  # s. A move takes longer, so its own ending cannot pass for a stop.
_LINKS = ("odom", "scan", "amcl_pose", "rl/cmd_vel", "rl/guard")


@contextmanager
def robot_on_a_long_corridor(profile, folder):
    """It follows a policy, so that it drives straight for as long as the faults last."""
    corridor = Path(folder, "corridor.txt")
    corridor.write_text("S" + "." * 150 + "G")
    task = {"world": corridor, "cell_size": 1.5}
    train(**task, out=Path(folder, "policy"))
    settings = imitation_of(profile) | task | {"clock_speed": 1}
    with Rig(folder, settings | {"policy": Path(folder, "policy"), "learn": False}, _LINKS) as rig:
        rig.watch_base()
        for topic in ("rl/estop", "bumper", "cliff"):  # Discovery is no part of the time to stop.
            rig.publisher(Bool, topic)
        rig.publisher(BatteryState, "battery_state")
        rig.start()
        yield rig


def seconds_to_stop(rig, name):
    """From the fault showing until a zero, after which no motion is commanded."""
    _get_moving(rig)
    rig.commands.clear()
    with FAULTS[name](rig) as (shows_at, diagnosis):
        rig.wait(lambda: rig.commands and rig.commands[-1][1] == STILL, "a zero", _DEADLINE)
        rig.wait(lambda: diagnosis in rig.diagnosis, f"the diagnosis '{diagnosis}'", timeout=10)
        quiet_from = time.monotonic()
        rig.wait(lambda: time.monotonic() > quiet_from + 0.3, "a further 0.3 s of commands")
        assert rig.commands[-1][1] == STILL, "the base was told to move again"
        moving = [at for at, velocity in rig.commands if velocity != STILL]
        stopped_at = min(at for at, _ in rig.commands if at > max(moving, default=0))
    return stopped_at - shows_at


def _get_moving(rig):
    def is_driving():
        rig.tend()
        if not rig.commands or time.monotonic() - rig.commands[-1][0] > 0.1:
            return False
        # Speeding up, so that the zero that ends a move is still seconds away.
        speeds = [velocity.forward for _, velocity in rig.commands[-2:]]
        return len(speeds) == 2 and 0 < speeds[0] < speeds[1]

    rig.commands.clear()
    rig.wait(is_driving, "the robot to drive")


@contextmanager
def _cut(rig, links, diagnosis, timeout=None):
    for link in links:
        rig.links[link].cut = True
    yield time.monotonic() + (getattr(rig.settings, timeout) if timeout else 0), diagnosis
    for link in links:
        rig.links[link].cut = False


@contextmanager
def _alter(rig, link, change, diagnosis):
    first = []
    rig.links[link].alter = lambda message: (first.append(time.monotonic()), change(message))
    rig.wait(lambda: first, f"a message on {link}")
    yield first[0], diagnosis
    rig.links[link].alter = None


def _fill_scan(value, message):
    message.ranges = array.array("f", [value] * len(message.ranges))


def _spoil_command(message):
    message.twist.angular.z = math.nan


def _shift_fix(message):
    message.pose.pose.position.x += 1.0


@contextmanager
def _jump(rig):
    with _alter(rig, "amcl_pose", _shift_fix, "jumped") as showing:
        yield showing
    for node in ("guard", "robot"):  # Or the next true fix would be a second jump, in a later test.
        rig.restart(node)


@contextmanager
def _signal(rig, topic, on, off, diagnosis):
    rig.publish(topic, on)
    yield time.monotonic(), diagnosis
    rig.publish(topic, off)


@contextmanager
def _low_battery(rig):
    """A base repeats its battery's state, and the guard listens for it best-effort."""
    reading = BatteryState(percentage=0.01)

    def repeat():
        rig.publisher(BatteryState, "battery_state").publish(reading)
        rig.after(0.05, repeat)

    repeat()
    yield time.monotonic(), "low battery"
    reading.percentage = 100.0


@contextmanager
def _pause(rig):
    asked_at = time.monotonic()
    assert rig.call("rl/pause").success
    yield asked_at, "paused"


@contextmanager
def _teleop(rig):
    rig.publish("cmd_vel_teleop", messages.fill_command(rig.twist_type(), STILL, 0))
    yield time.monotonic(), "a person is driving"


@contextmanager
def _run_time_limit(rig):
    rig.kill("guard")
    rig.start("guard", max_run_time=1)
    rig.arm()
    over_at = time.monotonic() + 1
    rig.commands.clear()
    rig.wait(lambda: any(velocity != STILL for _, velocity in rig.commands), "motion")
    yield over_at, "max_run_time"
    rig.restart("guard")


@contextmanager
def _freeze(rig, node, diagnosis, timeout=None):
    rig.processes[node].send_signal(signal.SIGSTOP)
    yield time.monotonic() + (getattr(rig.settings, timeout) if timeout else 0), diagnosis
    rig.processes[node].send_signal(signal.SIGCONT)


@contextmanager
def _end(rig, node, how):
    rig.processes[node].send_signal(how)
    yield time.monotonic(), ""
    rig.wait(lambda: rig.processes[node].poll() is not None, f"the {node} node to end")
    assert "Traceback" not in rig.log(node)
    rig.restart(node)


def _alarm(topic, diagnosis):
    return partial(_signal, topic=topic, on=Bool(data=True), off=Bool(), diagnosis=diagnosis)


FAULTS = {
    "stale commands": partial(_cut, links=["rl/cmd_vel"], diagnosis="commands have ceased"),
    "cut link": partial(_cut, links=["rl/cmd_vel", "rl/guard"], diagnosis=""),
    "silent odometry": partial(_cut, links=["odom"], diagnosis="odometry"),
    "silent laser": partial(_cut, links=["scan"], diagnosis="scan", timeout="scan_timeout"),
    "blind laser": partial(
        _alter, link="scan", change=partial(_fill_scan, math.inf), diagnosis="blind"
    ),
    "sudden obstacle": partial(
        _alter, link="scan", change=partial(_fill_scan, -math.inf), diagnosis=""
    ),
    "command not finite": partial(
        _alter, link="rl/cmd_vel", change=_spoil_command, diagnosis="not finite"
    ),
    "localisation jump": _jump,
    "emergency stop": _alarm("rl/estop", "emergency stop"),
    "bumper": _alarm("bumper", "bumper"),
    "cliff": _alarm("cliff", "cliff"),
    "low battery": _low_battery,
    "pause": _pause,
    "teleop": _teleop,
    "run-time limit": _run_time_limit,
    "stalled clock": partial(_freeze, node="sim_base", diagnosis="odometry"),
    "frozen guard": partial(_freeze, node="guard", diagnosis=""),
    **{
        f"{how.name} guard": partial(_end, node="guard", how=how)
        for how in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    },
    **{
        f"kill -9 {node}": partial(_end, node=node, how=signal.SIGKILL)
        for node in ("guard", "learner", "robot", "sim_base")
    },
}
