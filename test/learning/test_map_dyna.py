import numpy as np
import pytest

from rl_robot import Settings, UserError, load_world, train
from rl_robot.learning.agents import Compiled, make_agent
from rl_robot.learning.floor import doors
from rl_robot.learning.floor.routes import EVERYWHERE, aim, edge_of, settle, touch
from rl_robot.worlds.cells import EAST
from rl_robot.worlds.simulator import Transition
from support.maps import write_changes, write_grid

# The way along the top is 8 moves, and that round the bottom 24.
RING = ("S.......G", *[".#######."] * 7, ".........")
DOOR = [6, 0, 6, 0]


def on_the_ring(*changes, **settings):
    ring = write_grid(*RING)
    return train(ring, prior=ring, changes=write_changes(*changes), **settings)


def test_with_a_true_map_the_first_trip_is_the_best():
    trained = train("rooms", prior="rooms", reward="seconds", episodes=1)
    assert -trained.history["reward"][0] == pytest.approx(trained.optimal_cost)


def test_with_no_map_it_needs_a_twentieth_of_dyna_qs_steps():
    assert (
        20 * train("rooms", agent="map-dyna", episodes=3).steps < train("rooms", episodes=3).steps
    )


@pytest.mark.parametrize(
    ("sight", "first_trip"), [(0, 5 + 1 + 5 + 24), (1.6, 2 + 2 + 24), (3.5, 24)]
)
def test_the_laser_shows_a_shut_door_from_afar(sight, first_trip):
    trained = on_the_ring({"area": DOOR, "open": 0}, sight=sight, episodes=2)
    assert trained.history["steps"].tolist() == [first_trip, 24]


def test_a_shut_shortcut_is_rechecked_now_and_then():
    shut = on_the_ring({"area": DOOR, "open": 0}, sight=0.5, episodes=200).history["steps"]
    assert 1 <= np.count_nonzero(shut[1:] > 24) <= 8
    reopened = on_the_ring({"area": DOOR, "open": 0, "to_episode": 5}, sight=0.5, episodes=80)
    assert reopened.history["steps"][-20:].tolist() == [8] * 20


@pytest.mark.parametrize(("share", "best"), [(0.8, 0.8 * 8 + 0.2 * 34), (0.1, 24)])
def test_a_door_is_tried_only_if_it_is_open_often_enough(share, best):
    runs = [
        on_the_ring({"area": DOOR, "open": share}, sight=0.5, episodes=120, seed=s)
        for s in range(8)
    ]
    assert np.mean([run.history["steps"][20:] for run in runs]) < 1.1 * best


def test_it_takes_the_fastest_route_and_not_the_shortest():
    trained = on_the_ring({"area": [1, 0, 7, 0], "slow": 6}, reward="seconds")
    assert (trained.greedy_steps, trained.greedy_cost) == (24, trained.optimal_cost)


def test_it_follows_a_slow_zone_that_comes_and_goes():
    slow = {"area": [1, 0, 7, 0], "slow": 6, "from_episode": 5, "to_episode": 10}
    steps = on_the_ring(slow, reward="seconds", memory=20, episodes=60).history["steps"]
    assert (steps[3], steps[9], steps[-1]) == (8, 24, 8)


def test_one_crossing_teaches_a_slow_room():
    rooms = write_grid("S.#....#.G", "..........", *["..#....#.."] * 3, ".########.", "..........")
    slow = write_changes({"area": [3, 0, 6, 4], "slow": 5})
    trained = train(rooms, prior=rooms, changes=slow, reward="seconds", episodes=2)
    assert -trained.history["reward"][1] == pytest.approx(trained.optimal_cost)


@pytest.mark.parametrize(("hazard", "steps"), [(10, 8), (20, 24)])
def test_a_hazard_is_weighed_against_the_detour(hazard, steps):
    assert on_the_ring({"area": DOOR, "hazard": hazard}).greedy_steps == steps


