"""Running upstream's `ros2 launch`, with the package built and sourced."""

import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def installed():
    prefix = ["ros2", "pkg", "prefix", "rl_robot"]
    if not shutil.which("ros2") or subprocess.run(prefix, capture_output=True).returncode:
        pytest.skip("rl_robot is not in a sourced workspace")


def launch(*arguments):
    command = ["ros2", "launch", "rl_robot", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@contextmanager
def launched(*arguments):
    with Path("launch.log").open("a") as log:
        process = subprocess.Popen(["ros2", "launch", "rl_robot", *arguments], stdout=log)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(30)
