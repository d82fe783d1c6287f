from pathlib import Path

import gymnasium
import numpy as np
import pytest

import rl_robot.envs  # noqa: F401
from rl_robot import UserError, load_world, solve, train
from rl_robot.worlds.sight import Sight, look_from
from support.maps import two_rooms, write_changes, write_grid, write_map


def corridor(*changes, **settings):
    return load_world("corridor", changes=write_changes(*changes), **settings)


def test_a_slow_zone_stretches_the_moves_in_it_and_half_of_those_at_its_edge():
    slow = write_changes({"area": [2, 0, 3, 0], "slow": 3})
    move = -solve("corridor", reward="seconds").start_value / 5
    assert -solve("corridor", reward="seconds", changes=slow).start_value == pytest.approx(9 * move)


def test_a_hazard_costs_once_on_entry():
    hazard = write_changes({"area": [2, 0, 3, 0], "hazard": 7})
    assert solve("corridor", changes=hazard).start_value == -12


def test_turns_make_the_straighter_of_two_equal_routes_faster():
    world = load_world(write_grid("S..", "...", "..G"), reward="seconds")
    straight, turn = world.timing.drives[0, 1], world.timing.turns[1]
    assert solve(world.name, reward="seconds").start_value == pytest.approx(-4 * straight - turn)


def test_doors_follow_their_odds_and_their_schedule():
    world = corridor({"area": [2, 0, 2, 0], "open": 0.3, "from_episode": 11, "to_episode": 1010})
    is_open = np.array([world.during(n).neighbour[1, 1] == 2 for n in range(1, 1021)])
    assert is_open[:10].all() and is_open[1010:].all()
    assert is_open[10:1010].mean() == pytest.approx(0.3, abs=0.04)


def test_gymnasium_and_train_draw_the_same_doors():
    task = {"changes": write_changes({"area": [2, 0, 2, 0], "open": 0.5}), "seed": 0}
    env, arrivals = gymnasium.make("rl_robot/Corridor-v0", **task), []
    for _ in range(12):
        env.reset()
        arrivals.append([env.step(1)[2] for _ in range(5)][-1])
    assert (
        arrivals
        == train("corridor", prior="corridor", episodes=12, **task).history["terminated"].tolist()
    )
    assert 0 < sum(arrivals) < 12


def test_a_run_with_changes_resumes_to_the_same_model():
    doors = write_changes({"area": [16, 8, 16, 8], "open": 0.5}, {"area": [0, 6, 9, 7], "slow": 2})
    task = {"prior": "lab", "changes": doors, "reward": "seconds"}
    train("lab", **task, steps=150, out="run")
    assert np.array_equal(
        train("lab", out="run", resume=True, steps=400).q, train("lab", **task, steps=400).q
    )


def test_on_a_map_an_area_is_in_metres():
    task = {"world": write_map(two_rooms(0.6, 1.4)), "start": "1,1", "goal": "3,1"}
    for top, steps in (1.4, None), (0.7, 4):
        shut = write_changes({"area": [1.95, 0.6, 2.05, top], "open": 0})
        assert solve(**task, changes=shut).optimal_steps == steps


def test_the_demos_door_lies_on_the_maps_best_route():
    on_the_map, real = (solve("lab", reward="seconds", changes=name) for name in (None, "lab"))
    assert real.start_value < on_the_map.start_value - 1


def test_sight_stops_at_walls_and_at_its_range():
    world = load_world(write_grid("S.....G", "#.#####", "......."))
    sight = Sight.of(world, 1.6)
    seen = sight.edges[: look_from(sight, world.start), 0]
    assert {world.cells.cell_of(cell) for cell in seen} == {(0, 0), (0, 1), (0, 2), (0, 3), (1, 1)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- {area: [1, 0, 1, 0], open: 0}", "key: value"),
        ("changes: [{slow: 2}]", "change 1 needs an area"),
        ("changes: [{area: [1, 0, 1, 0]}]", "needs one of open"),
        ("changes: [{area: [1, 0], slow: 2}]", "X0,Y0,X1,Y1"),
        ("changes: [{area: [1, 0, 1, 0], slwo: 2}]", "did you mean 'slow'"),
        ("changes: [{area: [1, 0, 1, 0], open: 2}]", "open must be a number from 0 to 1"),
        ("changes: [{area: [-9, 0, -8, 0], slow: 2}]", "covers no floor"),
        ("changes: [{area: [9, 0, 9, 0], slow: 2}]", "covers no floor"),
        ("changes: [{area: [1, 0, 1, 0], open: 0, from_episode: 3, to_episode: 2}]", "comes after"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    Path("bad.yaml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_world("corridor", changes="bad.yaml")


def test_the_seed_of_a_reset_draws_the_doors():
    changes = write_changes({"area": [1, 0, 1, 0], "open": 0.5})
    env = gymnasium.make("rl_robot/Map-v0", world=write_grid("S.G", "..."), changes=changes)

    def doors(seed):
        return [(env.reset(seed=None if n else seed), env.step(1)[0])[1] for n in range(20)]

    assert doors(1) == doors(1) != doors(2)
