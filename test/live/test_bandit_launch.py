"""bandit.launch.py under upstream's `ros2 launch`, with the package built and sourced."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="`ros2 launch` comes only with a full ROS 2")

from std_msgs.msg import String

from rl_robot.ros import messages
from support.bandit_log import credited, require_a_switch_of_routes
from support.launching import installed, launch, launched  # noqa: F401
from support.leftovers import leftovers
from support.maps import write_grid
from support.rig import Rig
from support.scenarios import imitation_of


def estimates_in(rig):
    shown = [{}]
    keep = lambda message: shown.append(json.loads(message.data))  # noqa: E731
    rig.listen(String, "bandit/estimates", keep, messages.LATCHED)
    return shown


def test_simulated_arms_with_the_bandit_killed_on_the_way(tmp_path):
    with Rig(tmp_path, {}) as rig:
        log = Path("run/transitions.jsonl")  # Discovering a topic can take as long as the run.
        task = "config:=two-arms", "steps:=300", "out:=run", f"namespace:={rig.namespace}"
        with launched("bandit.launch.py", *task) as run:
            rig.wait(lambda: log.exists() and '"reward":' in log.read_text(), "a reward")
            (bandit,) = (pid for pid, line in leftovers().items() if re.search("/bandit ", line))
            os.kill(bandit, signal.SIGKILL)
            rig.wait(lambda: run.poll() is not None, "the launch to end")
    result = json.loads(Path("run/result.json").read_text())
    assert (run.returncode, result["pulls"], len(credited())) == (0, 300, 300)


def test_the_route_task():
    ran = launch("bandit.launch.py", "config:=routes", "out:=run")
    assert ran.returncode == 0, ran.stdout
    require_a_switch_of_routes()
    assert "collision" not in ran.stdout
    assert leftovers() == {}


def test_routes_on_a_base_that_the_launch_does_not_start(tmp_path):
    world = write_grid("S.G", "...")
    with Rig(tmp_path, imitation_of("turtlebot3") | {"world": world}) as rig:
        rig.start("sim_base")
        task = f"world:={world}", "arms:=near, far via 1,1", "agent:=ucb", "steps:=2", "out:=run"
        robot = "profile:=turtlebot3", f"namespace:={rig.namespace}"
        with launched("bandit.launch.py", *task, *robot) as run:
            rig.wait(lambda: rig.tend() or run.poll() is not None, "the launch to end", 200)
    rewards = dict(credited())
    assert (run.returncode, rig.collisions) == (0, 0)
    assert rewards["far"] < rewards["near"] < 0


def test_ros2_topic_pub_drives_it(tmp_path):
    with Rig(tmp_path, {}) as rig:
        shown = estimates_in(rig)

        def publish(topic, *text):
            name = f"{rig.namespace}/bandit/{topic}"
            command = ["ros2", "topic", "pub", "--times", "2", name, "std_msgs/msg/String", *text]
            subprocess.run(command, check=True, timeout=60)

        with launched("bandit.launch.py", "arms:=wave,beep", f"namespace:={rig.namespace}"):
            publish("request")
            publish("reward", """data: '{"pull": 1, "reward": 0.5}'""")
            rig.wait(lambda: shown[-1].get("rewards"), "the reward")
    assert sorted(shown[-1]["estimates"]) == [0, 0.5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["agnet:=ucb"], "mean 'agent'"),
        (["arms:=a bernoulli 2, b"], "from 0 to 1"),
        (["config:=routes", "arms:=a via 1,1, b"], "in a wall"),
    ],
)
def test_a_bad_argument_fails_the_launch(arguments, cause):
    ran = launch("bandit.launch.py", *arguments)
    assert ran.returncode != 0
    assert cause in ran.stdout
    assert "Traceback" not in ran.stdout
