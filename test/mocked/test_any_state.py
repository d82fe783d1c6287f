"""States from sensors and topics, and velocity commands as actions."""

import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rl_robot.envs  # noqa: F401
from rl_robot import Settings, UserError, load_world, train
from rl_robot.config import read_configs
from rl_robot.spaces import Spaces
from support.maps import write_changes, write_grid
from support.mocked import QUICK, Graph

BY_HAND = ("sim_base", "guard", "robot")
AVOID = read_configs(["avoid"])
DRIVING = {"actions": "go 0.2 0, spin 0 1", "reward": "distance", "gamma": 0.9}


def test_a_states_number_has_a_digit_for_each_part():
    parts = Settings(state="odom.twist.twist.linear.x at 0.1 0.2, Heading, CELL").state
    spaces = Spaces.of(parts, ("moves",), cells=5)
    assert spaces.states == 60
    assert [spaces.number(2, 3, [speed]) for speed in (0, 0.1, 9)] == [33, 34, 35]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"state": "pose"}, "must be a list of: cell, heading"),
        ({"state": "laser 0 to 10 at 2 1"}, "rising in its bin edges"),
        ({"state": "laser 10 to 0 at 1"}, "rising degrees"),
        ({"state": "odom.__class__ at 1"}, "must be a list of"),
        ({"state": ", ".join(f"laser 0 to {n} at 1 2 3" for n in range(1, 30))}, "the limit is"),
        ({"actions": "go 0.2"}, "NAME FORWARD TURN"),
        ({"actions": "go 0.2 0, go 0 1"}, "different names"),
        ({"actions": "go 9 0, spin 0 1"}, "faster than max_speed"),
        ({"reward": "distance"}, "needs velocity commands"),
        ({"reset": "stay"}, "only for the reward distance"),
    ],
)
def test_a_task_that_cannot_be_is_refused(settings, cause):
    with pytest.raises(UserError, match=cause):
        load_world("maze", **settings)


def test_the_heading_and_a_laser_sector_follow_the_robot(mock_ros):
    state = "cell, heading, laser -5 to 5 at 0.5 1"
    graph = Graph(mock_ros, BY_HAND, world=write_grid("S..", ".#.", "..G"), state=state, **QUICK)
    graph.act("reset")
    assert graph.state["observation"] == pytest.approx([0.25, 1.25, 1, 0, 1.25], abs=0.01)
    graph.act("south")
    assert graph.state["observation"] == pytest.approx([0.25, 0.75, 0, -1, 0.75], abs=0.06)
    assert graph.state["state"] == (3 * 4 + 2) * 3 + 1


def test_any_topics_field_can_be_a_part(mock_ros):
    state = "cell, battery_state.voltage at 11 12"
    graph = Graph(mock_ros, BY_HAND, world="corridor", state=state, **QUICK)
    step = graph.send("reset")
    mock_ros.spin(3)
    assert graph.logged("waiting: no fresh number in battery_state.voltage")
    battery = mock_ros.load("sensor_msgs.msg").BatteryState
    mock_ros.publish("battery_state", battery(voltage=11.5, percentage=1.0))
    graph.wait_for_step_after(step)
    assert (graph.state["state"], graph.act("east")["next_state"]) == (1, 4)


def test_a_field_out_of_range_fills_the_last_bin_and_a_silent_one_stops_the_robot(mock_ros):
    graph = Graph(mock_ros, BY_HAND, world="corridor", state="cell, sonar.data at 0.5", **QUICK)
    sensor = mock_ros.load("rclpy.node").Node("sonar")
    sonar = sensor.create_publisher(graph.std.Float32, "sonar", 1)
    timer = sensor.create_timer(0.1, lambda: sonar.publish(graph.std.Float32(data=math.inf)))
    graph.act("reset")
    assert (graph.state["state"], graph.state["observation"][2]) == (1, 1.0)
    timer.cancel()
    mock_ros.spin(5.5)
    pose = graph.base.pose
    graph.send("east")
    mock_ros.spin(2)
    assert graph.logged("waiting: no fresh number in sonar.data") and graph.base.pose == pose


