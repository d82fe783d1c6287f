import json
from itertools import permutations

import numpy as np
import pytest

from rl_robot import train
from rl_robot.config import NODES
from rl_robot.errors import RobotError, UserError
from rl_robot.settings import AGENT_NAMES
from support.maps import two_rooms, write_grid, write_map
from support.mocked import QUICK, Graph

BY_HAND = ("sim_base", "guard", "robot")
LOOP = ("S...", ".##.", "...G")


def by_hand(ros, **settings):
    graph = Graph(ros, BY_HAND, **{"world": write_grid(*LOOP, name="loop.txt"), **settings})
    if settings.get("base") == "hardware":
        graph.arm()
    graph.act("reset")
    return graph


def test_a_move_ends_at_rest_on_the_next_stop_point(mock_ros):
    graph = by_hand(mock_ros)
    outcome = graph.act("south")
    assert (outcome["state"], outcome["next_state"], outcome["reward"]) == (0, 4, -1)
    assert 2 < outcome["duration"] < 5  # A quarter turn, and half a metre at 0.3 m/s.
    mock_ros.spin(0.5)
    assert graph.base.pose.position == pytest.approx(0.25 + 0.75j, abs=0.02)
    assert graph.base.velocity == (0, 0)


def test_a_wall_on_the_map_costs_a_step_but_no_motion(mock_ros):
    graph = by_hand(mock_ros)
    before = graph.base.pose
    outcome = graph.act("north")
    assert (outcome["next_state"], outcome["reward"]) == (0, -1)
    assert graph.base.pose == before


def test_error_does_not_build_up(mock_ros):
    graph = by_hand(mock_ros, motion_noise=0.1, max_episode_steps=1000, **QUICK)
    for action in ["east", "west", "south", "north"] * 15:
        graph.act(action)
    assert graph.base.pose.position == pytest.approx(0.25 + 1.25j, abs=0.03)


def test_a_wall_that_only_the_laser_sees_blocks_without_contact(mock_ros):
    real = write_grid("S#..", ".##.", "...G", name="real.txt")
    graph = by_hand(mock_ros, world=real, prior=write_grid(*LOOP, name="map.txt"))
    outcome = graph.act("east")
    assert (outcome["next_state"], outcome["reward"]) == (0, -1)
    assert "aborted" not in outcome
    assert graph.base.collisions == 0


def test_an_obstacle_that_steps_in_sends_the_robot_back(mock_ros):
    graph = by_hand(mock_ros, clock_speed=1)
    step = graph.send("east")
    mock_ros.spin_until(lambda: graph.base.pose.position.real > 0.35)
    graph.place_discs((0.85, 1.25, 0.1))
    graph.wait_for_step_after(step)
    assert graph.state["outcome"]["next_state"] == 0
    assert graph.base.pose.position == pytest.approx(0.25 + 1.25j, abs=0.03)
    assert graph.base.collisions == 0


def test_a_passer_by_only_delays_the_move(mock_ros):
    graph = by_hand(mock_ros, clock_speed=1)
    graph.place_discs((0.75, 1.25, 0.1))
    mock_ros.spin(0.3)
    step = graph.send("east")
    mock_ros.spin(0.5)
    graph.place_discs()
    graph.wait_for_step_after(step)
    assert graph.state["outcome"]["next_state"] == 1


def test_the_goal_terminates_and_the_limit_truncates(mock_ros):
    graph = by_hand(mock_ros, world=write_grid("SG"), max_episode_steps=2)
    assert graph.act("east")["terminated"]
    graph.act("reset")
    assert "truncated" not in graph.act("north")
    assert graph.act("north")["truncated"]
    assert "in_episode" not in graph.state


