import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rl_robot import UserError, compare, train
from rl_robot.cli.main import main
from rl_robot.experiments.reproductions.results import Figure
from rl_robot.experiments.studies.curves import learning_curve
from rl_robot.experiments.studies.statistics import mean_interval
from rl_robot.experiments.studies.tidy import write_csv
from rl_robot.learning.loop import EPISODE
from rl_robot.views.figures import save_figure

EASTWARD = """
class East:
    def __init__(self, states, actions, settings): pass
    def choose(self, state): return 1
    def learn(self, step): pass
"""


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def timeless(runs):
    return [{**run, "seconds": None} for run in runs]


def command(text):
    return main(["compare", *text.split()])


def test_the_interval_is_students():
    half = 4.302653 / np.sqrt(3)  # t for two degrees of freedom; the deviation is 1.
    assert mean_interval([1, 2, 3]) == pytest.approx((2, 2 - half, 2 + half))
    assert mean_interval([[1, 5], [2, 5], [3, 5]]).high == pytest.approx([2 + half, 5])
    assert mean_interval([4]) == pytest.approx((4, np.nan, np.nan), nan_ok=True)
    assert np.isnan([mean_interval([1, None, 3]), mean_interval([])]).all()


def test_text_in_a_csv_stays_text():
    write_csv(Path("t.csv"), iter([{"a": "=1+1", "b": -2.5}, {"a": 'é,"\n', "@c": np.nan}]))
    assert rows_of("t.csv") == [
        {"a": "'=1+1", "b": "-2.5", "'@c": ""},
        {"a": 'é,"\n', "b": "", "'@c": ""},
    ]


def test_a_curve_averages_the_episodes_between_its_points():
    history = np.zeros(1000, EPISODE)
    history["reward"] = np.arange(1000)
    curve = learning_curve(history)
    assert (list(curve["x"][:2]), list(curve["reward"][:2])) == ([10, 20], [4.5, 14.5])
    history = history[:3]
    history["total_steps"] = 4, 9, 35
    assert list(learning_curve(history, steps=1000)["reward"]) == [0.5] + [2] * 99
    assert learning_curve(history[:0], steps=1000) is None


def test_a_band_is_shaded():
    plain = Figure("plain", "", "", "", {"a": ([0, 1], [0, 0])}, y_limits=(-1, 1))
    shaded = plain._replace(name="shaded", bands={"a": ([-1, -1], [1, 1])})
    before, after = (np.array(Image.open(save_figure(f, Path()))) for f in (plain, shaded))
    assert (before != after).any(axis=2).mean() > 0.5


def test_a_log_scale_spans_its_curve():
    rising = Figure("log", "", "", "", {"a": ([0, 1], [1, 1000])}, log_y=True)
    pixels = np.array(Image.open(save_figure(rising, Path())), int)
    assert (pixels[..., 2] > pixels[..., 0] + 50).any(axis=1).mean() > 0.6  # Rows with blue.


def test_each_run_is_what_train_gives():
    agents, alphas = ["q-learning", "sarsa"], [0.1, 0.5]
    found = compare("maze", agents=agents, vary={"alpha": alphas}, seeds=2, seed=5, episodes=9)
    asked = [(agent, alpha, seed) for agent in agents for alpha in alphas for seed in (5, 6)]
    assert [(run["agent"], run["alpha"], run["seed"]) for run in found.runs] == asked
    trained = [train("maze", agent=a, alpha=b, seed=c, episodes=9) for a, b, c in asked]
    assert [run["steps"] for run in found.runs] == [each.steps for each in trained]
    means = [row["mean"] for row in found.summary if row["figure"] == "steps"]
    assert means[-1] == (trained[-2].steps + trained[-1].steps) / 2
    _, moves = found.figure.curves["sarsa alpha=0.5"]
    assert list(moves) == list((trained[-2].history["steps"] + trained[-1].history["steps"]) / 2)
    assert list(Path().iterdir()) == []


def test_workers_give_the_same_runs_and_load_a_users_agent():
    Path("compared.py").write_text(EASTWARD)
    study = {"agents": ["dyna-q", "compared:East"], "seeds": 3, "episodes": 5, "slip": 0.1}
    alone, shared = (compare("corridor", workers=workers, **study) for workers in (1, 2))
    assert timeless(shared.runs) == timeless(alone.runs) and shared.curves == alone.curves


