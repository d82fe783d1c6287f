"""The sim_base node: a simulated base that speaks what hardware speaks, plus teleport.

Subscribes: cmd_vel, rl/sim_cmd_vel, teleport, obstacles, rl/episode
Publishes: odom, scan, clock, collisions, rl/penalty, and amcl_pose or TF as pose_source asks
"""

import math
from collections.abc import Mapping
from typing import Any

from geometry_msgs.msg import Polygon
from std_msgs.msg import Float32, String

from rl_robot import wire
from rl_robot.errors import MalformedMessage
from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.robot.simulation import SAME_STAMP, Simulation
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.ros.sim_localiser import SimLocaliser
from rl_robot.ros.sim_topics import SimTopics
from rl_robot.worlds.loading import drivable_world


class SimBaseNode(RlNode):
    """Ticks in real time by itself, and sooner, up to clock_speed, once a tick is answered."""

    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("sim_base", settings, **node_options)
        chosen, self._simulation = self.settings, Simulation(drivable_world(self.settings))
        self.base = self._simulation.base
        self._localiser = SimLocaliser(self, self.base)

        speed = chosen.clock_speed or math.inf
        # A slow clock takes smaller steps, so that its readings never look stale.
        self._tick_seconds = min(1, speed) / chosen.odom_rate
        self._shortest_wait, self._longest_wait = self._tick_seconds / speed, 1 / chosen.odom_rate
        self._ticked_at = self.now()
        self._answered = self._commanded_to_move = False

        self._topics = SimTopics(self, self.base, self._drive, self._teleport)
        self.listen(Polygon, "obstacles", self._on_obstacles, messages.RELIABLE)
        if chosen.changes:
            self._penalty_out = self.create_publisher(Float32, "rl/penalty", messages.RELIABLE)
            self.listen(String, "rl/episode", self._on_episode, messages.LATCHED)
        self._timer = self.every(self._shortest_wait or self._longest_wait, self._on_timer)

    def _drive(self, velocity: Velocity, based_on: float | None) -> None:
        self.base.command(velocity)
        self._commanded_to_move = velocity != STILL
        self._answered |= based_on is None or based_on > self.base.time - SAME_STAMP
        if self._answered and not self._shortest_wait:
            self._tick()
            self._timer.reset()

    def _on_timer(self) -> None:
        idle = not self._commanded_to_move and self.base.velocity == STILL
        overdue = self.now() - self._ticked_at > self._longest_wait - self._shortest_wait / 2
        if self._answered or idle or overdue or self.settings.clock_speed <= 1:
            self._tick()

    def _teleport(self, target: Pose) -> None:
        self._simulation.teleport(target)
        self._commanded_to_move = False
        self._tick()

    def _on_episode(self, message: Any) -> None:
        self._simulation.begin_episode(wire.decode(wire.Episode, message.data).episode + 1)

    def _on_obstacles(self, message: Any) -> None:
        """Each point is a disc: x and y in the map frame, and z its radius."""
        if not all(math.isfinite(p.x + p.y + p.z) and p.z > 0 for p in message.points):
            raise MalformedMessage("each point needs a finite x and y, and a radius z above 0")
        self.base.discs = [(complex(point.x, point.y), point.z) for point in message.points]

    def _tick(self) -> None:
        base, collisions_before = self.base, self.base.collisions
        self._answered, self._ticked_at = False, self.now()
        if penalty := self._simulation.advance(self._tick_seconds):
            self._penalty_out.publish(Float32(data=penalty))
        if base.collisions != collisions_before:
            self._topics.publish_collision()
        period = min(1, self.settings.clock_speed or 1) / self.settings.scan_rate
        if scan := self._simulation.scan_if_due(period):
            self._topics.publish_scan(scan)
        self._topics.publish_odometry()
        self._localiser.publish()
