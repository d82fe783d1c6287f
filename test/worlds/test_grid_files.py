from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, load_world, solve
from rl_robot.worlds import grid_files
from support.maps import PUBLIC_MAPS, write_grid

CLEAN = "S.#\n..G\n"


def test_states_count_in_reading_order_and_walls_block():
    world = load_world(write_grid("S.#", "..G"))
    assert (world.start, world.goal) == (0, 4)
    # north, east, south, west
    expected = [[0, 1, 2, 0], [1, 1, 3, 0], [0, 3, 2, 2], [1, 4, 3, 2], [4, 4, 4, 3]]
    assert world.cells.neighbour.tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.lower(),
        CLEAN.rstrip(),
        "\n" + CLEAN.replace("\n", " \t\n\n"),
    ],
    ids=repr,
)
def test_a_grid_reads_the_same_however_it_was_saved(text):
    Path("saved.txt").write_bytes(text.encode())
    assert load_world("saved.txt").fingerprint == load_world(write_grid("S.#", "..G")).fingerprint


@pytest.mark.parametrize(
    ("rows", "settings", "cause"),
    [
        (["S..", ".G"], {}, "line 2: the grid is ragged"),
        (["S.x", "..G"], {}, "line 1, column 3: found 'X'"),
        ([""], {}, "is empty"),
        (["..G"], {}, "has no start"),
        (["S.."], {}, "has no goal"),
        (["S.G", "..G"], {}, "more than one G"),
        (["S#G"], {}, "cut off"),
        (["S.#"], {"goal": "2,0"}, "goal 2,0 is in a wall"),
        (["S.."], {"goal": "-1,0"}, "off the map"),
        (["S.."], {"goal": "1.5,0"}, "whole COLUMN,ROW"),
        (["S.G"], {"goal": "0,0"}, "same cell"),
        (["type octile", "height 2", "width 2", "map", ".."], {}, "header says 2 rows"),
        (["type octile", "map", ".."], {}, "a MovingAI map has lines"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(rows, settings, cause):
    with pytest.raises(UserError, match=cause):
        load_world(write_grid(*rows), **settings)


def test_a_grid_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(grid_files, "MAX_CELLS", 5)
    with pytest.raises(UserError, match="limit of 5 cells"):
        load_world(write_grid("S..", "..G"))


def test_movingai_terrain():
    grid = write_grid("type octile", "height 2", "width 4", "map", ".GS@", "OTW.")
    assert grid_files.read_grid(Path(grid)).free.tolist() == [[1, 1, 1, 0], [0, 0, 0, 1]]


@pytest.mark.skipif(not PUBLIC_MAPS.is_dir(), reason="the public maps are absent")
def test_movingai_routes_are_bounded_by_the_published_diagonal_ones():
    folder = PUBLIC_MAPS / "movingai-random32"
    for line in (folder / "random-32-32-10-random-1.scen").read_text().splitlines()[1:21]:
        x0, y0, x1, y1, diagonal = map(float, line.split()[4:])
        steps = solve(folder / "random-32-32-10.map", start=(x0, y0), goal=(x1, y1)).optimal_steps
        assert diagonal - 1e-6 <= steps <= diagonal * np.sqrt(2) + 1e-6