def test_a_goal_that_is_cut_off_leaves_finite_values_and_both_doors_tried():
    both = [{"area": area, "open": 0, "to_episode": 1} for area in (DOOR, [8, 4, 8, 4])]
    trained = on_the_ring(*both, episodes=1, out="run")
    assert (trained.greedy_steps, np.isfinite(trained.q.max(axis=1)).all()) == (None, True)
    assert np.count_nonzero(np.load("run/checkpoint.npz")["doors.edges"]["bumps"]) == 2
    assert on_the_ring(*both, episodes=3).history["terminated"].tolist() == [0, 1, 1]


def test_a_passer_by_who_leaves_counts_for_nothing():
    world = load_world(write_grid(*RING))
    agent = make_agent(Settings(agent="map-dyna"), world, has_map=True)
    for is_open in (1, 0, 1):
        agent.see(np.array([[5, EAST, is_open]]))
    agent.learn(Transition(7, EAST, -1.0, 8, terminated=True))
    assert agent.choose(0) == EAST
    assert doors.chance_open(agent.doors, edge_of(world.neighbour, 5, EAST)) == 1


def test_a_new_goal_reuses_the_model():
    shut = {"area": DOOR, "open": 0}
    on_the_ring(shut, sight=0, episodes=1, out="first")
    assert on_the_ring(shut, sight=0, episodes=1, policy="first", goal="7,0").steps == 25


def test_it_refuses_a_policy_that_holds_no_model():
    train("maze", out="table")
    with pytest.raises(UserError, match="map-dyna needs a model"):
        train("maze", agent="map-dyna", policy="table")


def test_a_small_budget_still_arrives():
    trained = train("rooms", agent="map-dyna", planning_steps=20, episodes=10)
    assert trained.history["steps"][-1] == trained.optimal_steps


@pytest.mark.parametrize("seed", range(10))
def test_repaired_routes_equal_those_planned_afresh(seed):
    world, random = load_world("rooms", reward="seconds"), np.random.default_rng(seed)
    routes = make_agent(Settings(agent="map-dyna"), world, has_map=True).routes
    for _ in range(60):
        cell, robot = random.integers(len(world.cells)), random.integers(world.mdp.states)
        routes.extra[cell] = random.choice([0, 3, 1e5], size=4)
        touch(routes, cell)
        settle(routes, robot, random.integers(500))
    settle(routes, robot, 10**9)
    at_robot = routes.cost_to_go[robot]
    settle(routes, EVERYWHERE, 10**9)
    repaired = routes.cost_to_go.copy()
    aim(routes, world.goal)
    settle(routes, EVERYWHERE, 10**9)
    assert np.array_equal(repaired, routes.cost_to_go)
    assert at_robot == repaired[robot]


def test_with_no_geometry_it_is_optimistic_until_it_knows_a_pair():
    task = {"state": "laser -30 to 30 at 1", "actions": "go 0.2 0, spin 0 1", "gamma": 0.9}
    world = load_world("rooms", reward="distance", **task)
    agent = make_agent(Settings(agent="map-dyna", gamma=0.9), world)
    values = []
    for _ in range(5):
        Compiled(agent).learn(Transition(0, 0, -1.0, 1))
        values.append(agent.q[0, 0])
    # The best step earns 0.1 m, which is worth 0.1 / (1 - 0.9). Then -1 + 0.9 * 1.
    assert values == pytest.approx([1, 1, 1, 1, -0.1])


def test_slow_patches_do_not_hide_the_quick_floor_beside_them():
    random, gaps = np.random.default_rng(0), []
    for corners in random.integers([0, 0, 0, 0], [9, 6, 4, 4], size=(30, 4)).tolist():
        x, y, width, height = corners
        changes = write_changes({"area": [x, y, x + width, y + height], "slow": 3})
        task = {"prior": "maze-outline", "changes": changes, "reward": "seconds", "episodes": 30}
        trained = train("maze-outline", **task)
        gaps.append(trained.greedy_cost / trained.optimal_cost)
    assert max(gaps) < 1.05
