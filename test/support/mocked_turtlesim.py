"""turtlesim on mocked topics, with its habits: a teleport is answered at once but made a frame
later, it keeps the velocity, and the reported speed has no sign."""

import sys
from types import SimpleNamespace

from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.testing.messages import define, define_service

FRAME = 0.016


def install_types(monkeypatch, package):
    speeds = "linear_velocity:float angular_velocity:float"
    msg = SimpleNamespace(
        Pose=define(f"{package}/msg/Pose", f"x:float y:float theta:float {speeds}")
    )
    srv = SimpleNamespace(
        SetPen=define_service("SetPen", "r:int g:int b:int width:int off:int", ""),
        TeleportAbsolute=define_service("TeleportAbsolute", "x:float y:float theta:float", ""),
    )
    monkeypatch.setitem(sys.modules, f"{package}.msg", msg)
    monkeypatch.setitem(sys.modules, f"{package}.srv", srv)
    return msg, srv


class Turtlesim:
    def __init__(self, ros, types, stale_poses=3):
        self.pose, self.velocity = Pose.of(5.54, 5.54, 0.0), STILL
        self.lines = []  # The colour, the width and the two ends of each.
        self.teleports_to_lose = 0
        self._pen, self._stale_poses, self._teleports = ((179, 184, 255), 3), stale_poses, []
        (self._msg, srv), node = types, ros.load("rclpy").create_node("turtlesim")
        self._out = node.create_publisher(self._msg.Pose, "turtle1/pose", 7)
        twist = ros.load("geometry_msgs.msg").Twist
        node.create_subscription(twist, "turtle1/cmd_vel", self._on_command, 7)
        node.create_service(srv.SetPen, "turtle1/set_pen", self._on_pen)
        node.create_service(srv.TeleportAbsolute, "turtle1/teleport_absolute", self._on_teleport)
        node.create_timer(FRAME, self._update)
        self._frame = 0

    def _on_command(self, twist):
        self.velocity = Velocity(twist.linear.x, twist.angular.z)

    def _on_pen(self, request, response):
        self._pen = None if request.off else ((request.r, request.g, request.b), request.width)
        return response

    def _on_teleport(self, request, response):
        if self.teleports_to_lose:
            self.teleports_to_lose -= 1
        else:
            place = Pose.of(request.x, request.y, request.theta)
            self._teleports.append((self._frame + self._stale_poses, place))
        return response

    def _go(self, pose):
        if self._pen:
            self.lines.append((*self._pen, self.pose.position, pose.position))
        self.pose = pose

    def _update(self):
        self._frame += 1
        while self._teleports and self._teleports[0][0] < self._frame:
            self._go(self._teleports.pop(0)[1])
        forward, turn = self.velocity
        if self.velocity != STILL:
            self._go(self.pose.moved(forward * FRAME, turn * FRAME))
        message = self._msg.Pose(linear_velocity=abs(forward), angular_velocity=turn)
        message.x, message.y, message.theta = *self.pose.xy, self.pose.yaw
        self._out.publish(message)
