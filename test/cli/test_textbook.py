"""The commands that a course uses."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import train
from rl_robot.cli.main import main
from rl_robot.experiments.reproductions import exact
from rl_robot.settings import AGENT_NAMES

DECKS_MOVES = "right,right,down," * 2 + "right,down,right," * 2


def printed(capsys, *arguments, status=0):
    assert main(arguments) == status
    output = capsys.readouterr()
    return output.err if status == 2 else output.out


def test_the_decks_moves_give_its_half_filled_table(capsys):
    output = printed(capsys, "train", "board", "--trace", "--moves", DECKS_MOVES)
    assert "  Q(S2, right) <- 0 + 1 * [0 + 0.5 * 100 - 0] = 50\n" in output
    table = output[output.index("\nQ ") :].splitlines()[2:7]
    assert [row.split()[:-1] for row in table] == [
        ["S1", "25", "0"],
        ["S2", "50", "50", "0"],
        ["S3", "100", "0"],
        ["S4", "0", "0"],
        ["S5", "100", "0", "0"],
    ]


def test_the_keyboard_asks_again_after_a_mistake_and_saves_at_the_end(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("R\nup\nr\r\ndown\n"))
    output = printed(capsys, "train", "board", "--moves", "keyboard", "--out", "run")
    assert "'up' names no one action of the state S2, which has right, down, left" in output
    assert json.loads(Path("run/result.json").read_text())["steps"] == 3


def test_a_listed_move_that_the_state_lacks_is_refused(capsys):
    assert "state S1" in printed(
        capsys, "train", "board", "--moves", "r,r,d,up", "--out", "run", status=2
    )
    assert np.load("run/checkpoint.npz")["q"].max() == 100


@pytest.mark.parametrize("agent", ["sarsa", "sarsa-lambda"])
def test_sarsa_looks_ahead_to_the_next_listed_move(agent):
    settings = {"agent": agent, "alpha": 1, "trace_decay": 0, "epsilon": 0}
    trained = train("board", moves="r r d r r l r d", **settings)
    names = list(trained.world.action_names)
    assert trained.q[2, names.index("left")] == 0
    assert trained.q[1, names.index("right")] == 50  # After the second time, with down to come.
    assert train("board", moves="r r d r r l", **settings).q[1, names.index("right")] == 0


@pytest.mark.parametrize("agent", AGENT_NAMES)
def test_a_trace_changes_nothing_and_accounts_for_every_change(agent):
    steps, settings = [], {"agent": agent, "steps": 40, "planning_steps": 5, "slip": 0.2}
    traced = train("maze", on_step=steps.append, **settings)
    assert np.array_equal(traced.q, train("maze", **settings).q)
    told = {}
    for worked in steps:
        told |= {(update.state, update.action): update.after for update in worked.updates}
        told |= {(state, action): after for state, action, _, after in worked.other_changes}
    assert len(steps) == 40
    assert told
    assert told == {pair: traced.q[pair] for pair in told}


def test_solve_shows_a_table_and_names_its_policy(capsys):
    assert "low   search    high  -3  0.6\n" in printed(capsys, "solve", "recycling-robot")
    result = json.loads(printed(capsys, "solve", "board", "--json", "--method", "policy-iteration"))
    assert (result["values"]["S3"], result["policy"]["S2"]) == (100, ["right", "down"])


def test_train_shows_the_learned_model(capsys):
    output = printed(capsys, "train", "lecture-maze", "--agent", "dyna-q", "--moves", "east,up")
    assert " -1 -1  #  #  ?  #  ?  #  #\n" in output


def test_evaluate_gives_the_chain(capsys):
    result = json.loads(printed(capsys, "evaluate", "weather", "--json"))
    assert (result["stationary"], result["expected_steps"]) == (
        {"sunny": 0.75, "rainy": 0.25},
        None,
    )
    assert "An episode takes 868.725 steps." in printed(capsys, "evaluate", "maze")


def test_reproduce_compares_and_draws(capsys):
    results = json.loads(printed(capsys, "reproduce", "board", "gridworld", "--json"))
    assert len(results) == 6
    assert results[0]["measured"]["S2"] == {"right": 50, "down": 50, "left": 12.5}
    assert Path("figures/gridworld.png").read_bytes().startswith(b"\x89PNG")


def test_reproduce_fails_when_a_result_differs(capsys, monkeypatch):
    monkeypatch.setitem(exact._BOARD_Q, "S1", {"right": 25, "down": 26})
    assert "FAIL  the final Q-table" in printed(capsys, "reproduce", "board", status=1)
