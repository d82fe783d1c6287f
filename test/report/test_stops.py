from pathlib import Path

from rl_robot import report
from rl_robot.experiments.records.steps import read_log
from rl_robot.experiments.records.stops import read_stops
from support.maps import write_grid
from support.mocked import QUICK, Graph


def moving(ros):
    task = {"world": write_grid("S...G"), "reward": "steps", "episodes": 1}
    graph = Graph(ros, **task, clock_speed=1, **QUICK)
    ros.spin_until(lambda: "learner" in graph.nodes and graph.run.steps == 1)
    ros.spin_until(lambda: graph.base.velocity.forward > 0.3)
    return graph


def stops():
    return read_stops(Path("run"), read_log(Path("run/transitions.jsonl")))


def test_a_stop_and_a_hold_reach_the_report_with_their_causes(mock_ros):
    graph = moving(mock_ros)
    mock_ros.publish("rl/estop", graph.std.Bool(data=True))
    mock_ros.spin(1)
    assert [(stop.cause, stop.seconds) for stop in stops()] == [("emergency stop", None)]
    mock_ros.publish("rl/estop", graph.std.Bool(data=False))
    graph.arm()
    mock_ros.spin_until(lambda: graph.run.steps == 2)
    mock_ros.cut("scan")
    mock_ros.spin(1)
    mock_ros.mend("scan")
    graph.finish()
    stop, hold = (stop for stop in stops() if stop.kind != "brake")
    assert stop[:5] == ("stop", "emergency stop", 1, 1, 1) and stop.aborted == 1
    assert (hold.kind, hold.aborted) == ("hold", 0) and "scan" in hold.cause
    assert report("run")["runs"][0]["safety_stops"] == len(stops())
    # Of four moves, the first follows none, and the second an abort.
    assert "Of 2 steps" in Path("report.html").read_text(encoding="utf-8")
    assert "<td>emergency stop</td><td>1</td><td>1</td><td>1,0</td>" in Path(
        "report.html"
    ).read_text(encoding="utf-8")


def test_a_silent_guard_is_on_record_by_the_move_that_it_cost(mock_ros):
    graph = moving(mock_ros)
    mock_ros.cut("rl/guard")
    mock_ros.spin_until(lambda: any(outcome.get("aborted") for outcome in graph.outcomes))
    mock_ros.spin(0.1)
    assert [stop[:4] for stop in stops()] == [("abort", "no guard on rl/guard", 1, 1)]


def test_the_waits_for_the_start_and_after_a_teleport_are_no_stops(mock_ros):
    Graph(
        mock_ros, world=write_grid("S...G"), episodes=3, clock_speed=1, scan_rate=5, **QUICK
    ).finish()
    assert stops() == []
