import signal
import subprocess
import sys

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

from rl_robot.robot.pose import STILL, Velocity
from rl_robot.ros import messages
from support.rig import Rig
from support.scenarios import imitation_of

# The guard alone, with Numba barred, and a bug that strikes on the first bumper signal.
BUGGY_GUARD = """
import sys
sys.modules["numba"] = None
from rl_robot.robot.guard import Guard
from rl_robot.ros.process import main
Guard.on_alarm = lambda guard, name, active: 1 / (name != "bumper")
sys.exit(main("guard"))
"""


@pytest.mark.parametrize(
    "ending", ["exception", "SIGINT", "SIGTERM", "SIGHUP", "SIGTSTP", "SIGQUIT"]
)
def test_a_lone_guard_delivers_a_zero_as_it_ends(tmp_path, ending):
    settings = imitation_of("turtlebot3") | {"world": "corridor", "clock_speed": 1}
    with Rig(tmp_path, settings) as rig:
        rig.watch_base()
        rig.start("sim_base")
        rig.start("guard", program=["-c", BUGGY_GUARD])
        rig.arm()
        forward = messages.fill_command(TwistStamped(), Velocity(0.05, 0), stamp=0)

        def keep_driving():
            rig.publisher(TwistStamped, "rl/cmd_vel").publish(forward)
            rig.after(0.05, keep_driving)

        keep_driving()
        rig.wait(lambda: rig.commands and rig.commands[-1][1] != STILL, "motion")
        if ending == "exception":
            rig.publish("bumper", Bool(data=False))
        else:
            rig.processes["guard"].send_signal(getattr(signal, ending))
        rig.wait(lambda: rig.processes["guard"].poll() is not None, "the guard to end")
        rig.wait(lambda: rig.commands[-1][1] == STILL, "the zero", timeout=5)
        assert ("ZeroDivisionError" in rig.log("guard")) == (ending == "exception")


def test_teleop_may_change_its_type(tmp_path):
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": "office", "clock_speed": 1}) as rig:
        rig.watch_base()
        rig.start("sim_base", "guard")
        for kind, turn in (Twist, 0.1), (TwistStamped, -0.1):
            teleop = rig.probe.create_publisher(kind, "cmd_vel_teleop", 1)

            def obeyed(teleop=teleop, kind=kind, turn=turn):
                teleop.publish(messages.fill_command(kind(), Velocity(0, turn), stamp=0))
                return rig.commands and rig.commands[-1][1].turn == turn

            rig.wait(obeyed, f"{kind.__name__} to reach the base", timeout=20)
            rig.probe.destroy_publisher(teleop)


def test_a_create_3_hazard_stops_the_guard(tmp_path):
    types = pytest.importorskip("irobot_create_msgs.msg", reason="it comes only with a TurtleBot4")
    with Rig(tmp_path, imitation_of("turtlebot4") | {"clock_speed": 1}) as rig:
        rig.start("sim_base", "guard", world="office", hazard_topic="hazards")
        rig.arm()
        cliff = types.HazardDetection(type=types.HazardDetection.CLIFF)
        rig.publish("hazards", types.HazardDetectionVector(detections=[cliff]))
        rig.wait(lambda: "cliff hazard" in rig.diagnosis, "the stop")
        assert not rig.call("rl/start").success


def test_the_doctor_passes_a_sound_robot_and_fails_a_wrong_profile(tmp_path):
    with Rig(tmp_path, imitation_of("turtlebot4") | {"clock_speed": 1}) as rig:
        rig.start("sim_base")
        rig.wait(lambda: rig.probe.count_publishers("odom"), "the base")
        doctor = [sys.executable, "-m", "rl_robot", "doctor", "--namespace", rig.namespace]
        doctor += ["turtlebot3", "--world", "office"]
        sound = subprocess.run([*doctor, "--laser-pose", "-0.04,0,1.5708"], capture_output=True)
        wrong = subprocess.run(doctor, capture_output=True)
    assert sound.returncode == 0, sound.stdout
    assert wrong.returncode == 1
    assert b"PROBLEM laser against the map" in wrong.stdout


def test_a_simulation_does_not_start_beside_a_real_base(tmp_path):
    with Rig(tmp_path, {"base": "sim", "world": "corridor"}) as rig:
        rig.watch_base()
        rig.publisher(Odometry, "odom")
        rig.start()
        rig.wait(lambda: "may be a real base" in rig.log("robot"), "the robot node to be told")
        rig.wait(lambda: (reply := rig.call("rl/start")) and not reply.success, "a refusal")
        assert {velocity for _, velocity in rig.commands} <= {STILL}


def test_the_emergency_stop_is_acknowledged(tmp_path):
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": "corridor", "clock_speed": 1}) as rig:
        rig.start("sim_base", "guard")
        rig.arm()
        rig.wait(lambda: getattr(rig.call("rl/estop"), "success", False), "the stop's reply")
        rig.wait(lambda: "emergency stop" in rig.diagnosis, "the stop")


@pytest.mark.parametrize("stray", ["--help", "max_speed:=0.1"])
def test_a_node_refuses_an_argument_that_ros_would_ignore(stray):
    command = [sys.executable, "-m", "rl_robot.ros.process", "guard", stray]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert ran.returncode == 2
    assert "--ros-args -p NAME:=VALUE" in ran.stderr
