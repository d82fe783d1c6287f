"""Connects standard input and output to Gazebo's Python transport, one JSON array per line.

    transport_worker.py check                    Exits with 0 if the bindings can be imported.
    transport_worker.py send TOPIC=TYPE ...      Reads ["publish" or "request", name, type, fields].
    transport_worker.py receive TOPIC=TYPE ...   Writes [topic, fields].

It exits when standard input closes, so it cannot outlive its parent.

The bindings' own interpreter runs this file by its path. That is Python 3.11 on conda-forge, and
has no rl_robot, so this file imports nothing from the package.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any

# The module suffixes of gz.transport and gz.msgs in Jetty, Ionic and Harmonic.
_VERSION_SUFFIXES = ("", ""), ("14", "11"), ("13", "10")
_REQUEST_TIMEOUT = 500  # ms. gazebo_base repeats a request that has no effect on the pose.
_MESSAGE_MODULES = {"WorldControl": "world_control"}  # Any other is its type's name in lower case.


@cache
def import_bindings() -> tuple[Any, str]:
    """Return the transport module, and the name of the package of its message types."""
    for transport_suffix, msgs_suffix in _VERSION_SUFFIXES:
        name = f"gz.transport{transport_suffix}"
        try:
            return import_module(name), f"gz.msgs{msgs_suffix}"
        except ModuleNotFoundError as error:
            if error.name not in ("gz", name):
                raise
    raise ModuleNotFoundError("No module named 'gz.transport'")


@cache
def import_message_type(type_name: str) -> Any:
    """`type_name` is qualified, as in gz.msgs.Twist."""
    name = type_name.rpartition(".")[2]
    module = _MESSAGE_MODULES.get(name, name.lower())
    return getattr(import_module(f"{import_bindings()[1]}.{module}_pb2"), name)


def send_messages(node: Any, topic_types: dict[str, str]) -> None:
    response_type = import_message_type("gz.msgs.Boolean")
    publishers = {
        topic: node.advertise(topic, import_message_type(type_name))
        for topic, type_name in topic_types.items()
    }
    for operation, name, type_name, fields in map(json.loads, sys.stdin):
        message_type = import_message_type(type_name)
        message = message_type(**fields)
        if operation == "publish":
            publishers[name].publish(message)
        else:
            node.request(name, message, message_type, response_type, _REQUEST_TIMEOUT)


def receive_messages(node: Any, topic_types: dict[str, str], output_descriptor: int) -> None:
    output, output_lock = os.fdopen(output_descriptor, "w"), threading.Lock()

    def write_message(topic: str, type_name: str, message: Any) -> None:
        line = json.dumps([topic, _FIELD_GETTERS[type_name](message)])
        with output_lock, suppress(BrokenPipeError):
            print(line, file=output, flush=True)

    for topic, type_name in topic_types.items():
        callback = partial(write_message, topic, type_name)
        node.subscribe(import_message_type(type_name), topic, callback)
    sys.stdin.read()


def _get_stamp(message: Any) -> list[int]:
    return [message.header.stamp.sec, message.header.stamp.nsec]


def _get_odometry_fields(message: Any) -> dict[str, Any]:
    return {
        "stamp": _get_stamp(message),
        "position": {axis: getattr(message.pose.position, axis) for axis in "xyz"},
        "orientation": {axis: getattr(message.pose.orientation, axis) for axis in "xyzw"},
        "velocity": [message.twist.linear.x, message.twist.angular.z],
    }


def _get_scan_fields(message: Any) -> dict[str, Any]:
    return {
        "stamp": _get_stamp(message),
        "angles": [message.angle_min, message.angle_max, message.angle_step],
        "range_limits": [message.range_min, message.range_max],
        "ranges": list(message.ranges),
    }


_FIELD_GETTERS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "gz.msgs.Odometry": _get_odometry_fields,
    "gz.msgs.LaserScan": _get_scan_fields,
    "gz.msgs.Boolean": lambda message: {"data": message.data},
}


def main(mode: str, *arguments: str) -> None:
    output_descriptor = os.dup(1)
    os.dup2(2, 1)  # Gazebo's libraries log to standard output.
    transport, _ = import_bindings()
    if mode == "check":
        import_message_type("gz.msgs.Boolean")
        return
    node, topic_types = transport.Node(), dict(argument.split("=") for argument in arguments)
    if mode == "send":
        send_messages(node, topic_types)
    else:
        receive_messages(node, topic_types, output_descriptor)
    os._exit(0)  # A subscription's callback during interpreter shutdown would abort the process.


if __name__ == "__main__":
    main(*sys.argv[1:])
