import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import load_world, train
from rl_robot.errors import UserError
from rl_robot.experiments.records import travels
from rl_robot.experiments.records.differences import differences
from rl_robot.experiments.records.episodes import read_points
from rl_robot.experiments.records.optimum import optimum
from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.steps import read_log
from rl_robot.views.report.charts import chart_canvas
from rl_robot.views.report.curves import learning_charts, progress
from rl_robot.views.report.scene import Scene
from support.logs import logged_run
from support.maps import two_rooms, write_changes, write_grid, write_map

HEADER = "episode,steps,reward,terminated,total_steps,robot_seconds\n"
RING = ("S.....G", ".#####.", ".......")
SHUT = {"area": [5, 0, 5, 0], "open": 0}


def trained(world, **settings):
    train(world, out="run", **settings)
    return Record.read(Path("run"))


def points_of(text):
    Path("episodes.csv").write_bytes(text.encode())
    return read_points(Path("episodes.csv"))


def found_in(record):
    """Each difference's kind, size, and the cells of its moves."""
    names = np.array(load_world(record.settings.world).state_names)
    return [
        (d.kind, round(d.size, 1), sorted(set(names[d.moves].flat))) for d in differences(record)
    ]


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_short_run_has_a_point_for_each_whole_row(mark, ending):
    text = mark + HEADER + "1,9,-9,1,9,18\n\n2,4,-5,0,13,26.5\n3,4,-"
    expected = [(1, 1, 9, -9, 1, 9, 18), (2, 2, 4, -5, 0, 13, 26.5)]
    assert points_of(text.replace("\n", ending)).tolist() == expected
    assert len(points_of(HEADER)) == len(points_of("")) == 0


def test_a_long_run_keeps_its_first_episodes_and_averages_the_later():
    rows = (f"{n},{n},{-n},1,{3 * n},0\n" for n in range(1, 200_001))
    points = points_of(HEADER + "".join(rows) + "200001,2")
    assert len(points) < 400 and points["episode"][:10].tolist() == list(range(1, 11))
    assert points["episode"][-1] == 200_000 and (np.diff(points["episode"]) > 0).all()
    assert (points["steps"] == (points["first"] + points["episode"]) / 2).all()
    assert (points["total_steps"] == 3 * points["episode"]).all()


def test_the_log_gives_each_answered_outcome_once():
    def line(run, step, answer, of=None, **outcome):
        moved = of and {"run": "a", "step": of[0], "state": of[1], "action": 1, "next_state": of[2]}
        return json.dumps(
            {"run": run, "step": step, "answer": answer, "outcome": moved and moved | outcome}
        )

    lines = [
        line("a", 0, "east"),
        line("a", 1, "east", (0, 0, 1), reward=-2),
        line("a", 2, "east", (1, 1, 2)),
        line("a", 3, "east", (2, 2, 2), aborted=True, cause="bumper"),
        line("a", 4, "reset", (3, 2, 3), terminated=True),
        line("b", 0, "reset", (3, 2, 3), terminated=True),  # A restarted robot offers it again.
        '{"run": "b", "st',
    ]
    Path("log").write_text("\n".join(lines))
    log = read_log(Path("log"))
    assert log.steps["follows"].tolist() == [False, True, True, False]
    assert log.learned["reward"].tolist() == [-2, 0, 0] and log.causes == {2: "bumper"}
    for cut in range(len(lines)):  # A log that grows is read on from where it ended.
        Path("part").write_text("\n".join([*lines[:cut], lines[cut][:9]]))
        grown = read_log(Path("log"), read_log(Path("part")))
        assert grown.steps.tolist() == log.steps.tolist() and grown.causes == log.causes
    Path("log").write_text("\n".join([lines[0], "[]", ""]))
    with pytest.raises(UserError, match="line 2"):
        read_log(Path("log"), log)


def test_the_optimum_follows_a_door_that_shuts():
    changes = write_changes(SHUT | {"from_episode": 3})
    record = trained(write_grid(*RING), changes=changes, episodes=4)
    assert optimum(record).tolist() == [[6, -6], [6, -6], [10, -10], [10, -10]]


def test_an_optimum_far_below_the_curve_is_in_the_picture():
    run = progress(trained("maze", agent="q-learning", epsilon=1, episodes=3))
    for chart in learning_charts({"run": run}):
        assert chart_canvas(chart).axes[0].get_ylim()[0] < 14


def test_a_tables_optimum_is_undiscounted_like_its_episodes():
    assert optimum(trained("board", episodes=2)).tolist() == [[3, 100]] * 2


def test_robot_minutes_are_measured_or_else_estimated():
    run = progress(trained("corridor", episodes=3))
    assert run.seconds_a_move == pytest.approx(2.06, abs=0.01)
    assert run.axes["Robot-minutes"] == pytest.approx(run.axes["Steps"] * run.seconds_a_move / 60)
    timed = train("corridor", reward="seconds", episodes=3, out="timed")
    run = progress(Record.read(Path("timed")))
    assert run.axes["Robot-minutes"] == pytest.approx(-timed.history["reward"].cumsum() / 60)
    assert run.seconds_a_move is None


