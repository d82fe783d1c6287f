"""The nodes of a config without `ros2 launch`: the learner here, and the rest as children."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from rl_robot.config import settings_from
from rl_robot.errors import RobotError
from rl_robot.ros import graph
from rl_robot.ros.process import require_ros, ros_started, spin
from rl_robot.ros.watchdog_process import stop_base
from rl_robot.settings import Settings, as_text
from rl_robot.simulators.children import child
from rl_robot.worlds.loading import drivable_world

if TYPE_CHECKING:
    from rl_robot.ros.learner import LearnerNode

_POLL = 0.1  # s


def node_command(name: str, settings: Mapping[str, Any], ros_arguments: list[str]) -> list[str]:
    command = [sys.executable, "-m", "rl_robot.ros.process", name, "--ros-args", *ros_arguments]
    for key, value in settings.items():
        # Quoted, so that ROS's YAML parser hands the text over as it is.
        command += ["-p", f"{key}:={json.dumps(as_text(value), ensure_ascii=False)}"]
    return command


def ros_arguments(settings: Settings, namespace: str | None) -> list[str]:
    """The remappings, to follow --ros-args, that every node of a run shares."""
    if settings.base == "sim":
        namespace = namespace or f"{graph.SIM_NAMESPACE}_{os.getpid()}"
    return ["-r", f"__ns:=/{(namespace or '').strip('/')}"]


def command_of(
    process: graph.Process, given: Mapping[str, Any], ros_arguments: list[str]
) -> list[str]:
    if process.command:
        return [*process.command, "--ros-args", *ros_arguments]
    return node_command(process.name, given, ros_arguments)


@contextmanager
def other_nodes(
    given: Mapping[str, Any], ros_arguments: list[str]
) -> Iterator[dict[str, "subprocess.Popen[bytes]"]]:
    """Every process of a config but the learner, by name. They end with the block."""
    settings = settings_from(given)
    local = graph.this_machine_only() if settings.base == "sim" else {}
    children: dict[str, subprocess.Popen[bytes]] = {}

    def stop_base_if_guard_killed() -> None:
        guard = children.get("guard")
        if settings.base == "hardware" and guard and guard.returncode < 0:
            stop_base(node_command("guard", given, ros_arguments), guard.pid)

    with ExitStack() as stack:
        stack.callback(stop_base_if_guard_killed)
        for process in graph.processes_of(settings, learner=False):
            command, environment = command_of(process, given, ros_arguments), process.environment
            children[process.name] = stack.enter_context(child(command, {**local, **environment}))
        yield children


def run_nodes(given: Mapping[str, Any], namespace: str | None) -> "LearnerNode":
    """Run until the learner ends or any node fails. Returns the learner, with its result."""
    require_ros()
    settings = settings_from(given)
    if settings.base == "sim":
        # One message for a bad world or a missing simulator, and no run folder.
        drivable_world(settings)
        graph.processes_of(settings)
        os.environ.update(graph.this_machine_only())
    arguments = ros_arguments(settings, namespace)
    with ExitStack() as stack:
        signals = stack.enter_context(ros_started(["--ros-args", *arguments]))
        from rl_robot.ros.learner import LearnerNode

        learner = LearnerNode(given)
        learner.get_logger().info(f"topics are under {learner.get_namespace()}")
        if settings.base == "sim" and learner.learning and learner.learning.run.folder:
            # The usual journal is named after the namespace, which a resumed run would not share.
            given = {"journal": learner.learning.run.folder.path / "journal.json", **given}
        children = {} if learner.done else stack.enter_context(other_nodes(given, arguments))

        def should_stop() -> bool:
            return bool(signals) or any(c.poll() is not None for c in children.values())

        spin(learner, should_stop)
        for name, process in children.items():
            if process.poll() is not None and not signals:
                raise RobotError(f"the {name} node ended with status {process.returncode}")
        closing = time.monotonic() + graph.closing_seconds(settings)
        while children and time.monotonic() < closing and not should_stop():
            time.sleep(_POLL)
        return learner