def test_a_repeated_action_is_carried_out_once(mock_ros):
    graph = by_hand(mock_ros)
    answer = {"run": graph.state["run"], "step": graph.state["step"], "action": "east"}
    for _ in range(3):
        mock_ros.publish("rl/action", graph.std.String(data=json.dumps(answer)))
        mock_ros.spin(1)
    assert [outcome["next_state"] for outcome in graph.outcomes] == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("east", "not JSON"),
        ("[1]", "must be of type Action"),
        ('{"run": "RUN", "step": 1}', "lacks 'action'"),
        ('{"run": "RUN", "step": "1", "action": "east"}', "'step' must be of type int"),
        ('{"run": "RUN", "step": 1, "action": "up"}', "one of north, east"),
        ('{"v": 2, "run": "RUN", "step": 1, "action": "east"}', "layout version 2"),
    ],
)
def test_a_malformed_action_is_named_and_dropped(mock_ros, text, cause):
    graph = by_hand(mock_ros)
    mock_ros.publish("rl/action", graph.std.String(data=text.replace("RUN", graph.state["run"])))
    mock_ros.spin(0.5)
    assert graph.logged(cause)
    assert graph.act("east")["next_state"] == 1


@pytest.mark.parametrize("order", list(permutations(NODES)), ids="-".join)
def test_any_start_order_works(mock_ros, order):
    graph = Graph(mock_ros, (), world=write_grid("S.G"), episodes=1, **QUICK)
    for name in order:
        graph.start(name)
        mock_ros.spin(0.3)
    assert graph.finish()["episodes"] == 1


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["guard"], "guard: waiting: no base subscribes to /rl/sim_cmd_vel"),
        (["robot"], "robot: waiting: no fresh odometry on odom"),
        (["learner"], "learner: waiting: no state on rl/state; the robot node's log says why"),
        (BY_HAND, "robot: waiting: no learner answers on rl/action"),
        (["sim_base", "robot", "learner"], "robot: waiting: no guard on rl/guard"),
    ],
)
def test_a_waiting_node_says_what_for(mock_ros, names, said):
    Graph(mock_ros, names)
    mock_ros.spin(3)
    assert said in mock_ros.log


@pytest.mark.parametrize("name", ["robot", "learner"])
def test_a_wait_has_a_deadline(mock_ros, name):
    Graph(mock_ros, [name], patience=5)
    with pytest.raises(RobotError, match="gave up after 5 s"):
        mock_ros.spin(6)


@pytest.mark.parametrize("slip", [0, 0.3])
@pytest.mark.parametrize("agent", [name for name in AGENT_NAMES if name != "map-dyna"])
def test_the_nodes_learn_the_same_table_as_the_compiled_loop(mock_ros, agent, slip):
    task = {"world": write_grid(*LOOP), "agent": agent, "slip": slip, "steps": 70, "seed": 3}
    graph = Graph(mock_ros, **task, max_episode_steps=15, **QUICK)
    assert graph.finish()["collisions"] == 0
    assert np.array_equal(graph.run.agent.q, train(**task, max_episode_steps=15).q)


def test_a_fixed_policy_drives_through_a_narrow_door_on_a_turned_map(mock_ros):
    path = write_map(two_rooms(0.75, 1.2), origin=[1.0, -2.0, np.pi / 2])
    task = {"world": path, "start": (0.7, -1.7), "goal": (-0.7, 1.7)}
    trained = train(**task, out="policy")
    graph = Graph(mock_ros, **task, policy="policy", learn=False)
    result = graph.finish()
    assert (result["steps"], result["collisions"]) == (trained.optimal_steps, 0)
    assert np.array_equal(graph.run.agent.q, trained.q)


def test_a_policy_from_the_map_adapts_to_a_shut_door(mock_ros):
    prior = write_grid("S..G", ".##.", "....", name="map.txt")
    train(prior, out="policy")
    real = write_grid("S.#G", ".##.", "....", name="real.txt")
    result = Graph(mock_ros, world=real, prior=prior, policy="policy", episodes=4, **QUICK).finish()
    assert (result["greedy_steps"], result["optimal_steps"], result["collisions"]) == (7, 7, 0)


