"""What the learner shows to RViz, and the parameters that may change as it runs."""

import math
import threading
from itertools import pairwise

import numpy as np
import pytest
import yaml

from rl_robot import train
from support.maps import ROOT, two_rooms, write_grid, write_map
from support.mocked import QUICK, Graph


def watched(ros):
    """Each topic of the RViz config, with the type that its display takes."""
    nav, visual = ros.load("nav_msgs.msg"), ros.load("visualization_msgs.msg")
    kinds = {"Map": nav.OccupancyGrid, "Path": nav.Path, "MarkerArray": visual.MarkerArray}
    config = yaml.safe_load((ROOT / "config" / "rl_robot.rviz").read_text())
    return {
        display["Topic"]["Value"]: ros.record(
            kinds[display["Class"].split("/")[1]], display["Topic"]["Value"]
        )
        for display in config["Visualization Manager"]["Displays"]
    }


def at(grid, x, y):
    origin, q = grid.info.origin.position, grid.info.origin.orientation
    place = complex(x - origin.x, y - origin.y) / complex(q.w, q.z) ** 2 / grid.info.resolution
    return grid.data[int(place.imag) * grid.info.width + int(place.real)]


def test_every_display_lies_on_a_turned_map(mock_ros):
    path = write_map(two_rooms(0.75, 1.2), origin=[1.0, -2.0, np.pi / 2])
    task = {"world": path, "start": (0.7, -1.7), "goal": (-0.7, 1.7)}
    seen, graph = watched(mock_ros), Graph(mock_ros, **task, episodes=1, **QUICK)
    graph.finish()
    mock_ros.spin(0.01)
    last = {topic[3:]: found[-1] for topic, found in seen.items()}
    route = [(p.pose.position.x, p.pose.position.y) for p in last["route"].poses]
    discs = {m.ns: (m.pose.position.x, m.pose.position.y) for m in last["goal"].markers}
    assert (discs["start"], discs["goal"]) == (route[0], route[-1])
    assert math.dist(route[-1], task["goal"]) < 0.4
    shades = [at(last["values"], *stop) for stop in route]
    assert (shades == sorted(set(shades)), shades[-1]) == (True, 98)
    assert {at(last["floor"], *stop) for stop in route} == {0}
    assert 100 in last["floor"].data
    tips = np.array([complex(p.x, p.y) for p in last["policy"].markers[0].points[1::4]])
    for here, there in pairwise(route):
        here, there = complex(*here), complex(*there)
        pointing = tips[abs(tips - here).argmin()] - here
        assert abs(np.angle(pointing / (there - here))) < np.pi / 4
    assert {last[name].header.frame_id for name in ("floor", "values", "route")} == {"map"}


def test_a_drawing_that_hangs_delays_no_step(mock_ros, monkeypatch):
    seen = watched(mock_ros)
    graph = Graph(mock_ros, world=write_grid("S" + "." * 30 + "G"), steps=20, **QUICK)
    displays, release = mock_ros.load("rl_robot.ros.displays"), threading.Event()
    draw = displays._timed_drawing
    monkeypatch.setattr(displays, "_timed_drawing", lambda *a: release.wait(60) and draw(*a))
    try:
        mock_ros.spin_until(lambda: graph.run.steps >= 10, 60)
        assert seen["rl/values"] == []
    finally:
        release.set()
    graph.nodes["learner"]._displays.drawing.result(60)
    mock_ros.spin_until(lambda: seen["rl/values"])


def test_nothing_is_drawn_for_no_one(mock_ros):
    graph = Graph(mock_ros, world="corridor", steps=3, **QUICK)
    graph.finish()
    seen = watched(mock_ros)
    mock_ros.spin(0.001)
    assert not any(seen.values())


def set_parameter(ros, graph, name, value):
    parameter = ros.load("rclpy.parameter").Parameter(name, value=value)
    return graph.nodes["learner"].set_parameters([parameter])[0]


@pytest.mark.parametrize("agent", ["q-learning", "dyna-q", "linear-sarsa"])
def test_a_changed_epsilon_takes_effect_and_survives_a_kill(mock_ros, agent):
    task = {"world": write_grid("S..G"), "agent": agent}
    train(**task, out="policy")
    graph = Graph(mock_ros, **task, policy="policy", epsilon=1, alpha=0.01, steps=50, **QUICK)
    mock_ros.spin_until(lambda: graph.run.steps >= 15, 300)
    before = graph.run.q.copy()
    assert set_parameter(mock_ros, graph, "epsilon", 0).successful
    assert np.array_equal(graph.run.q, before)
    mock_ros.spin_until(lambda: graph.run.steps >= 30, 300)
    before = graph.run.q.copy()
    graph.kill("learner")
    del graph.settings["epsilon"]
    assert graph.start("learner", resume=True).get_parameter("epsilon").value == 0
    assert np.array_equal(graph.run.q, before)
    graph.finish()
    actions = [outcome["action"] for outcome in graph.outcomes]
    assert (len(set(actions[:15])) > 2, set(actions[17:])) == (True, {1})


@pytest.mark.parametrize(
    ("agent", "value", "reason"),
    [("dyna-q", 2, "from 0 to 1"), ("map-dyna", 0.5, "makes no use of epsilon")],
)
def test_a_useless_change_is_refused(mock_ros, agent, value, reason):
    graph = Graph(mock_ros, ["learner"], world="corridor", agent=agent)
    assert reason in set_parameter(mock_ros, graph, "epsilon", value).reason
    assert graph.nodes["learner"].get_parameter("epsilon").value < value


def test_map_dyna_keeps_its_model_when_its_budget_changes(mock_ros):
    task = {"world": "maze", "steps": 12, "sight": 0, "reward": "steps"}
    graph = Graph(mock_ros, **task, **QUICK)
    mock_ros.spin_until(lambda: graph.run.steps >= 5, 300)
    assert set_parameter(mock_ros, graph, "planning_steps", 30_000).successful
    graph.finish()
    assert np.array_equal(graph.run.q, train(**task, prior="maze").q)
