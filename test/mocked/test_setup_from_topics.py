import numpy as np
import pytest

from rl_robot import train
from rl_robot.config import read_configs
from support.maps import two_rooms, write_map
from support.mocked import QUICK, Graph

ENDS = {"start": "0.25,0.25", "goal": "3.25,0.25"}
OURS = ("guard", "robot", "learner")


def occupancy_grid(ros, greys):
    message = ros.load("nav_msgs.msg").OccupancyGrid()
    message.info.height, message.info.width = greys.shape
    message.info.resolution = float(np.float32(0.05))
    message.data = np.where(greys[::-1] == 254, 0, 100).ravel().tolist()
    return message


def on_hardware(ros, **settings):
    graph = Graph(ros, [], base="hardware", **QUICK)
    graph.start("sim_base", world=write_map(two_rooms(0.6, 1.4)), **ENDS)
    for name in OURS:
        graph.start(name, **settings)
    return graph


def test_a_map_from_its_topic_takes_a_policy_trained_on_its_file(mock_ros):
    trained = train(write_map(two_rooms(0.6, 1.4)), **ENDS, out="policy")
    graph = on_hardware(mock_ros, **ENDS, policy="policy", learn=False)
    mock_ros.spin(2)
    assert graph.logged("waiting: no map on map")
    mock_ros.publish("map", occupancy_grid(mock_ros, two_rooms(0.6, 1.4)))
    graph.arm()
    assert graph.finish()["steps"] == trained.optimal_steps


def test_a_mask_from_its_topic_removes_cells(mock_ros):
    graph = on_hardware(mock_ros, world="map.yaml", keepout_topic="filter_mask", **ENDS)
    mask = np.full((40, 80), 254, np.uint8)
    mask[:10, :10] = 0
    mock_ros.publish("filter_mask", occupancy_grid(mock_ros, mask))
    mock_ros.spin(1)
    assert graph.run.world.mdp.states == 31


def test_the_goal_comes_from_rviz_and_the_start_from_the_robot(mock_ros):
    graph = on_hardware(mock_ros, world="map.yaml", episodes=1)

    def click(x, y, frame="map"):
        message = graph.geometry.PoseStamped()
        message.header.frame_id, message.pose.position.x, message.pose.position.y = frame, x, y
        mock_ros.publish("goal_pose", message)
        mock_ros.spin(2)

    click(2.0, 0.2)
    assert graph.logged("does not fit at that goal")
    click(0.75, 0.25, frame="odom")
    assert graph.logged("in the frame 'odom'")
    assert graph.logged("waiting: no goal")
    click(0.75, 0.25)
    graph.arm()
    assert graph.finish()["optimal_steps"] == 1
    stored = read_configs(["run/config.yaml"])
    assert stored["goal"] == (0.75, 0.25)
    assert stored["start"] == pytest.approx((0.325, 0.325))  # Where the base stood.
