"""Run folders that another program has saved again, or that a crash or a copy has damaged."""

import json
import os
import random
import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from saving import ODD_JSON, by_a_spreadsheet, by_an_editor, garbled, refusal, spoilt

from rl_robot import UserError, train
from rl_robot.bandits.settings import BanditSettings
from rl_robot.config import node_settings
from rl_robot.experiments.bandits.ledger import Ledger
from rl_robot.experiments.checkpoint import read_checkpoint
from rl_robot.experiments.online import OnlineLearning
from rl_robot.experiments.records.bandits import read_curves, read_pulls
from rl_robot.experiments.records.episodes import read_points
from rl_robot.experiments.records.steps import read_log
from rl_robot.experiments.records.stops import read_stops
from rl_robot.experiments.studies.journal import Journal
from rl_robot.views.report.entries import read_entry

pytestmark = pytest.mark.timeout(120)

ROUNDS = int(os.environ.get("READER_ROUNDS", 1))  # Raise it for a longer search.
STORED = Path(__file__).parents[1] / "experiments" / "format_1"
RUN = Path("run")
EPISODES, LOG = RUN / "episodes.csv", RUN / "transitions.jsonl"
STOPS = (
    '{"time": 5.5, "kind": "stop", "cause": "bumper", "steps": 2}\n{"time": 7, "kind": "clear"}\n'
)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def copied(source):
    shutil.rmtree(RUN, ignore_errors=True)
    shutil.copytree(source, RUN)


def resumed_rows():
    train("corridor", out=RUN, resume=True, episodes=6)
    return EPISODES.read_bytes().decode(errors="replace")


def recovered_steps():
    with closing(OnlineLearning(node_settings({"out": RUN, "resume": True})).run) as run:
        return run.steps, run.q.tolist(), EPISODES.read_text()


def ledger_state():
    with closing(Ledger(BanditSettings(arms="a, b", agent="ucb"), RUN)) as ledger:
        return ledger.estimates()


def a_ledger(folder):
    with closing(Ledger(BanditSettings(arms="a, b", agent="ucb"), Path(folder))) as ledger:
        for reward in 1, 0.5, 0:
            ledger.credit(json.dumps({"pull": ledger.pull("").pull, "reward": reward}))
    return Path(folder)


def test_a_resume_keeps_every_row_that_a_spreadsheet_saved():
    copied(STORED / "train")
    clean, dice = resumed_rows(), random.Random(0)
    for _ in range(15 * ROUNDS):
        copied(STORED / "train")
        past_the_checkpoint = dice.choice(["", "4,7,-7,1,45,0\n"])
        EPISODES.write_bytes(by_a_spreadsheet(EPISODES.read_text() + past_the_checkpoint, dice))
        assert resumed_rows() == clean


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_resume_needs_no_end_to_the_last_line(ending):
    copied(STORED / "train")
    text = EPISODES.read_text()
    EPISODES.write_bytes(ending.join(text.splitlines()).encode())
    assert resumed_rows().startswith(text + "4,")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",", ";", "with commas between"),
        ("0\n", "0,a note\n", "would be lost"),
        ("2,19,-19,1,33,0\n", "", "lacks some of the run's 3 episodes"),
        ("2,19,", "1,19.0,", "episode 1 twice"),
        ("-19", "#VALUE!", "line 3"),
        ("38,0\n", "38", "shorter than the run left it"),
    ],
)
def test_rows_that_cannot_be_resumed_are_refused_and_kept(old, new, cause):
    copied(STORED / "train")
    EPISODES.write_text(text := EPISODES.read_text().replace(old, new))
    with pytest.raises(UserError, match=f"episodes.csv.*{cause}"):
        resumed_rows()
    assert EPISODES.read_text() == text


@pytest.mark.parametrize("count", [5, 900])
def test_a_curve_is_the_same_after_a_spreadsheet(count):
    dice, path = random.Random(count), Path("episodes.csv")
    text = "episode,steps,reward,terminated,total_steps,robot_seconds\n" + "".join(
        f"{n},{dice.randint(1, 99)},{-dice.random():.3g},1,{99 * n},{n / 4:g}\n"
        for n in range(1, count + 1)
    )
    path.write_text(text)
    clean = read_points(path).tolist()
    for _ in range(6 * ROUNDS):
        path.write_bytes(by_a_spreadsheet(text, dice))
        assert read_points(path).tolist() == clean


def test_each_bandit_keeps_its_own_curve_after_a_spreadsheet():
    dice, agents = random.Random(0), ["ucb confidence=1", "greedy"]
    result = {"agents": [{"agent": name} for name in agents], "settings": {"steps": 3, "runs": 2}}
    text = "agent,step,reward,best_share,regret\n" + "".join(
        f"{name},{step},{step + 10 * n},0.5,7\n"
        for n, name in enumerate(agents)
        for step in (1, 2, 3)
    )
    for _ in range(15 * ROUNDS):
        Path("curves.csv").write_bytes(by_a_spreadsheet(text, dice))
        curves, _ = read_curves(Path(), result)
        assert [curves[name].reward.tolist() for name in agents] == [[1, 2, 3], [11, 12, 13]]


def test_a_robots_log_is_replayed_whatever_its_line_ends():
    copied(STORED / "robot")
    clean, dice = recovered_steps(), random.Random(0)
    shutil.copytree(RUN, "checkpointed")  # Its checkpoint now stands at the end of the log.
    for source in [STORED / "robot", "checkpointed"] * 4 * ROUNDS:
        copied(source)
        LOG.write_bytes(by_an_editor(LOG.read_text() + "\n", dice, blank_lines=False))
        assert recovered_steps() == clean
    copied("checkpointed")
    LOG.write_text(text := "  " + LOG.read_text())
    assert "transitions.jsonl has been edited" in refusal(recovered_steps)
    assert LOG.read_text() == text