def test_the_robot_drives_home_round_an_obstacle(mock_ros):
    graph = by_hand(mock_ros, reset="drive", **QUICK)
    graph.act("east")
    graph.act("east")
    graph.place_discs((0.75, 1.25, 0.15))
    while graph.act("reset"):
        assert graph.state["outcome"]["homing"]
    homing = [outcome["next_state"] for outcome in graph.outcomes[2:]]
    assert homing == [2, 3, 5, 9, 8, 7, 6, 4, 0]
    assert graph.state["in_episode"]


def test_a_way_home_that_stays_blocked_ends_the_run(mock_ros):
    graph = by_hand(mock_ros, world=write_grid("S..G"), reset="drive", patience=10, **QUICK)
    graph.act("east")
    graph.place_discs((0.25, 0.25, 0.15))
    with pytest.raises(RobotError, match="way back to the start stays blocked"):
        for _ in range(20):
            graph.act("reset")


@pytest.mark.parametrize(("agent", "learns"), [("q-learning", True), ("sarsa", False)])
def test_only_off_policy_agents_learn_from_homing(mock_ros, agent, learns):
    task = {"world": write_grid("S..G"), "agent": agent, "episodes": 2, "alpha_half_life": 9}
    graph = Graph(mock_ros, **task, reset="drive", **QUICK)
    result = graph.finish()
    assert result["homing_steps"] == 3
    # The move out of the goal is no transition of the MDP.
    assert graph.run.agent.step_size.updates.sum() == result["steps"] + 2 * learns


def test_a_stuck_robot_stops_and_says_what_it_needs(mock_ros):
    graph = by_hand(mock_ros)
    graph.base.command = lambda velocity: None  # The wheels no longer turn.
    with pytest.raises(RobotError, match=r"makes no progress\. Free the robot"):
        for _ in range(5):
            assert graph.act("east")["aborted"]


def test_a_pushed_robot_still_arrives(mock_ros):
    graph = by_hand(mock_ros, world=write_grid("...", "S.G", "..."), clock_speed=1)
    step = graph.send("east")
    mock_ros.spin(0.7)
    graph.base.teleport(graph.base.pose._replace(position=0.4 + 0.95j, yaw=0.4))
    graph.wait_for_step_after(step)
    assert graph.state["outcome"]["next_state"] == 4
    assert graph.base.pose.position == pytest.approx(0.75 + 0.75j, abs=0.06)


def test_a_carried_robot_waits_for_a_start_and_goes_on_from_there(mock_ros):
    graph = by_hand(mock_ros, base="hardware", pose_source="amcl")
    graph.base.teleport(graph.base.pose._replace(position=0.75 + 0.25j))
    mock_ros.spin(0.5)
    step = graph.send("east")
    mock_ros.spin(3)
    assert graph.logged("robot: waiting: the pose jumped")
    graph.arm()
    graph.wait_for_step_after(step)
    assert graph.state["outcome"]["aborted"]
    assert graph.act("east")["next_state"] == 8


def test_a_poor_pose_neither_shuts_a_door_nor_hits_its_frame(mock_ros):
    task = {"world": write_map(two_rooms(0.7, 1.2)), "start": "1.25,0.95", "goal": "3.25,0.95"}
    graph = Graph(mock_ros, ["sim_base"], **task, clearance=0.06)
    for name in ("guard", "robot"):
        graph.start(name, odom_origin=(0, 0.07, 0))
    graph.act("reset")
    assert [graph.act("east").get("terminated") for _ in range(4)] == [None, None, None, True]
    assert graph.base.collisions == 0


def test_a_robot_too_wide_for_a_grid_is_refused(mock_ros):
    with pytest.raises(UserError, match=r"set cell_size to 0\.66"):
        Graph(mock_ros, ["robot"], robot_radius=0.3)
