import json
import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from rl_robot import report, train
from rl_robot.bandits.settings import BanditSettings
from rl_robot.cli.main import main
from rl_robot.config import node_settings
from rl_robot.experiments.bandits.ledger import Ledger
from rl_robot.experiments.online import OnlineLearning
from rl_robot.views.report import writing
from rl_robot.views.report.charts import thinned
from support.logs import logged_run
from support.maps import ROOT, write_grid

FIGURE = {
    "name": "../gain",
    "title": "From $1 to $\\nothing",
    "x_label": "Stage",
    "y_label": "Steps",
    "curves": {"staged": [[1, 2, 4], [9, None, 3]]},
    "log_x": True,
    "bands": {"staged": [[8, 4, 2], [10, 6, 4]]},
}


def page():
    return Path("report.html").read_text(encoding="utf-8")


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in Path(folder).iterdir()}


def write_study(*figures, **result):
    Path("study").mkdir()
    Path("study/figures.json").write_text(json.dumps(figures))
    Path("study/result.json").write_text(json.dumps(result))


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def test_a_page_with_figures_and_an_animation(capsys):
    train("maze", out="run")
    assert main(["report", "run", "--figures", "figures", "--gif", "run.gif", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["runs"][0].items() >= {"status": "finished", "greedy_steps": 14}.items()
    assert "A rollout of the saved policy" in page() and "data-reload" not in page()
    names = ["run-values", "run-visits"] + [
        f"steps-by-{axis}" for axis in ("episodes", "steps", "robot-minutes")
    ]
    assert sorted(result["figures"]) == sorted(map(str, Path("figures").iterdir()))
    for name in names:
        with Image.open(f"figures/{name}.png") as image:
            assert image.width > 500
        assert ElementTree.parse(f"figures/{name}.svg").getroot().tag.endswith("svg")
    with Image.open("run.gif") as animation:
        assert animation.n_frames == 14


def test_a_run_in_progress_is_read_past_its_checkpoint_and_left_alone():
    learning = logged_run(world="corridor", episodes=2, leave_open=True)  # It holds the lock.
    with open("run/transitions.jsonl", "a") as log:
        log.write('{"answer": "ea')
    before = contents("run")
    (run,) = report("run")["runs"]
    learning.run.close()
    assert run["status"].startswith("under way") and run["steps"] == learning.run.steps > 0
    assert "last checkpoint, at step 0 of" in page() and contents("run") == before


def test_follow_waits_for_a_run_keeps_up_with_it_and_ends_with_it(monkeypatch):
    monkeypatch.setattr(writing, "_PERIOD", -1)  # Then it never rests.
    monkeypatch.setattr(writing, "_REST", -1)
    said, learners = [], []

    def story():
        yield
        assert "Waiting" in said[0] and not Path("report.html").exists()
        learners.append(logged_run(world="corridor", steps=1, leave_open=True))
        while not Path("report.html").exists():
            yield
        assert "data-reload" in page() and "under way" in page()
        Path("run/result.json").write_text("{")
        yield
        learners[0].conclude()
        yield from [None] * 5
        pytest.fail("it goes on following a finished run")

    events = story()
    result = writing.Report(["run"], "report.html", None, None).follow(events.__next__, said.append)
    assert result["runs"][0]["status"] == "finished" and "data-reload" not in page()


def test_a_resumed_run_does_not_show_its_old_result():
    logged_run(world="corridor", steps=1)
    os.utime("run/result.json", (0, 0))  # As old as it likes: copying a folder may make it so.
    assert report("run")["runs"][0]["status"] == "finished"
    OnlineLearning(node_settings({"out": "run", "resume": True, "steps": 9})).run.close()
    assert report("run")["runs"][0]["status"].startswith("under way")


def test_runs_side_by_side_show_the_settings_that_differ():
    for out, epsilon in ("a/run", 0.125), ("b/run", 0.375):
        train("recycling-robot", steps=50, epsilon=epsilon, out=out)
    assert len(report("a/run", "b/run", "./a/run/")["runs"]) == 2
    for text in ("<th>b/run</th>", "<th>Epsilon</th>", "<td>0.375</td>", "<th>recharge</th>"):
        assert text in page()
    assert "Kappa" not in page()


@pytest.mark.parametrize(
    ("old", "new"),
    [("agent: dyna-q", "agent: planted:Agent"), ("world: corridor", "world: gym:planted:Env-v0")],
)
def test_code_that_a_folder_names_is_not_run(monkeypatch, old, new):
    train("corridor", out="run", steps=1)
    Path("planted.py").write_text("")
    monkeypatch.syspath_prepend(".")
    edit("run/config.yaml", old, new)
    report("run")
    assert "planted" in page() and "planted" not in sys.modules


@pytest.mark.parametrize("why", ["neither a file", "has changed"])
def test_a_lost_or_edited_map_leaves_the_curves_and_the_result(why):
    world = write_grid("S..G")
    train(world, out="run")
    edit("run/result.json", "{", '{"win_rate": 0.875, "weights": {"ghosts": -3.5},')
    write_grid("S...G") if why == "has changed" else Path(world).unlink()
    report("run")
    assert why in page() and "Reward per episode" in page() and 'class="viewer"' not in page()
    assert "<dd>0.875</dd>" in page() and "<td>ghosts</td><td>-3.5</td>" in page()


def test_a_folder_of_the_first_format():
    shutil.copytree(ROOT / "test/experiments/format_1/robot", "run")
    report("run")
    assert "Every move, from the run" in page()


def test_a_study_is_drawn_and_its_files_stay_in_their_folder():
    write_study(FIGURE, FIGURE, stages=[{"world": "small", "steps": 1234}])
    files = report("study", figures="figures")["figures"]
    assert len(set(files)) == 4 and {Path(file).parent.name for file in files} == {"figures"}
    assert FIGURE["title"] in page() and "<td>1,234</td>" in page() and "PolyCollection" in page()


def test_a_long_curve_is_thinned_to_its_means():
    assert thinned(range(1200)).tolist() == [n + 0.5 for n in range(0, 1200, 2)]
    assert thinned(range(10**5), log_x=True)[:3].tolist() == [0, 1, 2]


def test_a_bandit_comparison_and_a_bandit_node():
    assert main(["bandit", "--agent", "ucb", "--runs", "3", "--steps", "20", "--out", "all"]) == 0
    ledger = Ledger(
        BanditSettings().updated({"arms": ["wave", "beep"], "agent": "ucb"}), Path("one")
    )
    for _ in range(3):
        pull = ledger.pull("")
        ledger.credit(json.dumps({"pull": pull.pull, "reward": {"wave": 5, "beep": 1}[pull.arm]}))
    ledger.pull("")
    node = report("all", "one")["runs"][1]
    ledger.close()
    assert (node["rewards"], node["open_pulls"]) == (3, 1)
    for text in ("Regret so far", "Which arms it chose", "<td>wave</td><td>2</td><td>5</td>"):
        assert text in page()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere", "nowhere does not exist"),
        ("runs", "did you mean runs/one?"),
        ("runs/one --out notes.html", "not a report"),
        ("runs/one --out runs/one/report.html", "must not change"),
        ("runs/one --figures runs/one", "must not change"),
        ("runs/one --figures notes.html", "cannot make the folder"),
        ("runs/one --out notes.txt", "must name a .html file"),
        ("runs/one --gif notes.html", "must name a .gif file"),
        ("runs/one study --gif a.gif", "just one"),
        ("runs/one --gif a.gif", "needs a plan"),
        ("study", "figures.json, figure 1"),
    ],
)
def test_a_mistake_is_named_and_costs_nothing(capsys, words, message):
    train("recycling-robot", steps=5, out="runs/one")
    write_study(FIGURE | {"bands": {"staged": [[1], [2]]}})
    Path("notes.html").write_text("mine")
    before = contents("runs/one")
    assert main(["report", *words.split()]) == 2
    assert message in capsys.readouterr().err and not Path("report.html").exists()
    assert Path("notes.html").read_text() == "mine" and contents("runs/one") == before


@pytest.mark.parametrize(
    "name",
    [
        "config.yaml",
        "episodes.csv",
        "checkpoint.npz",
        "result.json",
        "transitions.jsonl",
        "stops.jsonl",
    ],
)
def test_a_damaged_file_is_named(capsys, name):
    logged_run(world="corridor", steps=2)
    Path("run", name).write_text("what, ever\n")
    assert main(["report", "run"]) == 2
    assert name in capsys.readouterr().err
