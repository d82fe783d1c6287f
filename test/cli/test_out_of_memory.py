"""Real processes under a limit on their address space."""

import os
import resource
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

from support.isolation import isolate_ros

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")

HUGE_AREA = {"area": "0,0,490,490", "cell_size": "0.1", "start": "1,1", "goal": "9,9"}
OPTIONS = [f"--{name.replace('_', '-')}={value}" for name, value in HUGE_AREA.items()]
ALLOCATING_AGENT = """
class Agent:
    def __init__(self, *arguments):
        self.table = bytearray(4_000_000_000)

    def choose(self, state):
        return 0

    def learn(self, step):
        pass
"""


def run_limited(megabytes, *arguments):
    """Return the exit status and the lines of standard error."""
    process = subprocess.run(
        [sys.executable, "-m", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20,) * 2),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    return process.returncode, process.stderr.splitlines()


@pytest.mark.parametrize(
    ("megabytes", "command"),
    [(700, "solve"), (700, "train"), (200, "solve")],
    ids=["solve", "train", "loading a shared library"],
)
def test_a_command_prints_one_line(megabytes, command):
    status, lines = run_limited(megabytes, "rl_robot", command, *OPTIONS)
    assert (status, len(lines)) == (1, 1), lines
    assert lines[0].startswith("rl-robot: error: out of memory")


def test_a_worker_of_a_study_prints_no_traceback():
    Path("allocating.py").write_text(ALLOCATING_AGENT)
    options = "--agent=allocating:Agent", "--workers=2", "--seeds=2"
    status, lines = run_limited(2000, "rl_robot", "compare", "maze", *options)
    assert (status, lines[-1][:30]) == (1, "rl-robot: error: out of memory")
    assert "Traceback" not in "".join(lines)


@pytest.mark.skipif(find_spec("rclpy") is None, reason="needs ROS 2")
@mock.patch.dict(os.environ)
def test_a_node_prints_one_line(tmp_path):
    isolate_ros(tmp_path)
    parameters = [word for item in HUGE_AREA.items() for word in ("-p", "{}:='{}'".format(*item))]
    status, lines = run_limited(1000, "rl_robot.ros.process", "sim_base", "--ros-args", *parameters)
    assert (status, len(lines)) == (1, 1), lines
    assert lines[0].startswith("sim_base: error: out of memory")
