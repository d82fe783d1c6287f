import random
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, compare, train
from rl_robot.experiments.records.record import Record
from rl_robot.views.report.entries import read_entry
from support.episode_rows import assert_rows_cover_steps, read_rows
from support.maps import write_changes, write_grid


@pytest.mark.parametrize("seed", range(5))
def test_rows_cover_every_step_across_random_interruptions(seed):
    task = {"agent": "q-learning", "slip": 0.1, "seed": seed}
    expected = train("maze", **task, steps=5000, out="whole")
    for index, steps in enumerate([*sorted(random.Random(seed).sample(range(1, 5000), 8)), 5000]):
        resumed = train("maze", **task, steps=steps, out="run", resume=index > 0)
        assert_rows_cover_steps(steps)
    assert np.array_equal(resumed.q, expected.q)
    assert read_rows() == read_rows("whole")


def test_an_environment_that_restarts_its_episode_keeps_the_interrupted_row():
    train("gym:Taxi-v4", steps=30, out="run")
    resumed = train("gym:Taxi-v4", episodes=1, out="run", resume=True)
    assert [(row["episode"], row["steps"]) for row in read_rows()] == [
        (1, 30),
        (1, resumed.steps - 30),
    ]
    assert Record.read(Path("run")).points["steps"].tolist() == [resumed.steps]


def test_an_interrupted_attempt_does_not_add_to_a_positive_reward():
    train("gym:CartPole-v1", steps=5, tile_widths=[1, 1, 1, 1], test_episodes=0, out="run")
    resumed = train("gym:CartPole-v1", episodes=1, out="run", resume=True)
    assert_rows_cover_steps(resumed.steps)
    assert Record.read(Path("run")).points["reward"].tolist() == [resumed.steps - 5]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_report_leaves_out_an_incomplete_episode(is_sorted):
    complete = train("maze", episodes=3)
    train("maze", steps=complete.steps + 2, out="run")
    if is_sorted:
        header, *lines = Path("run/episodes.csv").read_text().splitlines(keepends=True)
        Path("run/episodes.csv").write_text(header + "".join(reversed(lines)))
    assert len(read_rows()) == 4
    entry = read_entry(Path("run"), "run")
    steps, _ = entry.progress.measures["Steps per episode"]
    assert steps.tolist() == complete.history["steps"].tolist()
    assert entry.facts["episodes"] == 3
    assert "Episode 4 was incomplete after 2 steps, so the curves leave it out." in entry.notes
    assert_rows_cover_steps(train("maze", episodes=5, out="run", resume=True).steps)


def test_the_report_keeps_a_last_episode_that_reached_its_step_limit():
    train("maze", episodes=2, max_episode_steps=5, out="run")
    assert Record.read(Path("run")).points["steps"].tolist() == [5, 5]


def test_a_copied_row_is_still_refused():
    train("maze", episodes=2, max_episode_steps=5, out="run")
    path = Path("run/episodes.csv")
    path.write_text(path.read_text() + path.read_text().splitlines(keepends=True)[-1])
    with pytest.raises(UserError, match="it has episode 2 twice"):
        Record.read(Path("run"))


def get_last_curve_point(world, **settings):
    curves = compare(world, seeds=1, workers=1, **settings).curves
    return [row["mean"] for row in curves if row["measure"] == "steps"][-1]


def test_a_studys_curve_shows_a_long_incomplete_episode_and_hides_a_short_one():
    world, task = write_grid("S.G"), {"agent": "q-learning", "epsilon": 0}
    first_steps = train(world, **task, episodes=10).steps
    assert get_last_curve_point(world, **task, steps=first_steps + 1) == 2
    shut_door = write_changes({"area": [1, 0, 1, 0], "open": 0, "from_episode": 11})
    assert get_last_curve_point(world, **task, changes=shut_door, steps=first_steps + 50) == 50
