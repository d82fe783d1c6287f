"""Every setting, defined once for Python, the command line, YAML files and ROS parameters.

Only the standard library is used, because launch files import this under ROS's own Python.
"""

import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any

from rl_robot.errors import UserError, did_you_mean
from rl_robot.spaces import CELL, HEADING, action_list, state_parts
from rl_robot.values import Interval, Number, Numbers, OneOf, Parser, flag, parse, path, ros_name

NODE_GROUPS = ("motion", "robot", "base", "guard", "sim")  # These describe the robot, not the task.
AGENT_NAMES = (
    "q-learning",
    "sarsa",
    "dyna-q",
    "expected-sarsa",
    "double-q",
    "sarsa-lambda",
    "dyna-q-plus",
    "prioritized-sweeping",
    "map-dyna",
)
LINEAR_AGENTS = ("linear-q", "linear-sarsa")
BUILT_IN_AGENTS = (*AGENT_NAMES, *LINEAR_AGENTS)
PACMAN_WORLD, MOST_GHOSTS = "pacman", 4
GHOST_BEHAVIOURS = ("random", "chasing", "ambushing")
DECAYS = ("harmonic", "exponential", "linear")
GYM_PREFIX = "gym:"

_SHARE = Number(0, 1)
_COUNT = Number(1, 1e15, whole=True)
_POINT = Numbers("X,Y")
_POSE = Numbers("X,Y,YAW")
_RECTANGLE = Numbers("X0,Y0,X1,Y1")


def _setting(group: str, default: Any, parser: Parser, meaning: str) -> Any:
    return field(default=default, metadata={"group": group, "parser": parser, "help": meaning})


def _or_your_own(*names: str) -> Parser:
    def parser(value: Any) -> str:
        if re.fullmatch(r"\w+(\.\w+)*:\w+", str(value).strip()):
            return str(value).strip()
        try:
            return OneOf(names)(str(value).replace("+", "-plus"))
        except ValueError as wanted:
            raise ValueError(f"{wanted}, or your own as module:Class") from None

    return parser


def _widths(value: Any) -> tuple[float, ...]:
    parts = value.strip("[]() ").split(",") if isinstance(value, str) else value
    try:
        return tuple(map(_positive(1e12), parts if hasattr(parts, "__len__") else [parts]))
    except ValueError:
        raise ValueError("a list of numbers above 0") from None


def is_gym(world: str) -> bool:
    return world.lower().startswith(GYM_PREFIX)


def _positive(at_most: float) -> Number:
    return Number(0, at_most, above=True)


