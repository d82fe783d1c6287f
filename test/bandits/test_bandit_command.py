import csv
import json
from pathlib import Path

import pytest

from rl_robot import load_bandit
from rl_robot.bandits.config import shipped_bandits
from rl_robot.bandits.settings import FIELDS
from rl_robot.cli.main import main
from rl_robot.settings import describe
from support.maps import ROOT


def write_config(lines, encoding="utf-8", newline="\n"):
    text = "bandit:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)
    Path("mine.yaml").write_text(text, encoding=encoding, newline=newline)
    return "mine.yaml"


def test_the_table_ranks_agents_by_reward(capsys):
    assert main(["bandit", "--agent", "greedy", "--agent", "ucb", "--runs", "100"]) == 0
    *_, heading, first, second = capsys.readouterr().out.splitlines()
    assert all(word in heading for word in ("reward", "best picks", "regret"))
    assert (first.split()[0], second.split()[0]) == ("ucb", "greedy")


def test_json_curves_and_figures_agree_and_are_never_overwritten(capsys):
    command = ["bandit", "two-arms", "--agent", "ucb, greedy alpha=0.5", "--steps", "50"]
    assert main([*command, "--runs", "10", "--out", "kept", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert [one["agent"] for one in shown["agents"]] == ["ucb", "greedy alpha=0.5"]
    assert main([*command, "--out", "kept"]) == 2
    assert json.loads(Path("kept/result.json").read_text()) == shown
    rows = list(csv.DictReader(Path("kept/curves.csv").read_text().splitlines()))
    assert (len(rows), float(rows[-1]["regret"])) == (100, shown["agents"][1]["regret"])
    assert {path.stem for path in Path("kept").glob("*.png")} == {"reward", "best_share", "regret"}


@pytest.mark.parametrize(
    "lines",
    [
        ["arms:", "- Süd gaussian 1.5", "- b pays 2 at 0.5, 4 at 0.25"],
        ["arms: [Süd gaussian 1.5, b pays 2 at 0.5, 4 at 0.25]"],
        ["Arms: 'Süd  Gaussian  15e-1 ,  b PAYS 2 AT .5 4 at .25,'  # Mine."],
    ],
)
def test_ways_to_write_the_same_arms(lines):
    bandit = load_bandit(write_config(lines, encoding="utf-8-sig", newline="\r\n"))
    assert (bandit.names, bandit.means) == (["Süd", "b"], [1.5, 2])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("arms: 1", "from 2 to 1000"),
        ("arms: [a bernoulli 1]", "2 to 1000 arms"),
        ("arms: [a, b]", "'a' cannot be simulated"),
        ("arms: [a, A]", "'a' is there twice"),
        ("arms: {a: 1, b: 2}", "a list of lines"),
        ("arms: [a bernouli 1, b]", "did you mean 'bernoulli'"),
        ("arms: [a bernoulli 60, b]", "'a' needs a number from 0 to 1"),
        ("arms: ['a gaussian 1,5', b]", "a point for decimals"),
        ("arms: [a gaussian nan, b]", "'a' needs a number"),
        ("arms: [a pays 1 at 0.7 2 at 0.7, b]", "they sum to 1.4"),
        ("arms: [a via 1 1, b bernoulli 1]", "either routes"),
        ("agent: ubc", "one of greedy"),
        ("agent: ucb confidnce=1", "did you mean 'confidence'"),
        ("agent: ucb alpha=2", "at most 1 for ucb"),
        ("agent: gradient alpha=0", "no sample average"),
        ("agent: thompson-beta", "needs Bernoulli arms"),
        ("agent: absent:Agent", "cannot load the agent"),
        ("temperature: 0", "above 0"),
        ("epsilom: 0.1", "did you mean 'epsilon'"),
    ],
)
def test_a_mistake_is_named(line, cause, capsys):
    assert main(["bandit", write_config([line]), "--out", "run"]) == 2
    assert cause in capsys.readouterr().err
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--arms", "a via 1,1, b"], "waypoint of 'a' at 1,1 is in a wall"),
        (["--arms", "a via 6,2 3,0, b"], "meets the goal before its last waypoint"),
        (["--agent", "ucb,greedy"], "takes one agent, not 2"),
    ],
)
def test_bad_routes_start_no_node(options, cause, capsys):
    assert main(["bandit", "routes", *options]) == 2
    assert cause in capsys.readouterr().err
    assert not Path("runs").exists()


def test_the_manual_has_every_setting_and_shipped_bandit():
    page = (ROOT / "docs" / "bandits.md").read_text(encoding="utf-8")
    assert [name for name in FIELDS if f"| `{name}` | {describe(name, FIELDS)} |" not in page] == []
    assert [name for name in shipped_bandits() if f"| `{name}` |" not in page] == []
