import math

import pytest

from rl_robot.config import read_configs
from rl_robot.simulators.canvas import GOAL_COLOUR, ROUTE, WALL_COLOUR
from support.maps import write_grid
from support.mocked import Graph
from support.mocked_turtlesim import Turtlesim, install_types

PACKAGES = ("turtlesim", "turtlesim_msgs")
ROOM = ("S#G", "...")
START, GOAL = (0.25, 0.75), (1.25, 0.75)
UNIT = 11.08 / 5  # turtlesim's units to a cell: three of them, and the outer wall.


class Bench:
    def __init__(self, ros, monkeypatch, package="turtlesim", names=(), **changes):
        types = {name: install_types(monkeypatch, name) for name in PACKAGES}
        self.ros, self.turtle = ros, Turtlesim(ros, types[package])
        world = write_grid(*ROOM)
        settings = read_configs(["turtlesim"]) | {"world": world, "prior": world} | changes
        self.graph = Graph(ros, names, **settings)
        self.odometry = ros.record(ros.load("nav_msgs.msg").Odometry, "odom")
        self.scans = ros.record(ros.load("sensor_msgs.msg").LaserScan, "scan")
        self.collisions = ros.record(self.graph.std.Int32, "collisions")
        ros.load("rl_robot.ros.turtle_base").TurtleBaseNode(self.graph.settings)
        ros.spin_until(lambda: self.scans and self.odometry)

    def drive(self, forward, turn=0.0):
        command = self.graph.geometry.TwistStamped()
        command.twist.linear.x, command.twist.angular.z = forward, turn
        self.ros.publish("cmd_vel", command)

    def teleport(self, x, y):
        geometry = self.graph.geometry
        self.ros.publish("teleport", geometry.Pose(position=geometry.Point(x=x, y=y)))

    def drawn(self, colour):
        return [line[1:] for line in self.turtle.lines if line[0] == colour]

    def places(self):
        return [(m.pose.pose.position.x, m.pose.pose.position.y) for m in self.odometry]


@pytest.mark.parametrize("package", PACKAGES)
def test_it_learns_walls_that_the_map_lacks_and_ends_by_drawing_the_route(
    mock_ros, monkeypatch, package
):
    prior = write_grid("S.G", "...", name="prior.txt")
    names = ("guard", "robot", "learner")
    bench = Bench(mock_ros, monkeypatch, package, names, prior=prior, agent="dyna-q", episodes=6)
    result = bench.graph.finish()
    assert (result["greedy_steps"], result["collisions"], result["aborted_steps"]) == (4, 0, 0)
    assert bench.drawn(ROUTE.colour) == []
    bench.graph.kill("learner")
    mock_ros.spin(2)
    cells = [end / UNIT for _, _, end in bench.drawn(ROUTE.colour)]
    assert cells == pytest.approx([1.5 + 2j, 2.5 + 2j, 3.5 + 2j, 3.5 + 3j], abs=1e-3)


def test_the_maze_and_the_goal_are_drawn_before_the_first_reading(mock_ros, monkeypatch):
    bench = Bench(mock_ros, monkeypatch)

    def is_inked(point):
        return any(
            abs(off.real) < abs(span.real) / 2 + reach
            and abs(off.imag) < abs(span.imag) / 2 + reach
            for width, a, b in bench.drawn(WALL_COLOUR)
            for off, span, reach in [(point - (a + b) / 2, b - a, width / 2 / 45)]
        )

    picture = [
        "".join(".#"[is_inked(UNIT * complex(column + 0.5, 4 - row))] for column in range(5))
        for row in range(4)
    ]
    assert picture == ["#####", "#.#.#", "#...#", "#####"]
    assert bench.drawn(GOAL_COLOUR)[0][1] == pytest.approx(UNIT * (3.5 + 3j))
    assert bench.places()[0] == pytest.approx(START)


@pytest.mark.parametrize("lost", [0, 1])
def test_no_stale_reading_follows_a_teleport(mock_ros, monkeypatch, lost):
    bench = Bench(mock_ros, monkeypatch)
    bench.drive(0.05, 0.5)
    mock_ros.spin(0.5)
    bench.turtle.teleports_to_lose, lines = lost, len(bench.turtle.lines)
    bench.teleport(0.25, 0.25)
    mock_ros.spin_until(lambda: bench.odometry[-1].twist.twist.angular.z == 0)
    del bench.odometry[:], bench.scans[:]
    mock_ros.spin(3)
    assert len(bench.odometry) > 10
    assert bench.places() == [pytest.approx((0.25, 0.25))] * len(bench.odometry)
    assert {round(scan.ranges[180], 2) for scan in bench.scans} == {1.25}  # Straight ahead.
    assert len(bench.turtle.lines) <= lines + 2  # The pen was lifted.


def test_driving_through_a_drawn_wall_is_one_collision(mock_ros, monkeypatch):
    bench = Bench(mock_ros, monkeypatch)
    bench.drive(0.5)
    mock_ros.spin_until(lambda: math.dist(bench.places()[-1], GOAL) < 0.03)
    assert [message.data for message in bench.collisions] == [0, 1]


def test_speeds_are_in_metres_and_have_a_sign(mock_ros, monkeypatch):
    bench = Bench(mock_ros, monkeypatch)
    bench.drive(-0.05)
    mock_ros.spin(1)
    assert bench.odometry[-1].twist.twist.linear.x == pytest.approx(-0.05)
    assert bench.places()[-1] == pytest.approx((0.2, 0.75), abs=0.003)


def test_bad_messages_are_refused(mock_ros, monkeypatch):
    bench = Bench(mock_ros, monkeypatch)
    bench.teleport(0.75, 0.75)
    bench.drive(math.nan)
    mock_ros.spin(1)
    assert bench.graph.logged("does not fit") and bench.graph.logged("not finite")
    assert bench.places()[-1] == pytest.approx(START)
