"""The nodes of a bandit's config without `ros2 launch`: the bandit here, the rest as children."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from subprocess import Popen
from typing import Any

from rl_robot.bandits.config import bandit_part
from rl_robot.config import settings_from
from rl_robot.errors import RobotError
from rl_robot.experiments.bandits.routes import routes_of
from rl_robot.ros import graph
from rl_robot.ros.bandit_graph import ARMS, ROUTES, BanditGraph
from rl_robot.ros.process import ros_started, spin
from rl_robot.ros.runner import node_command, other_nodes, ros_arguments
from rl_robot.settings import Settings
from rl_robot.simulators.children import child
from rl_robot.worlds.bandit import Bandit
from rl_robot.worlds.loading import drivable_world


def run_bandit_nodes(given: Mapping[str, Any], namespace: str | None) -> dict[str, Any]:
    """Run until the player ends, a node fails or a signal comes. Returns the bandit's result."""
    nodes = BanditGraph.of(given)
    if nodes.is_simulated:
        _check(nodes)
        os.environ.update(graph.this_machine_only())
    arguments = ros_arguments(Settings(base="sim" if nodes.is_simulated else "hardware"), namespace)
    with ExitStack() as stack:
        signals = stack.enter_context(ros_started(["--ros-args", *arguments]))
        from rl_robot.ros.bandit import BanditNode

        bandit = BanditNode(nodes.given)
        children: dict[str, Popen[bytes]] = {}
        bandit.get_logger().info(f"topics are under {bandit.get_namespace()}")
        if nodes.player == ROUTES:
            # The usual journal is named after the namespace, which the next start would not share.
            journal = {"journal": bandit.ledger.folder.path / "journal.json"}
            robot = (journal if nodes.is_simulated else {}) | nodes.robot
            children |= stack.enter_context(other_nodes(robot, arguments))
        if nodes.player:
            command = node_command(nodes.player, nodes.given, arguments)
            children[nodes.player] = stack.enter_context(child(command, {}))
        spin(bandit, lambda: signals or any(c.poll() is not None for c in children.values()))
        for name, process in children.items():
            status = process.poll()
            if not signals and status is not None and (status or name != nodes.player):
                raise RobotError(f"the {name} node ended with status {status}")
        assert bandit.result
        return bandit.result | {"finished": not signals}


def _check(nodes: BanditGraph) -> None:
    """One message for bad arms or a bad world, and no run folder."""
    if nodes.player == ARMS:
        Bandit(bandit_part(nodes.given))
    else:
        settings = settings_from(nodes.robot)
        routes_of(bandit_part(nodes.given), drivable_world(settings))
        graph.processes_of(settings)
