"""A Gazebo world, with our robot in it. It refers to nothing outside its own folder."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from rl_robot.robot.pose import Pose
from rl_robot.settings import Settings
from rl_robot.simulators import gazebo_topics as topics
from rl_robot.simulators.scene import Scene
from rl_robot.simulators.ticks import Tick
from rl_robot.simulators.wall_meshes import wall_meshes
from rl_robot.simulators.walls import wall_boxes

_TOP_SPEED = 25  # Times real time. With no limit, a paused Gazebo would spin a core.
_MOST_BOXES = 100  # More than these go into meshes.
_BODY_CONTACTS = "body_contacts"
_FLOOR, _WALL, _GOAL = "0.92 0.92 0.9", "0.45 0.5 0.6", "0.1 0.7 0.2"
_BODY, _DARK = "0.95 0.45 0.1", "0.1 0.1 0.1"
# The robot's measures, in units of its radius.
_WHEEL, _HALF_TRACK, _CASTER, _CASTER_ARM = 0.3, 0.6, 0.1, 0.8
_UNDERSIDE, _TOP, _LASER = 0.15, 0.7, 1.0


def write_world(folder: Path, scene: Scene, settings: Settings) -> Path:
    """The world is to start paused, and moves on only by ticks."""
    tick, contact = Tick.of(settings), topics.CONTACT
    # A plain message for each contact, so that a bridge needs only standard types.
    relay = f"""<input type="gz.msgs.Contacts" topic="/{_BODY_CONTACTS}"/>
  <output type="{contact.gz_type}" topic="/{contact.name}">data: true</output>"""
    sdf = f"""<?xml version="1.0"?>
<sdf version="1.9"><world name="{topics.WORLD}">
<physics name="physics" type="ignored">
  <max_step_size>{tick.step_seconds}</max_step_size>
  <real_time_factor>{_TOP_SPEED}</real_time_factor>
</physics>
{_system("Physics", "physics")}
{_system("UserCommands", "user-commands")}
{_system("SceneBroadcaster", "scene-broadcaster")}
{_system("Contact", "contact")}
{_system("Sensors", "sensors", "<render_engine>ogre2</render_engine>")}
{_system("TriggeredPublisher", "triggered-publisher", relay)}
<scene><ambient>0.6 0.6 0.6</ambient><grid>false</grid><shadows>false</shadows></scene>
<light type="directional" name="sun"><direction>0.3 0.4 -1</direction>
  <diffuse>0.7 0.7 0.7 1</diffuse><visualize>false</visualize></light>
{_building(folder, scene, settings)}
{_robot(scene.start, settings, tick)}
</world></sdf>
"""
    path = folder / "world.sdf"
    path.write_text(sdf, encoding="utf-8")
    return path


def _system(name: str, library: str, body: str = "") -> str:
    names = f'filename="gz-sim-{library}-system" name="gz::sim::systems::{name}"'
    return f"<plugin {names}>{body}</plugin>"


def _pose(position: complex, z: float, roll: float = 0.0, yaw: float = 0.0) -> str:
    return f"<pose>{position.real:.6f} {position.imag:.6f} {z:.6f} {roll} 0 {yaw}</pose>"


def _box(size: complex, height: float) -> str:
    return f"<box><size>{size.real:.6f} {size.imag:.6f} {height}</size></box>"


def _cylinder(radius: float, length: float) -> str:
    return f"<cylinder><radius>{radius}</radius><length>{length}</length></cylinder>"


def _sphere(radius: float) -> str:
    return f"<sphere><radius>{radius}</radius></sphere>"


def _visual(name: str, pose: str, shape: str, colour: str) -> str:
    material = f"<material><ambient>{colour} 1</ambient><diffuse>{colour} 1</diffuse></material>"
    return f'<visual name="{name}">{pose}<geometry>{shape}</geometry>{material}</visual>'


def _collision(name: str, pose: str, shape: str, friction: float = 1.0) -> str:
    grip = f"<friction><ode><mu>{friction}</mu><mu2>{friction}</mu2></ode></friction>"
    inside = f"{pose}<geometry>{shape}</geometry><surface>{grip}</surface>"
    return f'<collision name="{name}">{inside}</collision>'


def _solid(name: str, pose: str, shape: str, colour: str, friction: float = 1.0) -> str:
    return _collision(name, pose, shape, friction) + _visual(name, pose, shape, colour)


def _walls(folder: Path, scene: Scene, height: float) -> Iterator[tuple[str, str]]:
    """The pose and the shape of each."""
    boxes = wall_boxes(scene.floor)
    if len(boxes) <= _MOST_BOXES:
        yield from ((_pose(box.centre, height / 2), _box(box.size, height)) for box in boxes)
        return
    for number, mesh in enumerate(wall_meshes(boxes, height)):
        path = folder.absolute() / f"walls_{number}.stl"
        path.write_bytes(mesh)
        yield "", f"<mesh><uri>{escape(str(path))}</uri></mesh>"


def _building(folder: Path, scene: Scene, settings: Settings) -> str:
    floor, corner = scene.floor, Pose.of(*scene.floor.origin)
    size = complex(*floor.free.shape[::-1]) * floor.resolution
    height = 2 * _LASER * settings.robot_radius
    parts = [_solid("floor", _pose(size / 2, -0.05), _box(size, 0.1), _FLOOR, friction=10)]
    parts += [
        _solid(f"wall_{number}", pose, shape, _WALL)
        for number, (pose, shape) in enumerate(_walls(folder, scene, height))
    ]
    if scene.goal:
        place = _pose(corner.to_local(complex(*scene.goal)), 0)
        parts.append(_visual("goal", place, _cylinder(0.4 * settings.cell_size, 0.004), _GOAL))
    listed = "\n".join(parts)
    return f"""<model name="building"><static>true</static>
{_pose(corner.position, 0, yaw=corner.yaw)}<link name="building">
{listed}
</link></model>"""


def _robot(start: Pose, settings: Settings, tick: Tick) -> str:
    radius = settings.robot_radius
    body = _cylinder(radius, (_TOP - _UNDERSIDE) * radius)
    casters = "".join(
        _collision(
            name, _pose(way * _CASTER_ARM * radius, _CASTER * radius), _sphere(_CASTER * radius), 0
        )
        for name, way in (("front_caster", 1), ("back_caster", -1))
    )
    nose = _pose(0.5 * radius, _TOP * radius), _box((0.8 + 0.25j) * radius, 0.1 * radius)
    drive = f"""<topic>/{topics.COMMAND.name}</topic>
  <left_joint>left</left_joint><right_joint>right</right_joint>
  <wheel_separation>{2 * _HALF_TRACK * radius}</wheel_separation>
  <wheel_radius>{_WHEEL * radius}</wheel_radius><odom_publish_frequency>1</odom_publish_frequency>
  {_limit("linear", settings.max_acceleration)}
  {_limit("angular", settings.max_turn_acceleration)}"""
    # DiffDrive's own odometry ignores a teleport, and counts on against a wall.
    truth = f"""<odom_topic>/{topics.TRUE_POSE.name}</odom_topic>
  <odom_publish_frequency>{1 / (tick.seconds - tick.step_seconds / 2)}</odom_publish_frequency>"""
    return f"""<model name="{topics.ROBOT}">{_pose(start.position, 0, yaw=start.yaw)}
