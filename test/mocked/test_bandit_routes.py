from pathlib import Path

import pytest

from rl_robot.experiments.records.stops import read_stops
from support.bandit_log import credited
from support.maps import write_changes, write_grid
from support.mocked import QUICK
from support.mocked_bandit import BanditNodes

ALL = "sim_base", "guard", "robot", "bandit", "bandit_routes"
FIRST_ONLY = {"agent": f"{__name__}:First", "steps": 1}


class First:
    def __init__(self, arms, settings):
        pass

    def choose(self):
        return 0

    def learn(self, arm, reward):
        pass


def on_the_ring(ros, *changes, names=ALL, **settings):
    """The route near takes 2 moves, and far 6."""
    task = {"base": "sim", "world": write_grid("S.G", ".#.", "..."), "arms": "near, far via 1,2"}
    if changes:
        task["changes"] = write_changes(*changes)
    return BanditNodes(ros, names, **QUICK | task | {"scan_rate": 5} | settings)


def driven_seconds(nodes):
    return sum(o.get("duration", 0) for o in nodes.outcomes if not o.get("homing"))


def test_it_takes_the_faster_route_and_switches_when_that_becomes_slow(mock_ros):
    crowd = {"area": [1, 0, 1, 0], "slow": 12, "from_episode": 4}
    nodes = on_the_ring(mock_ros, crowd, agent="ucb confidence=0.1", alpha=1, steps=6)
    nodes.play_out("bandit_routes")
    arms, rewards = zip(*credited(), strict=True)
    assert sorted(arms[:2]) == ["far", "near"]
    assert arms[2:] == ("near", "near", "far", "far")
    assert rewards[3] < rewards[4] < rewards[2] < 0
    assert -sum(rewards) == pytest.approx(driven_seconds(nodes))
    assert nodes.base.collisions == 0


def test_a_shut_door_costs_the_detour_and_the_way_home_costs_nothing(mock_ros):
    shut = {"area": [1, 0, 1, 0], "open": 0}
    nodes = on_the_ring(mock_ros, shut, reset="drive", **FIRST_ONLY | {"steps": 2})
    nodes.play_out("bandit_routes")
    assert sum(o.get("terminated", False) for o in nodes.outcomes) == 2
    assert sum(o.get("homing", False) for o in nodes.outcomes) >= 6
    assert -sum(reward for _, reward in credited()) == pytest.approx(driven_seconds(nodes))
    assert nodes.base.collisions == 0


@pytest.mark.parametrize("name", ["bandit", "bandit_routes"])
def test_a_trip_outlasts_a_killed_node(mock_ros, name):
    nodes = on_the_ring(mock_ros, arms="far via 1,2, near", **FIRST_ONLY)
    for moves in (1, 4):
        mock_ros.spin_until(lambda n=moves: len(nodes.outcomes) >= n or mock_ros.spin(0.002))
        nodes.restart(name)
    nodes.play_out("bandit_routes")
    assert sum(o["state"] != o["next_state"] for o in nodes.outcomes) == 6
    assert credited() == [("far", pytest.approx(-driven_seconds(nodes)))]


@pytest.mark.parametrize("mishap", ["restarted", "carried"])
def test_a_spoiled_trip_is_driven_anew(mock_ros, mishap):
    nodes = on_the_ring(mock_ros, arms="far via 1,2, near", **FIRST_ONLY)
    mock_ros.spin_until(lambda: len(nodes.outcomes) >= 2 or mock_ros.spin(0.002))
    if mishap == "restarted":
        nodes.restart("robot")
    else:  # To the last cell before the goal.
        pose = nodes.geometry.Pose()
        pose.position.x, pose.position.y = 1.25, 0.75
        mock_ros.publish("teleport", pose)
    nodes.play_out("bandit_routes")
    whole_trip = nodes.outcomes[-6:]
    assert whole_trip[0]["state"] == nodes.outcomes[0]["state"]
    assert credited() == [("far", pytest.approx(-sum(o["duration"] for o in whole_trip)))]


def test_an_estop_holds_the_trip_and_its_clock(mock_ros):
    nodes = on_the_ring(mock_ros, arms="far via 1,2, near", clock_speed=1, **FIRST_ONLY)
    mock_ros.spin_until(lambda: nodes.outcomes or mock_ros.spin(0.1))
    mock_ros.spin(0.3)
    mock_ros.publish("rl/estop", nodes.std.Bool(data=True))
    mock_ros.spin(1)
    held_at = nodes.base.pose
    mock_ros.spin(15)
    assert nodes.base.pose == held_at and credited() == []
    mock_ros.publish("rl/estop", nodes.std.Bool(data=False))
    nodes.arm()
    nodes.play_out("bandit_routes")
    ((_, reward),) = credited()
    assert -15 < reward < 0


def test_a_trip_that_runs_out_of_moves_is_charged_its_time(mock_ros):
    shut, task = {"area": [1, 0, 1, 0], "open": 0}, {"arms": "near, too", "max_episode_steps": 3}
    nodes = on_the_ring(mock_ros, shut, **task, **FIRST_ONLY)
    nodes.play_out("bandit_routes")
    assert nodes.outcomes[-1]["truncated"]
    assert credited() == [("near", pytest.approx(-driven_seconds(nodes)))]


def test_the_robot_stands_still_with_no_bandit(mock_ros):
    nodes = on_the_ring(mock_ros, names=[name for name in ALL if name != "bandit"], clock_speed=1)
    start = nodes.base.pose
    mock_ros.spin(3)
    assert nodes.state and nodes.base.pose == start


def test_hardware_waits_for_rl_start(mock_ros):
    nodes = on_the_ring(mock_ros, base="hardware", clock_speed=1, **FIRST_ONLY)
    start = nodes.base.pose
    mock_ros.spin(3)
    assert nodes.heard("arm") and nodes.base.pose == start
    nodes.arm()
    nodes.play_out("bandit_routes")
    assert [arm for arm, _ in credited()] == ["near"]


def test_a_pause_is_on_record_in_the_bandits_folder(mock_ros):
    nodes = on_the_ring(mock_ros, clock_speed=1, **FIRST_ONLY)
    mock_ros.spin_until(lambda: nodes.base.velocity.forward > 0.1)
    mock_ros.call("rl/pause")
    mock_ros.spin(0.2)
    assert [stop[:4] for stop in read_stops(Path(nodes.settings["out"]))] == [
        ("stop", "paused", 1, 0)
    ]
