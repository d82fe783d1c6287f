"""The transport workers, on fake bindings. test/live/test_gazebo.py runs the real ones."""

import math
import os
import queue
import subprocess
import sys
import time
import venv
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from rl_robot.errors import RobotError, UserError
from rl_robot.simulators import gazebo_topics as gz
from rl_robot.simulators.transport import Transport, find_worker_command

# Echoes each published message or request as a scan, through a FIFO between the two workers.
FAKE_TRANSPORT = """
import json, threading
from types import SimpleNamespace as Message

print("a log line on standard output", flush=True)

class Node:
    def advertise(self, topic, message_type):
        return Message(publish=lambda message: self.echo([message.linear["x"], float("inf")]))

    def request(self, service, message, request_type, response_type, timeout):
        self.echo([message.multi_step])

    def echo(self, ranges):
        with open("echo.fifo", "w") as fifo:
            print(json.dumps(ranges), file=fifo)

    def subscribe(self, message_type, topic, callback):
        def deliver_scans():
            for line in open("echo.fifo", "rb+", buffering=0):
                callback(Message(
                    header=Message(stamp=Message(sec=1, nsec=2)), ranges=json.loads(line),
                    angle_min=-1, angle_max=1, angle_step=2, range_min=0, range_max=9,
                ))
        threading.Thread(target=deliver_scans).start()
"""
MESSAGE_MODULES = {
    "boolean": "Boolean",
    "laserscan": "LaserScan",
    "twist": "Twist",
    "world_control": "WorldControl",
}


def install_bindings(directory, transport_suffix="", msgs_suffix=""):
    messages_directory = directory / "gz" / f"msgs{msgs_suffix}"
    messages_directory.mkdir(parents=True)
    (directory / "gz" / f"transport{transport_suffix}.py").write_text(FAKE_TRANSPORT)
    for module, name in MESSAGE_MODULES.items():
        source = f"from types import SimpleNamespace as {name}"
        (messages_directory / f"{module}_pb2.py").write_text(source)


def wait_until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"the condition is still false after {timeout} s"
        time.sleep(0.01)


def find_workers(parent):
    return [child for child in parent.children() if "transport_worker" in str(child.cmdline())]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    """That of an environment which has a `gz` program and its own Python, without rl_robot."""
    prefix = tmp_path / "gazebo"
    venv.create(prefix, symlinks=True)
    (prefix / "bin" / "gz").touch(0o755)
    monkeypatch.setenv("PATH", str(prefix / "bin"))
    os.mkfifo("echo.fifo")
    return next(prefix.glob("lib/*/site-packages"))


@pytest.mark.parametrize("suffixes", [("", ""), ("13", "10")], ids=["Jetty", "Harmonic"])
def test_messages_pass_through_the_interpreter_beside_gz(site_packages, monkeypatch, suffixes):
    install_bindings(site_packages, *suffixes)
    Path("json.py").write_text("raise ImportError('built for another Python')")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    scans = queue.Queue()
    with closing(Transport([gz.COMMAND], {gz.SCAN: scans.put})) as transport:
        transport.publish(gz.COMMAND, linear={"x": 0.25})
        transport.call_service(gz.CONTROL_SERVICE, "gz.msgs.WorldControl", multi_step=5)
        assert scans.get(timeout=20) == {
            "stamp": [1, 2],
            "angles": [-1, 1, 2],
            "range_limits": [0, 9],
            "ranges": [0.25, math.inf],
        }
        assert scans.get(timeout=20)["ranges"] == [5]
    assert find_workers(psutil.Process()) == []


def test_our_interpreter_is_used_if_only_it_has_the_bindings(site_packages, tmp_path, monkeypatch):
    install_bindings(tmp_path / "vendor")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "vendor"))
    assert find_worker_command()[0] == sys.executable


def test_the_error_names_each_interpreter_and_its_import_error(site_packages, monkeypatch):
    install_bindings(site_packages)
    (site_packages / "gz" / "transport.py").write_text("import missing_protobuf")
    monkeypatch.setattr(sys, "executable", "/bin/false")
    expected = "gz-transport-python.*bin/python3: .*missing_protobuf.*/bin/false: exit status 1$"
    with pytest.raises(UserError, match=expected):
        find_worker_command()


@pytest.mark.parametrize("worker_index", [0, 1])
def test_a_dead_worker_is_reported(site_packages, worker_index):
    install_bindings(site_packages)
    with closing(Transport([gz.COMMAND], {gz.SCAN: print})) as transport:
        transport.require_alive()
        find_workers(psutil.Process())[worker_index].kill()
        with pytest.raises(RobotError, match="Gazebo transport worker"):
            wait_until(transport.require_alive)
        transport.publish(gz.COMMAND, linear={"x": 0.0})


def test_the_workers_exit_when_their_parent_is_killed(site_packages):
    install_bindings(site_packages)
    program = """
import signal
from rl_robot.simulators import gazebo_topics as gz, transport
link = transport.Transport([gz.COMMAND], {gz.SCAN: lambda _: print("received", flush=True)})
link.publish(gz.COMMAND, linear={"x": 0.0})
signal.pause()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.readline() == b"received\n"
            workers = find_workers(psutil.Process(parent.pid))
        finally:
            parent.kill()
    assert len(workers) == 2
    wait_until(lambda: not any(map(is_running, workers)))
