"""Gazebo's window: the whole floor from above. It has no play button, as ticks move the world."""

import cmath
import math

from rl_robot.worlds.floor import Floor

_PITCH = 1.15  # rad below the horizon.
_NO_TITLE = '<property type="bool" key="showTitleBar">false</property>'
_HELPERS = ("GzSceneManager", "InteractiveViewControl", "CameraTracking")


def window_config(floor: Floor) -> str:
    rows, columns = floor.free.shape
    distance = 0.8 * (max(1.4 * rows, columns) + 2) * floor.resolution
    yaw = floor.origin[2] + math.pi / 2
    eye = complex(*floor.to_map((columns / 2, rows / 2)))
    eye -= cmath.rect(distance * math.cos(_PITCH), yaw)
    helpers = "\n".join(map(_hidden, _HELPERS))
    return f"""<?xml version="1.0"?>
<window><width>900</width><height>680</height><dialog_on_exit>false</dialog_on_exit></window>
<plugin filename="MinimalScene" name="3D View">
  <gz-gui>{_NO_TITLE}{_property("string", "state", "docked")}</gz-gui>
  <engine>ogre2</engine><scene>scene</scene>
  <ambient_light>0.6 0.6 0.6</ambient_light><background_color>0.8 0.8 0.8</background_color>
  <camera_pose>{eye.real} {eye.imag} {distance * math.sin(_PITCH)} 0 {_PITCH} {yaw}</camera_pose>
</plugin>
{helpers}
"""


def _hidden(plugin: str) -> str:
    looks = _property("string", "state", "floating") + _NO_TITLE
    looks += _property("double", "width", "1") + _property("double", "height", "1")
    return f'<plugin filename="{plugin}" name="{plugin}"><gz-gui>{looks}</gz-gui></plugin>'


def _property(kind: str, key: str, value: str) -> str:
    return f'<property type="{kind}" key="{key}">{value}</property>'
