"""The processes that one of our launch files starts. They end together, and end no others."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from launch import logging
from launch.actions import EmitEvent, GroupAction, OpaqueFunction
from launch.events.process import ShutdownProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rl_robot.errors import RobotError
from rl_robot.ros import graph
from rl_robot.settings import as_text
from rl_robot.simulators.children import as_parent
from rl_robot.values import flag, parse

type OnExit = Callable[[Any, Any], list[Any]]  # From the event and the context to the next actions.


class ProcessGroup:
    def __init__(self, context: Any, namespace: str | None, simulated: bool, included: bool):
        # A node that restarts does so outside the scope that the parent gave our file.
        self._configurations = dict(context.launch_configurations)
        self._environment = os.environ | as_parent()
        self._namespace = namespace or (graph.SIM_NAMESPACE if simulated else None)
        self._is_included, self._is_ending = included, False
        self._nodes: list[Any] = []
        self._remappings = list(graph.TF_REMAPPINGS)
        self._ros_parameters = {}
        if use_sim_time := self._configurations.get("use_sim_time"):
            self._ros_parameters["use_sim_time"] = parse("use_sim_time", use_sim_time, flag)
        if simulated:
            self._environment |= graph.this_machine_only()
            self._remappings.append(("/clock", "clock"))

    def start(
        self, process: graph.Process, given: Mapping[str, Any], on_exit: OnExit | None
    ) -> Any:
        """Return the action that starts `process`. If it is a node of ours, it gets `given`."""
        program: dict[str, Any] = {"package": "rl_robot", "executable": process.name}
        texts = {name: as_text(value) for name, value in given.items()}
        parameters = {name: ParameterValue(text, value_type=str) for name, text in texts.items()}
        if process.command:
            executable, *arguments = process.command
            program = {"executable": executable, "arguments": arguments, "exec_name": process.name}
            parameters = {}
        parameters |= self._ros_parameters
        node = Node(
            **program,
            parameters=[parameters] if parameters else None,
            namespace=self._namespace,
            remappings=self._remappings,
            env={
                **self._environment,
                **process.environment,
                graph.SETTINGS_VARIABLE: json.dumps(texts),
            },
            output="both",
            on_exit=on_exit,
        )
        self._nodes.append(node)
        return GroupAction([OpaqueFunction(function=self._restore_configurations), node])

    def _restore_configurations(self, context: Any) -> None:
        context.launch_configurations.clear()
        context.launch_configurations.update(self._configurations)

    def start_restarting(self, process: graph.Process, given: Mapping[str, Any]) -> Any:
        """As `start`, but a process that a signal kills is started again."""

        def on_exit(event: Any, context: Any) -> list[Any]:
            if event.returncode < 0 and not (self._is_ending or context.is_shutdown):
                return [self.start(process, given, on_exit)]
            return self.end(event, context)

        return self.start(process, given, on_exit)

    def end(self, event: Any, context: Any) -> list[Any]:
        """End the group because one of its processes has exited. No node goes on alone."""
        if self._is_ending or context.is_shutdown:
            return []
        if event.returncode:
            failure = f"{event.process_name} ended with status {event.returncode}"
            if not self._is_included:  # Only an exception makes `ros2 launch` itself fail.
                raise RobotError(failure)
            logging.get_logger("rl_robot").error(f"{failure}; ending rl_robot's other nodes")
        self._is_ending = True
        return [EmitEvent(event=ShutdownProcess(process_matcher=self._nodes.__contains__))]
