"""What people try first, and get wrong."""

import json
import os
from pathlib import Path

import pytest

import rl_robot
from rl_robot import UserError
from rl_robot.cli.main import main
from rl_robot.experiments.records.optimum import optimum
from rl_robot.experiments.records.record import Record
from support.maps import write_grid

AGENTS = """
class Talker:
    def __init__(self, states, actions, settings):
        self.q = [[0] * actions] * states

    def choose(self, state):
        print("choosing")
        return 1

    def learn(self, step):
        pass

class Reader(Talker):
    def learn(self, step):
        open("absent.dat")
"""


@pytest.fixture
def agents(monkeypatch, tmp_path):
    module = f"agents_{tmp_path.name}"
    Path(f"{module}.py").write_text(AGENTS)
    monkeypatch.syspath_prepend(tmp_path)
    return module


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize("gamma", [0.3, 0.9])
def test_a_strong_discount_leaves_the_best_route_its_length(method, gamma):
    floor = write_grid("S" + "." * 149, *["." * 150] * 3, "." * 149 + "G")
    solved = rl_robot.solve(floor, method, gamma=gamma)
    assert solved.optimal_steps == 153
    assert solved.start_value == pytest.approx(-(1 - gamma**153) / (1 - gamma))


def test_a_strong_discount_leaves_the_score_true():
    trained = rl_robot.train("rooms", prior="rooms", gamma=0.3)
    assert (trained.greedy_steps, trained.optimal_steps) == (32, 32)
    assert rl_robot.evaluate("rooms", "optimal", gamma=0.3).expected_steps == pytest.approx(32)


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_a_loop_that_pays_nothing_is_worth_nothing(method):
    rows = [
        *(["idle", "stay", "idle", 0], ["idle", "go", "end", -1]),
        *(["near", "stay", "idle", -2], ["near", "go", "end", -3]),
        *(["rich", "stay", "rich", 0], ["rich", "go", "end", 4]),
        *(["trap", "stay", "near", 0], ["trap", "go", "end", -9]),
    ]
    Path("loop.yaml").write_text(json.dumps({"terminal": ["end"], "transitions": rows}))
    solved = rl_robot.solve("loop.yaml", method)
    values = dict(zip(solved.world.state_names, solved.values, strict=True))
    assert values == pytest.approx({"idle": 0, "near": -2, "rich": 4, "trap": -2, "end": 0})


def test_a_loop_that_pays_for_ever_is_refused_before_training():
    rows = [["a", "stay", "a", 1], ["a", "go", "end", 0]]
    Path("loop.yaml").write_text(json.dumps({"terminal": ["end"], "transitions": rows}))
    with pytest.raises(UserError, match=r"loop\.yaml: some loop"):
        rl_robot.train("loop.yaml", out="run")
    assert not Path("run").exists()


def test_json_has_no_infinity(capsys):
    Path("shut.yaml").write_text("changes: [{area: [2, 0, 2, 0], open: 0}]")
    assert main(["solve", "corridor", "--changes", "shut.yaml", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["start_value"] is None


def test_an_agents_prints_stay_out_of_the_json(agents, capsys):
    main(["train", "corridor", "--agent", f"{agents}:Talker", "--steps", "3", "--json"])
    shown = capsys.readouterr()
    assert json.loads(shown.out)["steps"] == 3
    assert "choosing" in shown.err


def test_an_agent_with_no_table_is_told_why_it_has_no_score(agents, capsys):
    main(["train", "corridor", "--agent", f"{agents}:Talker", "--steps", "3"])
    assert "keeps no numpy array q" in capsys.readouterr().out


def test_an_agents_missing_file_comes_with_its_line(agents, capsys):
    assert main(["train", "corridor", "--agent", f"{agents}:Reader"]) == 1
    assert f"{agents}.py, line 15)" in capsys.readouterr().err


def test_the_example_agent_heeds_a_states_actions():
    assert rl_robot.train("recycling-robot", agent="monte_carlo:MonteCarlo", steps=300).steps == 300


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        ("train corridor --agent q-learning --temperature 5 --alpha 0.5", "--temperature"),
        ("train corridor --prior corridor --epsilon 0.5 --sight 1", "--epsilon"),
        ("train corridor --exploration softmax --temperature 5 --planning-steps 2", None),
        ("compare corridor --seeds 1 --agent sarsa --vary planning_steps=1,5", "--planning-steps"),
        ("compare corridor --seeds 1 --agent sarsa --agent dyna-q --planning-steps 5", None),
        ("bandit two-arms --runs 2 --agent ucb --mean 5 --confidence 1", "--mean"),
    ],
)
def test_an_option_that_does_nothing_is_noted(arguments, unused, capsys):
    assert main(arguments.split()) == 0
    notes = [line for line in capsys.readouterr().err.splitlines() if "note:" in line]
    assert notes == ([f"rl-robot: note: this run makes no use of {unused}"] if unused else [])


def test_a_folder_that_cannot_be_written_is_named(capsys, monkeypatch):
    rl_robot.train("corridor", out="run")

    def refuse(path, *_, **__):  # File modes would not hold back root.
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(os, "open", refuse)
    assert main(["train", "--out", "run", "--resume"]) == 2
    assert "run: Permission denied" in capsys.readouterr().err


def test_a_bandit_comparison_in_python_keeps_its_folder():
    rl_robot.compare_bandits("two-arms", agent="ucb", runs=2, out="kept")
    assert rl_robot.report("kept")["runs"][0]["status"] == "finished"


def test_python_is_refused_the_wrong_kind_of_thing():
    with pytest.raises(UserError, match="policy must be random"):
        rl_robot.evaluate("corridor", rl_robot.train("corridor"))
    with pytest.raises(UserError, match="a run must be a name or path"):
        rl_robot.report(["a", "b"])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--policy other", "with policy other: it last ran with none"),
        ("office", "with world office: it last ran with maze"),
    ],
)
def test_a_resume_takes_no_other_beginning(more, cause, capsys):
    rl_robot.train("maze", out="run")
    rl_robot.train("maze", out="other")
    before = Path("run/config.yaml").read_text()
    assert main(f"train {more} --out run --resume --episodes 40".split()) == 2
    assert cause in capsys.readouterr().err
    assert Path("run/config.yaml").read_text() == before


def test_a_resume_may_name_its_own_policy_again():
    rl_robot.train("maze", out="first")
    rl_robot.train("maze", policy="first", out="run")
    assert (
        rl_robot.train("MAZE", policy="first", out="run", resume=True, episodes=40).episodes == 40
    )


def test_a_copy_of_a_run_that_was_called_off_is_finished():
    rl_robot.train("board", moves="right", out="run")
    os.utime("run/result.json", (0, 0))
    assert rl_robot.report("run")["runs"][0]["status"] == "finished"


def test_a_strong_discount_leaves_the_reports_optimum_true():
    rl_robot.train("rooms", prior="rooms", gamma=0.3, out="run")
    assert set(optimum(Record.read(Path("run")))[:, 0]) == {32}
