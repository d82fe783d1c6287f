"""Settings as ROS parameters, each with its meaning and its range."""

from collections.abc import Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from rl_robot.settings import as_text, describe
from rl_robot.values import Number, OneOf


def declaration(name: str, value: Any, known: Mapping[str, Any], is_live: bool) -> tuple[Any, Any]:
    """The value and the descriptor. ROS has no None, so that is an empty text."""
    descriptor = ParameterDescriptor(description=describe(name, known), read_only=not is_live)
    descriptor.dynamic_typing = is_live  # So that 1 will do for 1.0.
    parser = known[name].metadata["parser"]
    if isinstance(parser, Number | OneOf):
        descriptor.additional_constraints = str(parser)
    if isinstance(parser, Number) and parser.whole:
        ends = IntegerRange(from_value=int(parser.low), to_value=int(parser.high))
        descriptor.integer_range = [ends]
    elif isinstance(parser, Number):
        ends = FloatingPointRange(from_value=float(parser.low), to_value=float(parser.high))
        descriptor.floating_point_range = [ends]
    return as_text(value or "") if value is None or isinstance(value, tuple) else value, descriptor
