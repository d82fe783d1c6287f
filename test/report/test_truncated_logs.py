"""A crash or a full disk may truncate the last line of any log, and a resumed run appends to it."""

import json
from pathlib import Path

import pytest

from rl_robot import report, wire
from rl_robot.cli.main import main
from rl_robot.experiments.records.stops import read_stops
from rl_robot.experiments.stops import StopLog
from support.logs import logged_run

RUN, STOPS = Path("run"), Path("run/stops.jsonl")
BUMPER = '{"v": 1, "time": 5, "kind": "stop", "cause": "bumper"}\n'
CLIFF = '{"v": 1, "time": 20, "kind": "stop", "cause": "cliff"}\n'
CLEAR = '{"v": 1, "time": 23, "kind": "clear"}\n'


@pytest.fixture(autouse=True)
def finished_run(scratch_directory):
    logged_run(world="corridor", episodes=2)


def read_durations():
    return [(stop.cause, stop.seconds) for stop in read_stops(RUN)]


@pytest.mark.parametrize("separator", ["", "\n"])
@pytest.mark.parametrize("fragment", ["{", '{"v":', '{"v": 1, "time": 9, "kind": "cl', "\0\0"])
def test_records_after_a_truncated_one_are_kept(fragment, separator):
    STOPS.write_text(BUMPER + fragment + separator + CLIFF + CLEAR)
    assert read_durations() == [("bumper", None), ("cliff", 3)]


def test_a_record_that_lacks_only_its_newline_is_kept():
    STOPS.write_text(BUMPER.rstrip() + CLEAR)
    assert read_durations() == [("bumper", 18)]
    assert "truncated_stop_lines" not in report(RUN)["runs"][0]


def test_the_page_and_the_terminal_name_a_truncated_line(capsys):
    STOPS.write_text(BUMPER + CLEAR[:20] + CLIFF)
    assert main(["report", "run"]) == 0
    note = "stops.jsonl has a truncated record on line 2"
    assert note in capsys.readouterr().out
    assert note in Path("report.html").read_text()
    (facts,) = report(RUN)["runs"]
    assert (facts["safety_stops"], facts["truncated_stop_lines"]) == (2, [2])


def test_a_resumed_run_appends_on_a_new_line():
    STOPS.write_text(BUMPER + CLEAR[:20])
    log = StopLog(teleports=False)
    for status in wire.GuardStatus(True), wire.GuardStatus(False, "cliff", needs_start=True):
        log.note(RUN, status, episode=1, steps=0, state=0)
    assert json.loads(STOPS.read_text().splitlines()[2])["cause"] == "cliff"


@pytest.mark.parametrize(
    ("name", "fragment"),
    [("transitions.jsonl", '{"answer": "ea'), ("episodes.csv", "3,5,-"), ("stops.jsonl", '{"v"')],
)
def test_a_truncated_tail_is_ignored_before_and_after_a_resume(name, fragment):
    with (RUN / name).open("a") as file:
        file.write(fragment)
    assert report(RUN)["runs"][0]["episodes"] == 2
    logged_run(resume=True, episodes=3, robot_run="restarted")
    (facts,) = report(RUN)["runs"]
    assert (facts["episodes"], facts["steps"], "truncated_stop_lines" in facts) == (3, 15, False)
