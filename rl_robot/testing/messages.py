"""Stand-ins for the standard message types. Like the real ones, they refuse wrong fields."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar

_HEADER = "header:Header "
_FIELDS = {
    "builtin_interfaces": {"Time": "sec:int nanosec:int"},
    "std_msgs": {
        "Header": "stamp:Time frame_id:str",
        "Empty": "",
        "Bool": "data:bool",
        "Int32": "data:int",
        "Int64": "data:int",
        "Float32": "data:float",
        "Float64": "data:float",
        "String": "data:str",
        "ColorRGBA": "r:float g:float b:float a:float",
    },
    "geometry_msgs": {
        "Vector3": "x:float y:float z:float",
        "Point": "x:float y:float z:float",
        "Point32": "x:float y:float z:float",
        "Quaternion": "x:float y:float z:float w:one",
        "Polygon": "points:list",
        "Pose": "position:Point orientation:Quaternion",
        "PoseStamped": _HEADER + "pose:Pose",
        "PoseWithCovariance": "pose:Pose covariance:matrix",
        "PoseWithCovarianceStamped": _HEADER + "pose:PoseWithCovariance",
        "Transform": "translation:Vector3 rotation:Quaternion",
        "TransformStamped": _HEADER + "child_frame_id:str transform:Transform",
        "Twist": "linear:Vector3 angular:Vector3",
        "TwistStamped": _HEADER + "twist:Twist",
        "TwistWithCovariance": "twist:Twist covariance:matrix",
    },
    "nav_msgs": {
        "Odometry": _HEADER
        + "child_frame_id:str pose:PoseWithCovariance twist:TwistWithCovariance",
        "Path": _HEADER + "poses:list",
        "MapMetaData": "map_load_time:Time resolution:float width:int height:int origin:Pose",
        "OccupancyGrid": _HEADER + "info:MapMetaData data:list",
    },
    "sensor_msgs": {
        "LaserScan": _HEADER + "angle_min:float angle_max:float angle_increment:float "
        "time_increment:float scan_time:float range_min:float range_max:float ranges:list "
        "intensities:list",
        "BatteryState": _HEADER + "voltage:float percentage:float present:bool",
    },
    "diagnostic_msgs": {
        "DiagnosticStatus": "level:byte name:str message:str hardware_id:str values:list",
        "DiagnosticArray": _HEADER + "status:list",
    },
    "rosgraph_msgs": {"Clock": "clock:Time"},
    "visualization_msgs": {
        "Marker": _HEADER + "ns:str id:int type:int action:int pose:Pose scale:Vector3 "
        "color:ColorRGBA points:list",
        "MarkerArray": "markers:list",
    },
    "rcl_interfaces": {
        "FloatingPointRange": "from_value:float to_value:float",
        "IntegerRange": "from_value:int to_value:int",
        "ParameterDescriptor": "name:str description:str additional_constraints:str read_only:bool "
        "dynamic_typing:bool floating_point_range:list integer_range:list",
        "SetParametersResult": "successful:bool reason:str",
    },
}
_MAKERS: dict[str, Callable[[], Any]] = {
    **{kind.__name__: kind for kind in (int, float, bool, str, list)},
    "one": lambda: 1.0,
    "byte": lambda: b"\0",
    "matrix": lambda: [0.0] * 36,
}


class Message:
    type_name: ClassVar[str]
    fields: ClassVar[dict[str, Callable[[], Any]]]

    def __init__(self, **values: Any) -> None:
        vars(self).update({name: make() for name, make in self.fields.items()})
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.fields:
            raise AttributeError(f"{self.type_name} has no field '{name}'")
        kind = type(vars(self)[name])
        is_sequence = self.fields[name] in (list, _MAKERS["matrix"])
        if not is_sequence and not isinstance(value, float if issubclass(kind, float) else kind):
            raise TypeError(f"{self.type_name}.{name} must be of type {kind.__name__}")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in vars(self).items())})"

    def __copy__(self) -> "Message":
        """What a subscriber gets: the publisher's later changes do not show in it."""
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            vars(twin)[name] = value if isinstance(value, float | int | str) else copy.copy(value)
        return twin


def define(type_name: str, layout: str) -> type[Message]:
    """A message type from its name, such as "pkg/msg/Name", and "field:type" words."""
    pairs = (field.split(":") for field in layout.split())
    members = {"type_name": type_name, "fields": {name: _MAKERS[kind] for name, kind in pairs}}
    return type(type_name.rsplit("/", 1)[-1], (Message,), members)


def define_service(name: str, request: str, response: str) -> type:
    return type(name, (), {"Request": define(name, request), "Response": define(name, response)})


def _define_all() -> dict[str, dict[str, Any]]:
    modules: dict[str, dict[str, Any]] = {}
    for package, layouts in _FIELDS.items():
        types = modules[f"{package}.msg"] = {}
        for name, layout in layouts.items():
            types[name] = _MAKERS[name] = define(f"{package}/msg/{name}", layout)
    for level, name in enumerate(("OK", "WARN", "ERROR", "STALE")):
        setattr(modules["diagnostic_msgs.msg"]["DiagnosticStatus"], name, bytes([level]))
    shapes = ("ARROW", "CUBE", "SPHERE", "CYLINDER", "LINE_STRIP", "LINE_LIST")
    for number, name in enumerate(shapes):
        setattr(modules["visualization_msgs.msg"]["Marker"], name, number)
    reply = "success:bool message:str"
    services = {"Empty": ("", ""), "Trigger": ("", reply), "SetBool": ("data:bool", reply)}
    modules["std_srvs.srv"] = {name: define_service(name, *services[name]) for name in services}
    return modules


MESSAGE_MODULES = _define_all()