def test_a_command_chosen_before_a_pause_is_dropped_if_the_state_has_changed(mock_ros):
    graph = Graph(mock_ros, BY_HAND, world="corridor", state="laser -5 to 5 at 1", **DRIVING)
    graph.act("reset")
    mock_ros.call("rl/pause")
    mock_ros.spin(0.1)
    pose, step = graph.base.pose, graph.send("go")
    graph.place_discs((1.0, 0.25, 0.1))
    mock_ros.spin(0.5)
    graph.arm()
    graph.wait_for_step_after(step)
    assert graph.state["outcome"]["aborted"] and graph.base.pose == pose


def test_a_policy_is_refused_for_commands_of_another_length():
    train(**AVOID | {"out": "policy", "episodes": 1, "max_episode_steps": 2})
    with pytest.raises(UserError, match="other action_seconds"):
        train(**AVOID | {"policy": "policy", "action_seconds": 2})


def test_an_early_reset_begins_the_next_episode_unblocked():
    changes = write_changes({"area": [1, 0, 1, 0], "open": 0, "to_episode": 1})
    task = {"world": write_grid("S.G", "..."), "changes": changes, "state": "cell, blocked"}
    env = gymnasium.make("rl_robot/Robot-v0", **task)
    walks = [(env.reset()[0], env.step(1)[0]) for _ in range(2)]
    assert walks == [(0, 1), (0, 2)]


def test_a_field_that_is_no_number_is_named(mock_ros):
    Graph(mock_ros, BY_HAND, state="cell, odom.twist.linear.x at 0")
    with pytest.raises(UserError, match=r"odom\.twist\.linear\.x is no number in a Odometry"):
        mock_ros.spin(1)


def test_a_velocity_command_earns_its_metres_and_stops_short_of_a_wall(mock_ros):
    graph = Graph(mock_ros, BY_HAND, world=write_grid("S.."), state="laser -5 to 5 at 1", **DRIVING)
    graph.act("reset")
    rewards = [graph.act("go")["reward"] for _ in range(14)]
    assert rewards[3] == pytest.approx(0.1, abs=0.005)
    assert (rewards[-1], graph.base.collisions) == (-1, 0)


def test_the_base_stops_when_no_next_command_comes(mock_ros):
    graph = Graph(mock_ros, BY_HAND, world="corridor", **DRIVING)
    graph.act("reset")
    graph.act("go")
    assert graph.base.velocity.forward > 0.1
    mock_ros.spin(0.7)
    assert graph.base.velocity == (0, 0)


def test_velocity_commands_can_seek_a_goal():
    task = {"actions": "creep 0.05 0, go 0.3 0", "episodes": 15}
    lengths = [train("corridor", **task, seed=seed).history["steps"][-3:] for seed in range(3)]
    assert np.mean(lengths) < 20  # 2.25 m takes 16 steps at best, and 26 at random.


@pytest.mark.parametrize("agent", ["dyna-q", pytest.param("map-dyna", marks=pytest.mark.slow)])
def test_avoidance_learned_in_one_world_runs_on_the_nodes_in_another(mock_ros, agent):
    learned = train(**AVOID | {"agent": agent, "out": "policy"})
    assert learned.history["reward"][-10:].mean() > 3  # Of 10 at most; at random it is below 0.
    elsewhere = {"world": "lab", "policy": "policy", "learn": False, "episodes": 2}
    graph = Graph(mock_ros, **AVOID | elsewhere)
    assert graph.finish()["collisions"] == 0
    assert sum(outcome.get("reward", 0) for outcome in graph.outcomes) > 2 * 4


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize("observations", ["discrete", "continuous"])
def test_the_robot_env_keeps_gymnasiums_contract(observations):
    env = gymnasium.make(
        "rl_robot/Robot-v0", config="avoid", observations=observations, laser_noise=0.01
    )
    check_env(env.unwrapped)
    assert np.shape(env.reset(seed=1)[0]) == ((4,) if observations == "continuous" else ())
