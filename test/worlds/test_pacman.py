"""Pac-Man's rules, and the features that its agent sees."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rl_robot.envs  # noqa: F401
from rl_robot import UserError, load_world
from rl_robot.learning.linear.function import blank_encoding
from rl_robot.learning.linear.pacman import NAMES, Surroundings
from rl_robot.settings import GHOST_BEHAVIOURS
from rl_robot.worlds.pacman.game import GHOST, PACMAN, PILLS_LEFT
from rl_robot.worlds.pacman.maze import WALL
from rl_robot.worlds.pacman.task import planes
from rl_robot.worlds.plans import MAZES
from support.maps import write_grid

NORTH, EAST, SOUTH, WEST = range(4)


def game_in(*rows, **settings):
    game = load_world("pacman", maze=write_grid(*rows), **{"ghosts": 1, **settings}).new_game()
    game.reset()
    return game


def played(game, *actions):
    return [(step.reward, step.terminated) for step in (game.step(0, a) for a in actions)]


def test_pills_pay_and_the_last_one_wins():
    game = game_in("P.-.----G", ghost_speed=0)
    assert played(game, WEST, EAST, EAST, EAST) == [
        (-1, False),
        (9, False),
        (-1, False),
        (509, True),
    ]
    assert game.wins[0] == 1


@pytest.mark.parametrize("row", ["P-G.", "PG."])
def test_a_ghost_cannot_be_passed(row):
    assert played(game_in(row[:-1] + "#", "." + "#" * (len(row) - 1)), EAST) == [(-501, True)]


def test_a_scared_ghost_is_eaten_and_is_dangerous_again():
    game = game_in(".PoG", ghost_speed=0)
    assert played(game, EAST, EAST, WEST, EAST) == [
        (-1, False),
        (199, False),
        (-1, False),
        (-501, True),
    ]


def test_fright_lasts_forty_moves():
    for waits, last in (38, (199, False)), (39, (-501, True)):
        assert played(game_in(".PoG", ghost_speed=0), EAST, *[NORTH] * waits, EAST)[-1] == last


@pytest.mark.parametrize(("behaviour", "share"), [("random", 0.5), ("chasing", 0.8 + 0.2 / 2)])
def test_a_chasing_ghost_mostly_turns_towards_pacman(behaviour, share):
    game = game_in("P----G--.", ghost_behaviour=behaviour)
    nearer = [(game.reset(), game.step(0, NORTH), game.state[GHOST] == 4)[2] for _ in range(2000)]
    assert np.mean(nearer) == pytest.approx(share, abs=0.03)


def test_an_ambushing_ghost_heads_for_where_pacman_is_going():
    game = game_in("P-------", "-#####-#", "--G----.", ghost_behaviour="ambushing")
    east = [
        (game.reset(), game.step(0, EAST), game.state[GHOST] > game.maze.home)[2]
        for _ in range(500)
    ]
    assert np.mean(east) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("behaviour", GHOST_BEHAVIOURS)
@pytest.mark.parametrize("maze", MAZES)
def test_random_play_keeps_the_rules(maze, behaviour):
    game = load_world("pacman", maze=maze, ghosts=4, ghost_behaviour=behaviour).new_game()
    game.reset()
    for action in np.random.default_rng(0).integers(4, size=300):
        before = game.state.copy()
        step = game.step(0, action)
        assert game.state[PILLS_LEFT] == planes(game)[1].sum()
        for who in (PACMAN, *range(GHOST, GHOST + 4)):
            now = game.state[who]
            assert now != WALL
            assert game.maze.distance[before[who], now] <= 1 or now == game.maze.home
        if step.terminated:
            game.reset()


def test_the_default_maze_is_twenty_by_eleven():
    assert load_world("pacman").maze.cell_at.shape == (11, 20)


def test_features_describe_the_cell_that_each_action_leads_to():
    x = blank_encoding(4, len(NAMES))
    Surroundings(game_in("-#####", "oP.-G-", "-.####"), np.zeros(5, bool)).encode(x)
    seen = [{n: v for n, v in zip(NAMES[1:], row[1:], strict=True) if v} for row in x.value]
    assert x.legal.tolist() == [False, True, True, True]
    assert seen[EAST] == {
        "eats a pill": 1,
        "nearness of a pill": 1,
        "a ghost 2 steps away": 1,
        "a ghost is first at the next junction": 1,  # It is a dead end.
    }
    assert seen[WEST] == {
        "nearness of a pill": 1 / 3,
        "eats a power pill": 1,
        "a ghost 3 or 4 steps away": 1,
    }


@pytest.mark.filterwarnings("error")
def test_the_environment_keeps_gymnasiums_contract_and_renders():
    check_env(gymnasium.make("rl_robot/Pacman-v0", maze="nook").unwrapped)
    options = {"maze": write_grid("#P.oG"), "ghost_speed": 0}
    text = gymnasium.make("rl_robot/Pacman-v0", render_mode="ansi", **options)
    picture = gymnasium.make("rl_robot/Pacman-v0", render_mode="rgb_array", **options)
    assert text.reset()[1]["action_mask"].tolist() == [0, 1, 0, 0]
    picture.reset()
    assert text.render() == "#P.oG"
    assert picture.render()[12, 36].tolist() == [255, 220, 0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["P.G", "##"], "equal length"),
        (["P.G?"], "has '\\?'"),
        (["P..P G"], "one P"),
        (["P.G#."], "cut off"),
        (["PG" + "." * 2000], "the limit is 2,000"),
    ],
)
def test_a_mistake_in_a_maze_is_named(rows, cause):
    with pytest.raises(UserError, match=cause):
        game_in(*rows)


def test_a_space_at_the_edge_of_a_row_is_floor():
    spaced, dashed = game_in(" P..", ".#G ", " ...").maze, game_in("-P..", ".#G-", "-...").maze
    assert all(map(np.array_equal, spaced, dashed))


def test_a_maze_as_windows_saves_it_is_the_same_maze():
    text = "\n" + MAZES["hall"].read_text().lower().replace("-", " ") + "\n"
    Path("saved.txt").write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    ours, theirs = (load_world("pacman", maze=name).maze for name in ("hall", "saved.txt"))
    assert all(map(np.array_equal, ours, theirs))


@pytest.mark.parametrize(("world", "setting"), [("maze", "ghosts"), ("pacman", "clearance")])
def test_another_worlds_setting_is_refused(world, setting):
    with pytest.raises(UserError, match=f"{setting} applies to"):
        load_world(world, **{setting: 1})
