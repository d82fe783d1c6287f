"""Running one node as a process: `python -m rl_robot.ros.process NODE [--ros-args ...]`."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rl_robot.errors import RobotError, UserError, exit_status
from rl_robot.ros.console import nonblocking_console
from rl_robot.ros.graph import TF_REMAPPINGS
from rl_robot.ros.watchdog_process import get_watchdog_command
from rl_robot.signals import deferred_signals
from rl_robot.simulators.children import child, is_orphan

if TYPE_CHECKING:
    from rl_robot.ros.node import RlNode

NODE_CLASSES = {
    "sim_base": "SimBaseNode",
    "guard": "GuardNode",
    "robot": "RobotNode",
    "learner": "LearnerNode",
}
SIMULATOR_CLASSES = {
    "turtle_base": "TurtleBaseNode",
    "gazebo": "GazeboNode",
    "gazebo_bridge": "GazeboBridgeNode",
    "gazebo_base": "GazeboBaseNode",
}
BANDIT_CLASSES = {
    "bandit": "BanditNode",
    "bandit_arms": "BanditArmsNode",
    "bandit_routes": "BanditRoutesNode",
}
_CLASSES = NODE_CLASSES | SIMULATOR_CLASSES | BANDIT_CLASSES | {"watchdog": "WatchdogNode"}
_STOPPING_NODES = ("guard", "robot", "watchdog")  # Their logging must never block.


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise UserError(
            "this needs ROS 2: source your ROS 2 setup file or, on Linux x86-64, "
            "run `make setup` in the project and use its .venv"
        )


@contextmanager
def ros_started(arguments: list[str]) -> Iterator[list[int]]:
    """Yields the stop signals received. rclpy's own handler would end ROS before a zero is sent."""
    require_ros()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    # The first matching rule applies, so the user's own remappings win.
    remappings = [word for rule in TF_REMAPPINGS for word in ("-r", ":=".join(rule))]
    arguments = [*arguments, "--ros-args", *remappings]
    # Ctrl-Z would freeze every node at once, with the base still on its last command.
    with deferred_signals("SIGTSTP", "SIGQUIT") as signals:
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise UserError(f"ROS refused its arguments: {error}") from None
        try:
            yield signals
        finally:
            rclpy.shutdown()


def spin(node: "RlNode", should_stop: Callable[[], Any]) -> None:
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    gc.freeze()  # A full collection over all that start-up made would stall the node for 0.1 s.
    try:
        # Every node has timers, so this returns often enough without a timeout of its own.
        while not node.done and not should_stop():
            executor.spin_once()
        node.finish()
    finally:
        node.wind_down()
        executor.shutdown()
        node.destroy_node()


def main(name: str) -> int:
    stops_base = name in _STOPPING_NODES
    # ROS writes its log file synchronously. Under `ros2 launch`, launch.log has the same lines.
    arguments = [*sys.argv, *(["--ros-args", "--disable-external-lib-logs"] if stops_base else [])]
    with nonblocking_console() if stops_base else nullcontext() as console:
        return exit_status(name, lambda: _run_node(name, arguments, console))


def _run_node(name: str, arguments: list[str], console: int | None) -> int:
    with ros_started(arguments) as signals:
        from rclpy.utilities import remove_ros_args

        if strays := remove_ros_args(sys.argv)[1:]:
            raise UserError(
                f"a node does not take '{strays[0]}'; settings go as --ros-args -p NAME:=VALUE"
            )
        node = getattr(import_module(f"rl_robot.ros.{name}"), _CLASSES[name])()
        if name in _STOPPING_NODES:
            node.log_in_background()

        def should_stop() -> bool:
            return bool(signals) or (node.ends_with_parent and is_orphan())

        if name == "guard" and node.settings.base == "hardware":
            _spin_with_watchdog(node, should_stop, console)
        else:
            spin(node, should_stop)
    return 0


def _spin_with_watchdog(
    guard: "RlNode", should_stop: Callable[[], bool], console: int | None
) -> None:
    command = [
        *get_watchdog_command(sys.argv),
        "--ros-args",  # A parameter or a remapping may have been given to the guard by its name.
        *("-p", f"cmd_vel_topic:={guard.resolve_topic_name(guard.settings.cmd_vel_topic)}"),
        *("-p", f"command_timeout:={guard.settings.command_timeout}"),
    ]
    with child(command, {}, stdout=console, stderr=console, start_new_session=True) as watchdog:
        spin(guard, lambda: should_stop() or watchdog.poll() is not None)
        if watchdog.returncode is not None and not should_stop():
            raise RobotError(f"the watchdog node ended with status {watchdog.returncode}")


if __name__ == "__main__":
    sys.exit(main(sys.argv.pop(1)))