@pytest.mark.parametrize("has_map", [True, False])
def test_map_dyna_shows_the_door_the_slow_corridor_and_the_hazard(has_map):
    slow, hazard = {"area": [2, 2, 4, 2], "slow": 3}, {"area": [6, 1, 6, 1], "hazard": 7}
    world, changes = write_grid(*RING), write_changes(SHUT, slow, hazard)
    prior = {"prior": world} if has_map else {}
    record = trained(world, changes=changes, reward="seconds", agent="map-dyna", **prior)
    shut, slow, costly = found_in(record)
    assert shut[0] == "shut" and {"4,0", "5,0"} <= set(shut[2]) <= {"4,0", "5,0", "6,0"}
    # The moves within it take three times as long, and those in and out twice.
    assert slow == ("slow", 2.5, ["1,2", "2,2", "3,2", "4,2", "5,2"])
    assert costly == ("costly", 7, ["6,1", "6,2"])


def test_a_door_that_has_opened_again_is_told_apart():
    world, changes = write_grid(*RING), write_changes(SHUT | {"to_episode": 1})
    record = trained(world, prior=world, changes=changes, episodes=3)
    assert [kind for kind, _, _ in found_in(record)] == ["reopened"]


@pytest.mark.parametrize(
    "settings",
    [{"agent": "dyna-q"}, {"agent": "dyna-q-plus", "steps": 60}, {"slip": 0.2, "epsilon": 1}],
    ids=str,
)
def test_a_textbook_model_shows_the_door_and_nothing_else(settings):
    record = trained(write_grid(*RING), changes=write_changes(SHUT), seed=1, **settings)
    assert found_in(record) == [("shut", 1, ["4,0", "5,0"])]


def test_the_log_shows_what_an_agent_with_no_model_met():
    world, changes = write_grid(*RING), write_changes(SHUT, {"area": [3, 2, 3, 2], "slow": 3})
    task = {"changes": changes, "reward": "seconds", "agent": "q-learning", "episodes": 3}
    logged_run(world=world, **task)
    shut, slow = found_in(Record.read(Path("run")))
    assert shut == ("shut", 1, ["4,0", "5,0"]) and slow == ("slow", 2, ["2,2", "3,2", "4,2"])


def test_an_agent_with_no_model_and_no_log_claims_nothing():
    assert differences(trained("corridor", agent="q-learning")) is None


@pytest.mark.parametrize(("agent", "source"), [("dyna-q", "counted"), ("q-learning", "rolled out")])
def test_visits_are_the_real_ones_only_where_they_were_counted(agent, source):
    moves = "east west east north east"
    visits = travels.visits(trained(write_grid("S.G"), agent=agent, moves=moves))
    assert visits.source == source
    assert (visits.counts.tolist() == [2, 3, 0]) == (source == "counted")


def test_a_logged_run_is_replayed_and_counted_from_its_log(monkeypatch):
    run = logged_run(world=write_grid("S..G"), agent="q-learning", episodes=3).run
    record = Record.read(Path("run"))
    replay, lengths = travels.replay(record), record.points["steps"]
    assert replay.legs.tolist() == [0, lengths[0], lengths[0] + lengths[1]]
    assert travels.visits(record).counts.sum() == len(replay.steps) == run.steps
    monkeypatch.setattr(travels, "MOST_REPLAYED", 4)
    assert travels.replay(record).numbers.tolist() == [0, 1, run.steps - 2, run.steps - 1]


def test_the_scene_of_a_small_grid():
    scene = Scene.of(trained(write_grid("S.", "#G"), episodes=30), [])
    assert scene.values[:2].tolist() == [-2, -1] and scene.route.tolist() == [0, 1, 2]
    assert scene.sheet.ways[scene.best[:2].argmax(axis=1)].tolist() == [1, 1j]
    began, ended = scene.sheet.track(scene.replay, 1)
    assert [began[0], *ended] == [0.5 + 0.5j, 1.5 + 0.5j, 1.5 + 1.5j]


def test_stop_points_lie_in_their_cells_on_a_turned_and_cropped_map():
    greys = np.pad(two_rooms(0.65, 1.3), ((73, 44), (81, 60)))
    world = write_map(greys, origin=[1, 2, np.pi / 2])
    record = trained(world, prior=world, start="-1.6,6.5", goal="-2.8,9.6", episodes=1)
    sheet = Scene.of(record, []).sheet
    offsets = (sheet.stops - sheet.centres)[sheet.places]
    assert sheet.corner.real > 0 < sheet.corner.imag
    assert np.abs([offsets.real, offsets.imag]).max() <= 0.5


def test_gymnasiums_nameless_actions_get_their_arrows():
    scene = Scene.of(trained("gym:FrozenLake-v1", agent="q-learning", steps=50), [])
    assert scene.sheet.ways.tolist() == [-1, 1j, 1, -1j]  # Left, down, right, up.