def test_a_ledger_and_a_journal_lose_nothing_to_an_editor():
    copied(source := a_ledger("ledger"))
    clean, dice = ledger_state(), random.Random(0)
    with closing(Journal(Path("study"), len, resume=False)) as journal:
        journal.add("1", "10")
    jobs = Path("study/jobs.jsonl").read_text()
    for _ in range(12 * ROUNDS):
        LOG.write_bytes(by_an_editor((source / LOG.name).read_text(), dice))
        assert ledger_state() == clean == ledger_state()
        Path("study/jobs.jsonl").write_bytes(by_an_editor(jobs, dice))
        with closing(Journal(Path("study"), len, resume=True)) as journal:
            journal.add("2", "20")
        with closing(Journal(Path("study"), len, resume=True)) as journal:
            assert journal.results == {"1": "10", "2": "20"}


def test_a_report_reads_logs_as_windows_saves_them():
    def saved(path, text):
        path.write_bytes(f"\n{text} \n".replace("\n", "\r\n").encode("utf-8-sig"))

    copied(STORED / "robot")
    steps = read_log(LOG).steps.tolist()
    saved(LOG, LOG.read_text())
    saved(RUN / "stops.jsonl", STOPS)
    assert read_log(LOG).steps.tolist() == steps
    assert [(stop.cause, stop.seconds) for stop in read_stops(RUN)] == [("bumper", 1.5)]
    log = a_ledger("ledger") / LOG.name
    saved(log, log.read_text())
    assert read_entry(log.parent, "").facts["rewards"] == 3
    assert read_pulls(log.parent).rewards.tolist() == [1, 0.5, 0]


def damaged(path, data, dice):
    if path.suffix not in (".json", ".jsonl") or dice.random() < 0.3:
        return garbled(data, dice)
    if path.suffix == ".json":
        return json.dumps(spoilt(json.loads(data), dice, ODD_JSON)).encode()
    entries = spoilt(list(map(json.loads, data.splitlines())), dice, ODD_JSON)
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def reported():
    return read_entry(RUN, "run")


@pytest.mark.parametrize(
    ("source", "name", "read"),
    [
        ("train", "episodes.csv", reported),
        ("train", "episodes.csv", resumed_rows),
        ("train", "result.json", reported),
        ("train", "config.yaml", resumed_rows),
        ("robot", "transitions.jsonl", reported),
        ("robot", "transitions.jsonl", recovered_steps),
        ("robot", "stops.jsonl", reported),
        ("ledger", "transitions.jsonl", reported),
        ("ledger", "transitions.jsonl", ledger_state),
    ],
)
def test_a_damaged_folder_opens_or_is_named(source, name, read):
    dice, messages = random.Random(source + name), []
    source = a_ledger(source) if source == "ledger" else STORED / source
    data = STOPS.encode() if name == "stops.jsonl" else (source / name).read_bytes()
    for _ in range(10 * ROUNDS):
        copied(source)
        (RUN / name).write_bytes(damaged(RUN / name, data, dice))
        messages += filter(None, [refusal(read)])
    assert messages
    assert [
        text for text in messages if not re.search(r"run/|\brun is|in run |resume run", text)
    ] == []


def test_a_damaged_checkpoint_is_never_misread():
    whole, dice = read_checkpoint(STORED / "train"), random.Random(0)
    data, path = (STORED / "train" / "checkpoint.npz").read_bytes(), Path("checkpoint.npz")
    for _ in range(100 * ROUNDS):
        # Checksums guard the arrays, but not the archive's directory at its end.
        start = dice.choice([0, data.index(b"PK\x01\x02")])
        path.write_bytes(data[:start] + garbled(data[start:], dice))
        if message := refusal(read_checkpoint, path):
            assert "checkpoint.npz is damaged" in message
        else:
            arrays = read_checkpoint(path).arrays
            assert all(arrays[name].tobytes() == whole.arrays[name].tobytes() for name in arrays)


def test_a_checkpoint_from_a_zip_tool_that_python_lacks_is_named():
    data = bytearray((STORED / "train" / "checkpoint.npz").read_bytes())
    data[data.index(b"PK\x01\x02") + 10] = 9  # Deflate64
    Path("checkpoint.npz").write_bytes(data)
    assert "checkpoint.npz is damaged" in refusal(read_checkpoint, Path())


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_table_with_no_best_action_is_refused(value):
    checkpoint = read_checkpoint(STORED / "train")
    checkpoint.arrays["q"][0, 0] = value
    with pytest.raises(UserError, match="'q' holds NaN or infinity"):
        checkpoint.restore({"q": np.zeros((6, 4))})


@pytest.mark.parametrize(
    ("name", "old", "new", "read"),
    [
        ("result.json", '"greedy_cost": 5.0', '"greedy_cost": "5"', reported),
        ("result.json", '"optimal_steps": 5.0', '"optimal_steps": null', reported),
        ("config.yaml", "agent: dyna-q", "", resumed_rows),
    ],
)
def test_an_edit_that_leaves_a_file_unusable_is_named(name, old, new, read):
    copied(STORED / "train")
    (RUN / name).write_text((RUN / name).read_text().replace(old, new))
    assert name in refusal(read)
