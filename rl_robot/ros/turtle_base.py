"""The turtle_base node: makes turtlesim speak what sim_base speaks, and draws maze and route.

Subscribes: turtle1/pose, rl/route, and a simulated base's topics
Publishes: turtle1/cmd_vel, and a simulated base's topics
Calls: turtle1/set_pen, turtle1/teleport_absolute
"""

import math
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Path

from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.robot.simulated_laser import simulate_scan
from rl_robot.ros import messages
from rl_robot.ros.adapter import AdapterNode
from rl_robot.ros.turtle_calls import TurtleCalls
from rl_robot.simulators.canvas import ROUTE, Canvas
from rl_robot.worlds.floor import Point
from rl_robot.worlds.geometry import can_sweep

_POSE_TOPIC, _ROUTE_TOPIC = "turtle1/pose", "rl/route"
_FRAME = 0.016  # s that turtlesim moves on by for each pose, however late that is.


class TurtleBaseNode(AdapterNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("turtle_base", settings, **node_options)
        self._canvas = Canvas(self.scene.floor)
        self._calls: TurtleCalls | None = None
        self._target: Pose | None = None
        self._route: list[Point] = []
        self._frames, self._direction, self._touching = 0, 1.0, False
        simulate_scan(self.twin, self.settings, self.random)  # Compile before the turtle moves.
        self._command_out = self.create_publisher(Twist, "turtle1/cmd_vel", messages.RELIABLE)
        self.listen(Path, _ROUTE_TOPIC, self._on_route, messages.LATCHED)
        self.every(0.1, self._watch)

    def _watch(self) -> None:
        if self._calls is None:
            self._connect()
        elif self._route and not self.count_publishers(_ROUTE_TOPIC):  # The learner has ended.
            self.get_logger().info(f"drawing the learned route of {len(self._route) - 1} moves")
            self._calls.draw([self._canvas.line(ROUTE, self._route)])
            self._calls.jump(self._canvas.from_map(Pose.of(*self._route[-1], 0.0)))
            self._route = []

    def _connect(self) -> None:
        """The types are in turtlesim or, from Kilted on, in turtlesim_msgs. Both may import."""
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(_POSE_TOPIC))
        self.wait_for(None if publishers else f"no turtlesim publishes {_POSE_TOPIC}")
        if publishers:
            package = publishers[0].topic_type.split("/")[0]
            maze = self._canvas.maze(self.scene, 0.8 * self.settings.cell_size)
            self.get_logger().info(f"drawing the maze in {len(maze)} strokes, with {package}")
            self._calls = TurtleCalls(self, package)
            self._calls.draw(maze)
            self._calls.jump(self._canvas.from_map(self.scene.start))
            kind = import_module(f"{package}.msg").Pose
            self.listen(kind, _POSE_TOPIC, self._on_pose, messages.BEST_EFFORT)

    def _on_route(self, message: Any) -> None:
        self._route = [messages.pose_of(stop.pose).xy for stop in message.poses]

    def drive(self, velocity: Velocity, based_on: float | None) -> None:
        if self._calls and not self._calls.is_busy and self._target is None:
            self._send(velocity)

    def _send(self, velocity: Velocity) -> None:
        if velocity.forward:
            self._direction = math.copysign(1, velocity.forward)  # turtlesim's speed has no sign.
        scaled = Velocity(velocity.forward * self._canvas.scale, velocity.turn)
        self._command_out.publish(messages.fill_command(Twist(), scaled, 0.0))

    def teleport(self, target: Pose) -> None:
        self._target = target

    def _on_pose(self, message: Any) -> None:
        assert self._calls, "made before the subscription"
        turtle = Pose.of(message.x, message.y, message.theta)
        speed = self._direction * message.linear_velocity / self._canvas.scale
        velocity = Velocity(speed, float(message.angular_velocity))
        self.follow(self.twin.time + _FRAME, self._canvas.to_map(turtle), velocity)
        if (self._target or self._calls.is_busy) and velocity != STILL:
            self._send(STILL)  # A teleport would keep the velocity.
        elif self._calls.is_busy:
            self._calls.go_on(turtle)
        elif self._target and not self.stands_at(self._target):
            self.topics.publish_odometry()  # The guard sees it stand before it goes.
            self._calls.jump(self._canvas.from_map(self._target))
        else:
            self._target, self._frames = None, self._frames + 1
            self._report()

    def _is_due(self, rate: float) -> bool:
        return self._frames % max(1, round(1 / (rate * _FRAME))) == 0

    def _report(self) -> None:
        place, was_touching = self.twin.pose.xy, self._touching
        self._touching = not can_sweep(self.scene.floor, place, place, self.settings.robot_radius)
        if self._touching and not was_touching:
            self.count_collision()
        if self._is_due(self.settings.scan_rate):
            self.topics.publish_scan(simulate_scan(self.twin, self.settings, self.random))
        if self._is_due(self.settings.odom_rate):
            self.topics.publish_odometry()

    def wind_down(self) -> None:
        self._send(STILL)