# fmt: off
@dataclass(frozen=True)
class Settings:
    """Checked on creation. `None` leaves the choice to the world or the agent."""

    world: str = _setting("world", "office", path,
        "a built-in name, a text grid, a Nav2 map YAML or a MovingAI .map; "
        "in-process also an MDP's YAML table, gym:ID or pacman")
    start: tuple[float, float] | None = _setting("world", None, _POINT,
        "X,Y metres on a Nav2 map; COLUMN,ROW from the top left on a grid (default: its S)")
    goal: tuple[float, float] | None = _setting("world", None, _POINT,
        "given like start (default: the grid's G)")
    prior: str | None = _setting("world", None, path,
        "the map that the robot holds (default: for the nodes the world; for train none)")
    changes: str | None = _setting("world", None, path,
        "a YAML file of the simulated world's shut doors, slow zones and hazards")
    area: tuple[float, float, float, float] | None = _setting("world", None, _RECTANGLE,
        "with no map, the world is this open rectangle: X0,Y0,X1,Y1 metres")
    keepout: str | None = _setting("world", None, path,
        "a Nav2 keep-out mask's YAML: floor that the robot must never enter")
    cell_size: float = _setting("world", 0.5, Number(0.05, 100),
        "side of a cell, m")
    robot_radius: float = _setting("world", 0.18, Number(0.01, 5),
        "radius of the disc that covers the robot, m")
    clearance: float = _setting("world", 0.03, Number(0, 5),
        "room to keep between that disc and walls, m")
    slip: float = _setting("world", 0.0, Number(0, 0.9),
        "chance that a move goes sideways, half to each side")
    gamma: float | None = _setting("world", None, _positive(1),
        "discount factor (default: a table's own; 0.99 for gym:ID; else 1)")

    state: tuple[str, ...] | None = _setting("task", None, state_parts,
        "a list of: cell, heading, blocked, 'laser FROM to TO at EDGE...', "
        "'TOPIC.FIELD at EDGE...' (default: cell, and heading if the reward is seconds)")
    actions: tuple[str, ...] = _setting("task", ("moves",), action_list,
        "'moves' from cell to cell, or a list of 'NAME FORWARD TURN' in m/s and rad/s")
    action_seconds: float = _setting("task", 0.5, Number(0.1, 10),
        "how long a velocity command lasts, s")
    reward: str = _setting("task", "steps", OneOf(("steps", "seconds", "distance")),
        "minus the steps or the seconds to the goal, or with no goal the metres driven "
        "(default: the policy's; seconds for map-dyna on the nodes, unless state or actions "
        "are set; else steps)")

    agent: str | None = _setting("learning", None, _or_your_own(*BUILT_IN_AGENTS),
        f"{', '.join(BUILT_IN_AGENTS)}, or your own as module:Class "
        "(default: the policy's; map-dyna where there is a map to start from; "
        "linear-sarsa where there are features; else dyna-q)")
    alpha: float | None = _setting("learning", None, _positive(1),
        "step size (default: 1, or 0.3 for double-q and sarsa-lambda; falls if targets are noisy)")
    alpha_half_life: float | None = _setting("learning", None, Number(0, 1e15),
        "updates of a pair after which its step size has halved; 0 keeps it constant "
        "(default: 0 if alpha is given)")
    initial: float = _setting("learning", 0.0, Number(-1e12, 1e12),
        "what every value starts at; a high one makes the agent explore")
    exploration: str = _setting("learning", "epsilon-greedy",
        OneOf(("epsilon-greedy", "softmax", "ucb")),
        "how actions are chosen")
    epsilon: float | None = _setting("learning", None, _SHARE,
        "chance of a random action (default: 0.1, or more under slip and on a table)")
    temperature: float = _setting("learning", 1.0, _positive(1e12),
        "how evenly softmax chooses, in units of value")
    confidence: float = _setting("learning", 2.0, Number(0, 1e12),
        "UCB's c: the weight of its bonus for actions seldom tried")
    exploration_half_life: float = _setting("learning", 0.0, Number(0, 1e15),
        "steps after which epsilon or the temperature has halved; 0 keeps it constant")
    min_exploration: float = _setting("learning", 0.0, Number(0, 1e12),
        "epsilon or the temperature falls no lower than this")
    decay: str = _setting("learning", "harmonic", OneOf(DECAYS),
        "the shape in which those and alpha fall")
    trace_decay: float = _setting("learning", 0.8, _SHARE,
        "lambda, for sarsa-lambda and linear-sarsa")
    kappa: float = _setting("learning", 0.001, Number(0, 1e6),
        "dyna-q-plus's bonus is this times the root of the steps since a pair's last try")
    planning_steps: int | None = _setting("learning", None, Number(0, 1e7, whole=True),
        "most updates from the model for each real step (default: 50; map-dyna 40,000)")
    memory: float = _setting("learning", 200.0, Number(1, 1e15),
        "episodes after which map-dyna gives what it measured of a floor half the weight")
    sight: float = _setting("learning", 3.5, Number(0, 20),
        "how far map-dyna learns from the laser, m; 0 leaves it only bumps")
    episodes: int | None = _setting("learning", None, _COUNT,
        "stop after this many episodes in all (default: enough for the world's size)")
    steps: int | None = _setting("learning", None, _COUNT,
        "stop after this many steps in all")
    robot_minutes: float | None = _setting("learning", None, _positive(1e9),
        "stop after this many minutes of moves in all, homing included "
        "(default: 45 on hardware, if no budget is given)")
    test_episodes: int | None = _setting("learning", None, Number(0, 1e9, whole=True),
        "train ends with this many of the greedy policy (default: 100 for Pac-Man and a Box)")
    policy: str | None = _setting("learning", None, path,
        "start from what was learned in this run folder")
    learn: bool = _setting("learning", True, flag,
        "update and explore; when off, only follow the policy")
    out: str | None = _setting("learning", None, path,
        "the run folder (default: a new one under runs/)")
    resume: bool = _setting("learning", False, flag,
        "go on with the run in the folder named by out")

    features: str | None = _setting("features", None,
        _or_your_own("tiles", "surroundings", "table"),
        "what a linear agent sees: tiles; for Pac-Man surroundings or table; "
        "or your own as module:Class (default: the first that fits)")
    tilings: int = _setting("features", 8, Number(1, 256, whole=True),
        "overlapping grids of tiles")
    tile_widths: tuple[float, ...] | None = _setting("features", None, _widths,
        "of a tile along each observed number (default: from the bins, or an eighth of a Box)")

    maze: str = _setting("pacman", "hall", path,
        "nook, garden, hall, palace, or a text file")
    ghosts: int = _setting("pacman", 2, Number(0, MOST_GHOSTS, whole=True),
        "how many there are")
    ghost_speed: float = _setting("pacman", 1.0, _SHARE,
        "the chance that a ghost moves when Pac-Man does")
    ghost_behaviour: str = _setting("pacman", "random", OneOf(GHOST_BEHAVIOURS),
        "how a ghost chooses at a junction")

    max_episode_steps: int | None = _setting("episode", None, _COUNT,
        "cut an episode short after this many steps (default: 10 per cell, at least 100)")
    seed: int = _setting("episode", 0, Number(0, 1e15, whole=True),
        "seed of every random choice")

    base: str = _setting("robot", "hardware", OneOf(("hardware", "sim")),
        "what the nodes drive; hardware waits for rl/start")
    reset: str | None = _setting("robot", None, OneOf(("drive", "teleport", "stay")),
        "how the robot returns to the start; with no goal it may stay "
        "(default: teleport in sim, else drive)")
    map_topic: str | None = _setting("robot", None, ros_name,
        "take the world from this OccupancyGrid topic (default: map, on hardware with no world)")
    keepout_topic: str | None = _setting("robot", None, ros_name,
        "take the keep-out mask from this OccupancyGrid topic")
    patience: float = _setting("robot", 600.0, Number(1, 1e6),
        "the robot and the learner give up any one wait after this long, s")
    field_timeout: float = _setting("robot", 5.0, Number(0.2, 1e9),
        "stop when a topic that the state reads is silent for this long, s; latched ones may be")
    journal: str | None = _setting("robot", None, path,
        "the file in which the robot keeps its last move (default: under ROS_HOME)")

    max_speed: float = _setting("motion", 0.3, _positive(5),
        "fastest drive, m/s")
    max_turn_rate: float = _setting("motion", 1.5, _positive(10),
        "fastest turn, rad/s")
    max_acceleration: float = _setting("motion", 1.0, _positive(20),
        "how fast the base speeds up and brakes, m/s^2")
    max_turn_acceleration: float = _setting("motion", 4.0, _positive(50),
        "how fast the base starts and stops turning, rad/s^2")
    reaction_time: float = _setting("motion", 0.2, Number(0.1, 2),
        "longest delay from a reading to the base acting on it, s")
    obstacle_wait: float = _setting("motion", 1.0, Number(0.2, 60),
        "how long an obstacle must stay before a move counts as blocked, s")

    cmd_vel_topic: str = _setting("base", "cmd_vel", ros_name,
        "where the base takes Twist or TwistStamped")
    odom_topic: str = _setting("base", "odom", ros_name,
        "where the base publishes Odometry")
    scan_topic: str = _setting("base", "scan", ros_name,
        "where the laser publishes LaserScan")
    pose_source: str = _setting("base", "odom", OneOf(("odom", "amcl", "tf")),
        "odometry alone, odometry corrected by amcl_pose, or TF")
    odom_origin: tuple[float, float, float] = _setting("base", (0.0, 0.0, 0.0), _POSE,
        "with odometry alone, the pose of its zero on the map, m and rad")
    map_frame: str = _setting("base", "map", ros_name,
        "the frame of the map, the start and the goal")
    laser_pose: tuple[float, float, float] = _setting("base", (0.0, 0.0, 0.0), _POSE,
        "the laser's place on the base, m and rad; with TF, TF's own is used")
    laser_upside_down: bool = _setting("base", False, flag,
        "the laser hangs upside down, so its angles run clockwise; with TF, TF tells")
    laser_self_range: float = _setting("base", 0.0, Number(0, 5),
        "returns nearer than this are the robot's own body, m")

    command_timeout: float = _setting("guard", 0.25, Number(0.15, 2),
        "stop when commands, or the learner's or guard's heartbeat, are older than this, s")
    pose_timeout: float = _setting("guard", 0.3, Number(0.15, 5),
        "stop when odometry is older than this, s")
    scan_timeout: float = _setting("guard", 0.5, Number(0.15, 5),
        "stop when the last scan is older than this, s")
    max_pose_jump: float = _setting("guard", 0.5, _positive(10),
        "stop when the pose jumps by more than this, m or rad")
    min_laser_returns: float = _setting("guard", 0.02, _SHARE,
        "the laser is blind when a smaller share of its beams return, with walls in range")
    teleop_topic: str = _setting("guard", "cmd_vel_teleop", ros_name,
        "a person's commands, which always win")
    hazard_topic: str | None = _setting("guard", None, ros_name,
        "a Create 3's HazardDetectionVector; Bool on bumper and cliff always works")
    battery_topic: str = _setting("guard", "battery_state", ros_name,
        "where the base publishes BatteryState")
    battery_full: float = _setting("guard", 1.0, _positive(100),
        "the percentage field's value on a full battery")
    min_battery: float = _setting("guard", 0.15, _SHARE,
        "stop below this share of a full battery")
    max_run_time: float = _setting("guard", 3600.0, _positive(1e9),
        "stop hardware this long after rl/start, s")

    simulator: str = _setting("sim", "sim-base", OneOf(("sim-base", "turtlesim", "gazebo")),
        "what simulates the base")
    window: bool = _setting("sim", True, flag,
        "show turtlesim's or Gazebo's window, where there is a display")
    bridge: str | None = _setting("sim", None, OneOf(("ros-gz", "python")),
        "what joins Gazebo to ROS (default: ros-gz where ros_gz_bridge is installed)")
    clock_speed: float = _setting("sim", 0.0, Number(0, 1e6),
        "simulated seconds per real second; 0 is as fast as the nodes keep up")
    odom_rate: float = _setting("sim", 10.0, Number(10, 200),
        "ticks of the simulation, Hz")
    scan_rate: float = _setting("sim", 10.0, Number(1, 200),
        "scans, Hz")
    stamped_commands: bool = _setting("sim", True, flag,
        "take TwistStamped on cmd_vel; when off, Twist")
    base_timeout: float = _setting("sim", 0.0, Number(0, 10),
        "the base stops by itself after this long without a command, s; 0 is never")
    best_effort: bool = _setting("sim", False, flag,
        "publish odometry and scans best-effort")
    latency: float = _setting("sim", 0.0, Number(0, 1),
        "delay before the base acts on a command, s")
    motion_noise: float = _setting("sim", 0.0, Number(0, 0.5),
        "standard deviation of the base's speeds, as a share of the command")
    odom_drift: float = _setting("sim", 0.0, Number(0, 0.5),
        "odometry's error, as a share of the motion; it builds up")
    pose_noise: float = _setting("sim", 0.0, Number(0, 0.5),
        "standard deviation of the localiser's fixes, m and rad")
    laser_noise: float = _setting("sim", 0.0, Number(0, 0.5),
        "standard deviation of each range, m")
    laser_dropout: float = _setting("sim", 0.0, _SHARE,
        "share of the beams that read NaN")
    laser_angles: tuple[float, float] = _setting("sim", (-3.1416, 3.1241),
        Interval("FIRST,LAST", -7, 7),
        "angles of the first and the last beam, rad")
    laser_beams: tuple[float, float] = _setting("sim", (360.0, 360.0),
        Interval("FEWEST,MOST", 2, 10_000),
        "beams in a scan")
    laser_range: tuple[float, float] = _setting("sim", (0.05, 8.0),
        Interval("MIN,MAX", 0, 1000),
        "what the laser can measure, m")
    laser_zeros: bool = _setting("sim", False, flag,
        "write 0 for a range out of bounds, in place of infinity")
    # fmt: on

    def __post_init__(self) -> None:
        for name in FIELDS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))

    @property
    def state_parts(self) -> tuple[str, ...]:
        return self.state or ((CELL, HEADING) if self.reward == "seconds" else (CELL,))

    @property
    def has_goal(self) -> bool:
        return self.reward != "distance"

    @property
    def has_budget(self) -> bool:
        return bool(self.episodes or self.steps or self.robot_minutes)

    @property
    def berth(self) -> float:
        """An obstacle this near a path, in metres, blocks it. Half the clearance absorbs noise."""
        return self.robot_radius + self.clearance / 2

    @property
    def teleports(self) -> bool:
        return self.reset == "teleport" or (self.reset is None and self.base == "sim")

    def updated(self, values: Mapping[str, Any]) -> "Settings":
        return replace(self, **{name: checked(name, value) for name, value in values.items()})


FIELDS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(Settings)}


def names_in(*groups: str) -> list[str]:
    return [name for name, setting in FIELDS.items() if setting.metadata["group"] in groups]


def checked(
    name: str, value: Any, shown_as: str | None = None, known: Mapping[str, Field[Any]] = FIELDS
) -> Any:
    """`value` in the type of the setting `name`, or a UserError."""
    if name not in known:
        raise UserError(f"unknown setting '{name}'{did_you_mean(name, known)}")
    if value is None and known[name].default is None:
        return None
    return parse(shown_as or name, value, known[name].metadata["parser"])


def describe(name: str, known: Mapping[str, Field[Any]] = FIELDS) -> str:
    """The meaning of a setting, with its choices and default."""
    setting = known[name]
    text, parser = setting.metadata["help"], setting.metadata["parser"]
    if isinstance(parser, OneOf):
        text += f": {parser}"
    if setting.default is not None and "(default: " not in text:
        text += f" (default: {as_text(setting.default)})"
    return text


def as_text(value: Any) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