@pytest.mark.slow
def test_workers_see_an_edit_to_a_users_agent():
    lengths = []
    for source in (EASTWARD, EASTWARD.replace("return 1", "return 0  # North.")):
        Path("edited.py").write_text(source)
        found = compare("corridor", agents=["edited:East"], seeds=2, episodes=1, workers=2)
        lengths.append([run["steps"] for run in found.runs])
    assert lengths == [[5, 5], [100, 100]]


def test_policies_that_never_arrive_are_counted(capsys):
    assert command("maze --agent q-learning --alpha 0.5 --vary episodes=1,50 --out s") == 0
    arrived = sum(run["greedy_steps"] != "" for run in rows_of("s/runs.csv")[20:])
    assert 0 < arrived < 20
    summary = [row for row in rows_of("s/summary.csv") if row["figure"] == "greedy_steps"]
    assert (summary[1]["episodes_budget"], summary[1]["missing"]) == ("50", str(20 - arrived))
    assert f"[{arrived} of 20]" in capsys.readouterr().out
    never = compare("maze", agents=["q-learning"], alpha=0.1, episodes=20, seeds=2).summary
    assert [(r["missing"], r["mean"]) for r in never if r["figure"] == "greedy_steps"] == [
        (2, None)
    ]


def test_the_command_writes_json_tables_and_a_figure(capsys):
    Path("c.yaml").write_text("/**:\n  ros__parameters: {world: maze, agent: sarsa, alpha: 1}")
    options = "--agent dyna-q --vary alpha=0.5 --vary goal=8,0 --vary goal=8,5 --steps 3000"
    assert command(f"--config c.yaml {options} --seeds 2 --workers 1 --json") == 0
    result = json.loads(capsys.readouterr().out)
    assert [(run["goal"], run["alpha"], run["optimal_steps"]) for run in result["runs"][::2]] == [
        ("8.0,0.0", 0.5, 14),
        ("8.0,5.0", 0.5, 11),
    ]
    folder = Path(result["out"])
    assert folder.parent == Path("runs") and (folder / "curves.png").is_file()
    curves = rows_of(folder / "curves.csv")
    assert (len(curves), curves[-1]["step"]) == (2 * 2 * 100, "3000")


def test_a_resume_may_add_runs_but_not_drop_or_change_them():
    Path("room.txt").write_text("S..\n..G\n")
    study = {"world": "room.txt", "episodes": 3, "out": "s", "workers": 1}
    first = compare(seeds=2, **study)
    more = compare(seeds=3, resume=True, **study)
    assert more.runs[:2] == first.runs and len(rows_of("s/runs.csv")) == 3
    with pytest.raises(UserError, match="a run that these options leave out"):
        compare(seeds=3, resume=True, alpha=0.5, **study)
    Path("room.txt").write_text("S#.\n..G\n")
    with pytest.raises(UserError, match="has changed"):
        compare(seeds=3, resume=True, **study)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("", "needs a WORLD"),
        ("maze --agent sarsa --agent sarsaa", "not 'sarsaa'"),
        ("maze --agent sarsa --agent absent:Agent", "cannot load the agent"),
        ("maze --vary alpha=0.5,2", "alpha must be"),
        ("maze --vary alpah=0.5", "did you mean 'alpha'"),
        ("maze --vary alpha", "NAME=A,B"),
        ("maze --vary seed=1,2", "cannot be varied"),
        ("maze --vary alpha=0.5 --alpha 1", "both fixed and varied"),
        ("--vary world=maze,cliff --slip 0.1", "world=cliff: slip applies to a floor"),
        ("maze --seeds 0", "--seeds: must be a whole number"),
        ("maze --workers 2 --scheduler x", "not allowed with"),
        ("maze --resume", "--out must name"),
    ],
)
def test_a_mistake_is_named_before_any_run(options, named, capsys):
    assert command(options) == 2
    assert named in capsys.readouterr().err
    assert list(Path().iterdir()) == []


def test_help_needs_no_numba():
    code = (
        "import sys, rl_robot.cli.main as m; m.parsed(['train']); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
