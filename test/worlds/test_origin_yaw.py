"""With a localiser, the origin yaw of a map and of a mask is ignored, as by Nav2."""

import re
from pathlib import Path

import numpy as np
import pytest

from rl_robot import Settings, UserError, report, train
from rl_robot.config import RUN_CONFIG
from rl_robot.experiments.records.record import Record
from rl_robot.robot.rehearsal import Rehearsal
from rl_robot.worlds.plans import mapped_floor, real_floor
from support.maps import write_changes, write_map
from support.mocked import QUICK, Graph

YAW = 0.3
ROOM = np.full((30, 60), 254, np.uint8)  # 6 m by 3 m.
ENDS = {"start": (0.25, 0.75), "goal": (1.75, 0.75)}  # On the floor with or without the yaw.


def write_room(yaw=YAW, name="map"):
    return write_map(ROOM, name, resolution=0.1, origin=[0, 0, yaw])


def draw_mask():
    greys = ROOM.copy()
    greys[25:, 45:55] = 0  # x from 4.5 to 5.5, y from 0 to 0.5.
    return greys


@pytest.mark.parametrize(("map_yaw", "mask_yaw"), [(YAW, YAW), (YAW, 0), (0, YAW)])
@pytest.mark.parametrize("pose_source", ["amcl", "tf"])
def test_a_zone_lies_where_the_localiser_has_it(pose_source, map_yaw, mask_yaw):
    mask = write_map(draw_mask(), "mask", resolution=0.1, origin=[0, 0, mask_yaw])
    given = {"world": write_room(map_yaw), "keepout": mask, "pose_source": pose_source}
    settings = Settings().updated(given)
    floor = mapped_floor(settings)
    # (4.7, 1.72) is (5, 0.25) rotated by YAW.
    assert [floor.is_free(point) for point in [(5, 0.25), (4.7, 1.72), (4, 0.25)]] == [0, 1, 1]
    assert real_floor(settings).origin == (0, 0, 0)


def test_without_a_localiser_the_yaw_applies_to_map_and_mask():
    mask = write_map(draw_mask(), "mask", resolution=0.1, origin=[0, 0, YAW])
    floor = mapped_floor(Settings().updated({"world": write_room(), "keepout": mask}))
    assert [floor.is_free(point) for point in [(4.7, 1.72), (3.75, 1.42), (4, 0.25)]] == [0, 1, 0]


def test_an_in_process_rehearsal_uses_the_frame_of_the_robot():
    changes = write_changes({"area": [4, 0, 4.5, 0.5], "open": 0})
    given = {"world": write_room(), "changes": changes, "pose_source": "amcl"}
    rehearsal = Rehearsal(Settings().updated(given | {"start": (5.25, 0.25), "goal": (1, 1)}))
    base = rehearsal.simulation.base
    assert (base.pose.yaw, base.floor.origin) == (0, (0, 0, 0))
    assert (base.floor.is_free((4.25, 0.25)), base.floor.is_free((3.75, 0.25))) == (False, True)
    rehearsal.answer("reset")
    rehearsal.answer("north")
    assert base.pose.xy == pytest.approx((5.25, 0.75), abs=0.1)


def test_a_policy_from_train_drives_a_robot_whose_map_arrives_on_a_topic(mock_ros):
    task = {"start": (3.75, 0.75), "goal": (5.25, 0.75), "pose_source": "amcl"}
    train(write_room(), **task, out="policy")
    graph = Graph(mock_ros, [], base="hardware", **task | QUICK)
    graph.start("sim_base", world=write_room(0, "building"))  # The frame that AMCL reports.
    for name in "guard", "robot", "learner":
        graph.start(name, policy="policy", learn=False)
    grid_type = mock_ros.load("nav_msgs.msg").OccupancyGrid
    displayed, message = mock_ros.record(grid_type, "rl/floor"), grid_type(data=[0] * ROOM.size)
    (message.info.height, message.info.width), message.info.resolution = ROOM.shape, 0.1
    orientation = message.info.origin.orientation
    orientation.z, orientation.w = float(np.sin(YAW / 2)), float(np.cos(YAW / 2))
    mock_ros.publish("map", message)
    graph.arm()
    mock_ros.spin_until(lambda: graph.nodes["learner"].learning and graph.run.episodes, 60)
    assert graph.run.steps == 3
    assert graph.base.pose.xy == pytest.approx(task["goal"], abs=0.15)
    graph.finish()
    mock_ros.spin_until(lambda: displayed)
    assert displayed[-1].info.origin.orientation.z == 0


@pytest.mark.parametrize(
    ("learned_with", "used_with", "word"), [("odom", "amcl", "applied"), ("tf", "odom", "ignored")]
)
def test_a_policy_from_the_other_frame_is_refused(learned_with, used_with, word):
    task = {"world": write_room(), "agent": "map-dyna", "episodes": 1, **ENDS}
    train(**task, pose_source=learned_with, out="policy")
    with pytest.raises(UserError, match=f"this map with its origin yaw {word}"):
        train(**task, pose_source=used_with, policy="policy")


def test_a_point_that_needs_the_yaw_is_refused_with_the_reason():
    with pytest.raises(UserError, match=r"amcl ignores the origin yaw of 0\.3\) is off the map"):
        train(write_room(), start=(-0.5, 2.5), goal=(1, 1), pose_source="amcl")


@pytest.mark.parametrize(("pose_source", "yaw"), [("amcl", 0), ("odom", YAW)])
def test_a_report_draws_a_run_in_the_frame_that_it_used(pose_source, yaw):
    """A run of 0.2.0 applied the yaw even though its config names a localiser."""
    train(write_room(), **ENDS, pose_source=pose_source, episodes=1, out="run")
    config = Path("run", RUN_CONFIG)
    config.write_text(re.sub("pose_source: .*", "pose_source: amcl", config.read_text()))
    assert Record.read(Path("run")).world.cells.floor.origin == (0, 0, yaw)
    assert report("run")["runs"][0]["status"] == "finished"
