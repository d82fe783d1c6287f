import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rl_robot.cli.main import main
from support.maps import two_rooms, write_map


def test_train_shows_progress_values_policy_and_verdict(capsys):
    assert main(["train", "corridor"]) == 0
    shown = capsys.readouterr().out
    for part in ("100%", " -5 -4 -3 -2 -1  0", " > > > > > G", "takes 5 moves, which is optimal"):
        assert part in shown
    assert len(list(Path("runs").glob("*-corridor-dyna-q/result.json"))) == 1


def test_json_is_alone_on_standard_output(capsys):
    main(["train", "maze", "--agent", "Q_Learning", "--steps", "1e4", "--json"])
    shown = capsys.readouterr()
    result = json.loads(shown.out)
    assert (result["steps"], result["greedy_steps"], result["optimal_steps"]) == (10_000, 14, 14)
    assert "100%" in shown.err


def test_solve_takes_negative_coordinates(capsys):
    path = write_map(two_rooms(0.6, 1.4), origin=[-4, -2, 0])
    main(["solve", str(path), "--start", "-3.25,-1.25", "--goal", "-.75,-1.25", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["states"], result["start_value"], result["optimal_steps"]) == (32, -5, 5)


def test_solve_takes_an_area(capsys):
    main(["solve", "--area", "0,0,3,3", "--start", "0.3,0.3", "--goal", "2.7,2.7", "--json"])
    assert json.loads(capsys.readouterr().out)["optimal_steps"] == 10


def test_a_world_too_wide_for_the_terminal_shows_its_route(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    main(["solve", "rooms"])
    shown = capsys.readouterr().out
    assert "Route (one character is 1 by 2 cells)" in shown
    assert all(len(line) <= 30 for line in shown.split("cells)\n")[1].splitlines()[:7])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train ofice", "did you mean 'office'"),
        ("train maze --alpha 2", "--alpha must be a number above 0 and at most 1"),
        ("train maze --slip nan", "--slip must be"),
        ("train maze --episodes 1.5", "--episodes must be a whole number"),
        ("train maze --epsilom 1", "did you mean '--epsilon'"),
        ("train maze --agent dqn", "one of q-learning, sarsa, dyna-q"),
        ("train maze --goal 1", "--goal must be the numbers X,Y"),
        ("train maze --no-learn", "policy must name"),
        ("train maze --resume --out none", "none holds no run"),
        ("train maze --policy none", "not a run folder"),
        ("train .", "cannot read"),
        ("solve --config turtlebot3", "needs a WORLD"),
        ("solve maze --start 1 2", "write a point as X,Y"),
        ("demo maze", "--world NAME"),
        ("demo --namespace my-robot", "--namespace must be a ROS name"),
        ("solve", "needs a WORLD"),
        ("run turtlebot", "did you mean 'turtlebot"),
        ("train maze --eps 0.1", "did you mean '--epsilon'"),
        ("curriculum rooms --seed 3", "did you mean '--seeds'"),
        ("report run --fig x", "did you mean '--figures'"),
        ("train maze --area 0,0,3,3", "not both"),
        ("train maze --agent monte_carlo:Montecarlo", "did you mean 'MonteCarlo'"),
        ("train maze --agent my_bandit:MyAgent", "__init__(self, states, actions, settings)"),
        ("bandit --agent monte_carlo:MonteCarlo", "__init__(self, arms, settings)"),
        ("compare maze --out lost --resume", "lost is none"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(capsys, arguments, cause):
    assert main(arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert not Path("runs").exists()


@pytest.mark.parametrize("command", ["demo", "run", "train", "solve", "doctor"])
def test_help(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert "--cell-size" in capsys.readouterr().out


def test_ctrl_c_keeps_the_run(capsys):
    command = [
        sys.executable,
        "-m",
        "rl_robot",
        "train",
        "rooms",
        "--steps",
        "1e12",
        "--out",
        "run",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "can be resumed" in process.stdout.read()
    assert process.returncode == 130
    steps = json.loads(Path("run/result.json").read_text())["steps"] + 5
    main(["train", "--out", "run", "--resume", "--steps", str(steps), "--json"])
    assert json.loads(capsys.readouterr().out)["steps"] == steps
