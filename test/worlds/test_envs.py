import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rl_robot.envs  # noqa: F401
from rl_robot import UserError
from rl_robot.worlds.plans import BUILT_IN, TABLES
from support.maps import two_rooms, write_grid, write_map

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_worlds_pass_check_env(name, slip):
    check_env(gymnasium.make(f"rl_robot/{name.title()}-v0", slip=slip).unwrapped)


@pytest.mark.parametrize("name", TABLES)
def test_built_in_tables_pass_check_env(name):
    check_env(gymnasium.make(f"rl_robot/{name.title()}-v0").unwrapped)


def test_an_action_that_a_state_lacks_stands_for_one_that_it_has():
    env = gymnasium.make("rl_robot/Board-v0", render_mode="ansi")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1, 0, 0]
    assert {(env.reset(), env.step(3), env.render())[2] for _ in range(30)} == {"S2", "S4"}


def test_a_tables_walls_move_at_their_step():
    env = gymnasium.make("rl_robot/Blocking-Maze-v0", render_mode="ansi", max_episode_steps=2000)
    env.reset(seed=0)
    for action in [0, *[3] * 997, 0, 0]:
        env.step(action)
    assert env.render() == "0,4"
    env.step(0)
    assert env.render() == "0,3"


def test_a_nav2_map_passes_check_env():
    path = write_map(two_rooms(0.6, 1.4))
    check_env(gymnasium.make("rl_robot/Map-v0", world=path, start="1,1", goal="3,1").unwrapped)


def test_the_goal_terminates_and_time_truncates():
    env = gymnasium.make("rl_robot/Map-v0", world=write_grid("SG"))
    env.reset(seed=0)
    assert env.step(1) == (1, -1, True, False, {})
    env.reset()
    assert [env.step(0)[2:4] for _ in range(100)] == [(False, False)] * 99 + [(False, True)]


def test_slip_goes_to_each_side_equally():
    env = gymnasium.make("rl_robot/Map-v0", world=write_grid("...", ".S.", "..G"), slip=0.3)
    env.reset(seed=0)
    arrivals = [(env.step(0)[0], env.reset())[0] for _ in range(5000)]
    shares = np.bincount(arrivals, minlength=9) / 5000
    assert shares == pytest.approx([0, 0.7, 0, 0.15, 0, 0.15, 0, 0, 0], abs=0.02)


def test_rendering_shows_the_robot():
    text = gymnasium.make("rl_robot/Corridor-v0", render_mode="ansi")
    picture = gymnasium.make("rl_robot/Corridor-v0", render_mode="rgb_array")
    for env in text, picture:
        env.reset()
        env.step(1)
    assert text.render() == "SR...G"
    assert picture.render()[40, 120].tolist() == [225, 100, 40]


@pytest.mark.parametrize("action", [-1, 4, 0.5, "east", np.array([1])])
def test_an_action_out_of_range_is_refused(action):
    env = gymnasium.make("rl_robot/Maze-v0").unwrapped
    env.reset()
    with pytest.raises(UserError, match="action must be"):
        env.step(action)