<link name="body">{_inertial(4.0, radius, _WHEEL * radius)}
  {_solid("body", _pose(0, (_TOP + _UNDERSIDE) / 2 * radius), body, _BODY, friction=0.1)}
  {_visual("nose", *nose, _DARK)}{casters}
  <sensor name="bumper" type="contact">
    <contact><collision>body</collision><topic>/{_BODY_CONTACTS}</topic></contact></sensor>
  {_laser(settings, tick)}
</link>
{_wheel("left", 1j, radius)}
{_wheel("right", -1j, radius)}
{_system("DiffDrive", "diff-drive", drive)}
{_system("OdometryPublisher", "odometry-publisher", truth)}
</model>"""


def _limit(kind: str, most: float) -> str:
    bounds = {f"max_{kind}_acceleration": most, f"min_{kind}_acceleration": -most}
    return "".join(f"<{tag}>{bound}</{tag}>" for tag, bound in bounds.items())


def _inertial(mass: float, radius: float, height: float) -> str:
    """That of a solid ball."""
    moment = 0.4 * mass * radius**2
    moments = "".join(f"<{axis}>{moment}</{axis}>" for axis in ("ixx", "iyy", "izz"))
    return f"<inertial>{_pose(0, height)}<mass>{mass}</mass><inertia>{moments}</inertia></inertial>"


def _wheel(name: str, side: complex, radius: float) -> str:
    """A ball meets the floor in one point, so it turns the robot just as DiffDrive expects."""
    size = _WHEEL * radius
    return f"""<link name="{name}_wheel">{_pose(side * _HALF_TRACK * radius, size)}
  {_inertial(1.0, size, 0)}{_solid("wheel", "", _sphere(size), _DARK, friction=10)}</link>
<joint name="{name}" type="revolute"><parent>body</parent><child>{name}_wheel</child>
  <axis><xyz>0 1 0</xyz></axis></joint>"""


def _laser(settings: Settings, tick: Tick) -> str:
    mount, roll = Pose.of(*settings.laser_pose), math.pi * settings.laser_upside_down
    (first, last), (nearest, furthest) = settings.laser_angles, settings.laser_range
    return f"""<sensor name="laser" type="gpu_lidar">
    {_pose(mount.position, _LASER * settings.robot_radius, roll, mount.yaw)}
    <topic>/{topics.SCAN.name}</topic><always_on>true</always_on>
    <update_rate>{settings.scan_rate / tick.slowed_to}</update_rate>
    <lidar><scan><horizontal><samples>{int(settings.laser_beams[1])}</samples>
      <min_angle>{first}</min_angle><max_angle>{last}</max_angle></horizontal></scan>
      <range><min>{max(nearest, 0.01)}</min><max>{furthest}</max></range>
      <noise><type>gaussian</type><stddev>{settings.laser_noise}</stddev></noise></lidar></sensor>"""
