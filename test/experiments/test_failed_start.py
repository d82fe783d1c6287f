import errno
import json
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, compare, compare_bandits, train
from rl_robot.bandits.settings import BanditSettings
from rl_robot.experiments.bandits.ledger import Ledger
from support.mocked import QUICK, Graph

KILL_AT = """
import importlib, os, signal, rl_robot
setattr(importlib.import_module({module!r}), {function!r}, lambda *_, **__: os.kill(os.getpid(), 9))
rl_robot.{call}
"""


def raise_disk_full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def fail_first_checkpoint(start):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(np, "savez", raise_disk_full)
        with pytest.raises(OSError, match="No space"):
            start()


def kill_during(call, module, function):
    program = KILL_AT.format(call=call, module=module, function=function)
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL


def read_files():
    return {path: path.read_bytes() for path in Path("run").rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("cause", ["full disk", "kill"])
def test_a_run_without_its_first_checkpoint_is_resumed_or_reused(cause, resume):
    train("maze", episodes=1, out="policy")
    task = {"seed": 3, "episodes": 2, "policy": "policy"}
    if cause == "kill":
        kill_during(f"train('maze', out='run', **{task})", "numpy", "savez")
    else:
        fail_first_checkpoint(lambda: train("maze", out="run", **task))
    second = train("maze", out="run", **({"resume": True} if resume else task))
    assert np.array_equal(second.q, train("maze", **task).q)
    assert not list(Path("run").glob("*.partial"))


@pytest.mark.parametrize("resume", [False, True])
def test_the_learner_node_starts_after_a_failed_first_checkpoint(mock_ros, resume):
    graph = Graph(mock_ros, ["sim_base", "guard", "robot"], world="corridor", episodes=1, **QUICK)
    fail_first_checkpoint(lambda: graph.start("learner"))
    graph.start("learner", resume=resume)
    assert graph.finish()["steps"] == 5


@pytest.mark.parametrize("header", ["", "episode,ste"])
def test_a_run_that_failed_before_its_config_is_reused(header):
    Path("run").mkdir()
    Path("run/episodes.csv").write_text(header)
    assert train("maze", episodes=1, out="run").episodes == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "mine"),
        ("config.yaml", "# Mine\n/**: {ros__parameters: {world: maze}}\n"),
        (
            "episodes.csv",
            "episode,steps,reward,terminated,total_steps,robot_seconds\n1,2,3,1,2,0\n",
        ),
        ("transitions.jsonl", "{}\n"),
    ],
)
def test_a_failed_start_with_other_data_is_never_overwritten(name, text):
    fail_first_checkpoint(lambda: train("maze", out="run"))
    Path("run", name).write_text(text)
    expected = read_files()
    with pytest.raises(UserError, match="never overwritten"):
        train("maze", out="run")
    assert read_files() == expected


@pytest.mark.parametrize("name", ["config.yaml", "episodes.csv", "jobs.jsonl", "result.json"])
def test_a_users_file_with_one_of_our_names_is_never_overwritten(name):
    Path("run").mkdir()
    Path("run", name).write_text("mine: 1\n")
    with pytest.raises(UserError, match="never overwritten"):
        train("maze", out="run")
    assert read_files() == {Path("run", name): b"mine: 1\n"}


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("byte_count", [0, 10, 120])
def test_a_study_whose_first_job_was_not_stored_is_resumed_or_reused(byte_count, resume):
    task = {"episodes": 2, "seeds": 2, "workers": 1}
    expected = compare("corridor", **task, out="whole")
    Path("run").mkdir()
    Path("run/jobs.jsonl").write_bytes(Path("whole/jobs.jsonl").read_bytes()[:byte_count])
    assert compare("corridor", **task, out="run", resume=resume).curves == expected.curves
    with pytest.raises(UserError, match="never overwritten"):
        compare("corridor", **task, out="run")


@pytest.mark.parametrize("cause", ["full disk", "kill"])
def test_a_bandit_comparison_that_failed_to_save_is_repeated(cause, monkeypatch):
    task = {"agent": "ucb", "runs": 2, "steps": 5, "out": "run"}
    if cause == "kill":
        kill_during(f"compare_bandits(**{task})", "csv", "writer")
    else:
        with monkeypatch.context() as patch:
            patch.setattr("csv.writer", raise_disk_full)
            with pytest.raises(OSError, match="No space"):
                compare_bandits(**task)
    compare_bandits(**task)
    assert {"result.json", "curves.csv", "regret.png"} < {path.name for path in read_files()}
    assert not list(Path("run").glob("*.partial"))


def test_the_bandit_node_starts_after_an_incomplete_first_line():
    Path("run").mkdir()
    Path("run/transitions.jsonl").write_text('{"format": 1, "ru')
    with closing(Ledger(BanditSettings(arms="a, b"), Path("run"))) as ledger:
        assert json.loads(Path("run/transitions.jsonl").read_text())["run"] == ledger.run
