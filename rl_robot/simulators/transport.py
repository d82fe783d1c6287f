"""Gazebo's Python transport, in worker processes under an interpreter that has its bindings."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rl_robot.errors import RobotError, UserError
from rl_robot.simulators import programs
from rl_robot.simulators.gazebo_topics import Bridged

type Fields = dict[str, Any]

_WORKER_PATH = str(Path(__file__).with_name("transport_worker.py"))


def find_worker_command() -> list[str]:
    """Choose the Python beside the `gz` program if it has the bindings, or else our own."""
    commands = [
        # -I ignores PYTHONPATH, where a sourced ROS 2 has modules for another Python version.
        [str(Path(programs.gz()).resolve().with_name("python3")), "-I", _WORKER_PATH],
        [sys.executable, "-P", _WORKER_PATH],
    ]
    failures = []
    for command in commands:
        if Path(command[0]).exists():
            check = subprocess.run([*command, "check"], capture_output=True, text=True)
            if check.returncode == 0:
                return command
            last_line = check.stderr.strip().rpartition("\n")[2]
            failures.append(f"{command[0]}: {last_line or f'exit status {check.returncode}'}")
    raise UserError(
        f"nothing joins Gazebo to ROS: run {programs.INSTALL_ROS_GZ}, or install Gazebo's Python "
        f"transport (gz-transport-python on conda-forge). Tried {'; '.join(failures)}"
    )


class Transport:
    """Each worker exits when its standard input closes, so none outlives this process.

    Sending and receiving have a worker each. A request holds the GIL, so it would time out
    behind a subscription's callback in the same process.
    """

    def __init__(
        self, advertised: Iterable[Bridged], callbacks: Mapping[Bridged, Callable[[Fields], None]]
    ) -> None:
        """`callbacks` run in a background thread, with the fields of each message on a topic."""
        command = find_worker_command()
        self._callbacks = {f"/{topic.name}": callback for topic, callback in callbacks.items()}
        self._sender = _start_worker([*command, "send"], advertised)
        self._receiver = _start_worker([*command, "receive"], callbacks)
        self._reader = threading.Thread(target=self._dispatch_messages, daemon=True)
        self._reader.start()

    def publish(self, topic: Bridged, **fields: Any) -> None:
        self._send_line("publish", topic.name, topic.gz_type, fields)

    def call_service(self, service: str, request_type: str, **fields: Any) -> None:
        """Does not wait for the response."""
        self._send_line("request", service, request_type, fields)

    def require_alive(self) -> None:
        for worker in self._sender, self._receiver:
            if worker.poll() is not None:
                raise RobotError(f"a Gazebo transport worker ended with status {worker.returncode}")
        if not self._reader.is_alive():
            raise RobotError("the thread that reads the Gazebo transport worker has ended")

    def close(self) -> None:
        for worker in self._sender, self._receiver:
            worker.kill()
        self._reader.join()
        for worker in self._sender, self._receiver:
            worker.communicate()  # Closes the pipes, and reaps the process.

    def _send_line(self, operation: str, name: str, type_name: str, fields: Fields) -> None:
        assert self._sender.stdin
        line = json.dumps([operation, f"/{name}", type_name, fields]) + "\n"
        with suppress(BrokenPipeError):  # require_alive reports the worker's exit status.
            self._sender.stdin.write(line.encode())
            self._sender.stdin.flush()

    def _dispatch_messages(self) -> None:
        assert self._receiver.stdout
        for line in self._receiver.stdout:
            if line.endswith(b"\n"):  # A killed worker may leave a partial line.
                topic, fields = json.loads(line)
                self._callbacks[topic](fields)


def _start_worker(command: list[str], topics: Iterable[Bridged]) -> subprocess.Popen[bytes]:
    arguments = [f"/{topic.name}={topic.gz_type}" for topic in topics]
    # In its own session, it gets no signal from the terminal's Ctrl-C or Ctrl-Z.
    return subprocess.Popen(
        command + arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    )
