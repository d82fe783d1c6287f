from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, load_world, solve
from rl_robot.worlds.plans import TABLES
from support.tables import write_table

END = "terminal: [b]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            END + "transitions: [[a, go, b, 0, 1], [a, try, b, 0, 0.5], [a, try, a, 0, 0.4]]",
            "rows 2, 3: the chances for the state 'a' and the action 'try' sum to 0.9, not 1",
        ),
        (END + "transitions: [[a, go, b, 0, -1]]", "row 1: the chance"),
        (END + "transitions: [[a, go, b, nan]]", "row 1: the reward"),
        (END + "transitions: [[a, go, b]]", "row 1 must be"),
        (END + "transitions: [[a, go, b, 0], [A, run, b, 0]]", "differ only in letter case"),
        (END + "transitions: [[a, go, b, 0], [b, go, a, 0]]", "'b' is terminal, but"),
        (END + "start: b\ntransitions: [[a, go, b, 0]]", "the start 'b' is terminal"),
        (END + "gama: 1\ntransitions: [[a, go, b, 0]]", "gamma"),
        ("transitions: [[high, go, hihg, 0]]", "'hihg' has no row of its own.*high"),
        ("transitions: [[a, go, a, 1]]", "give a gamma below 1"),
        ("transitions: []", "list of rows"),
        ("chain: [[a, a, 1]]\ngrid: SG", "not both"),
        ("grid: S?G", "the grid has '\\?'"),
        ("grid: S.G\nwind: [1]", "3 whole numbers"),
        ("grid: S.G\nlater: {step: 5, grid: SG.}", "size and goals"),
        ("states: 3", "needs 'image' as a Nav2 map, or one of transitions"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UserError, match=f"table.yaml.*{cause}"):
        load_world(write_table(text))


def test_a_floors_setting_is_refused_on_a_table():
    with pytest.raises(UserError, match="slip applies to a floor"):
        load_world("cliff", slip=0.1)


def test_names_stay_text():
    table = load_world(
        write_table("gamma: 0.5\ntransitions: [[on, no, 007, 0], [007, yes, on, 1]]")
    )
    assert (table.state_names, table.action_names) == (["on", "007"], ["no", "yes"])


@pytest.mark.parametrize("name", TABLES)
def test_a_file_as_windows_saves_it_gives_the_same_values(name):
    text = "\n" + TABLES[name].read_text().replace("gamma", "Gamma") + "\n\n"
    Path("saved.YML").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert np.array_equal(solve("saved.YML").q, solve(name).q)
