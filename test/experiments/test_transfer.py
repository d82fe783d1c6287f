import csv
import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, transfer
from rl_robot.cli.main import main
from rl_robot.experiments.transfer.jumpstart import early_rewards
from rl_robot.experiments.transfer.ranking import held_out_scores, predicted, quality
from rl_robot.experiments.transfer.tasks import read_family
from support.maps import write_grid
from support.tables import write_table


def trips():
    world = write_grid("....S....")
    return write_table(
        f"common: {{world: {world}, agent: q-learning, episodes: 50, epsilon: 0}}\n"
        "vary: {goal: [[0, 0], [1, 0], [2, 0], [6, 0], [7, 0], [8, 0]]}"
    )


def test_pacman_spans_192_tasks():
    assert len({tuple(task.values()) for task in read_family("pacman").tasks}) == 192


def test_normalised_dcg_by_hand():
    truth = np.array([1.0, -1, 2])  # The gains are 2, 0 and 3.
    ideal = 3 + 2 / np.log2(3)
    assert quality(np.array([3.0, 2, 1]), truth) == pytest.approx(((2 + 3 / 2) / ideal, 1))
    at_random = 5 / 3 * (1 + 1 / np.log2(3) + 1 / 2)
    assert quality(np.zeros(3), truth) == pytest.approx((at_random / ideal, 3 - 5 / 3))
    assert quality(truth, truth) == pytest.approx((1, 0))


def test_the_model_finds_a_rule_that_nearness_misses():
    attributes = np.random.default_rng(0).random((40, 2))
    jumpstart = -np.abs(attributes[:, :1] + attributes[:, 0] - 1)  # The opposite helps most.
    ndcg = {
        name: each[:, 0].mean() for name, each in held_out_scores(attributes, jumpstart).items()
    }
    assert ndcg["learned"] > 0.98 > 0.95 > ndcg["random"] > ndcg["nearest task"]


def test_a_held_out_target_leaks_nothing(monkeypatch):
    attributes, calls = np.arange(12.0)[:, None], []

    def spy(sources, jumpstart, targets):
        calls.append(targets)
        assert not set(sources.ravel()) & set(targets.ravel())
        assert np.array_equal(jumpstart, 100 * sources + sources.T)
        return predicted(sources, jumpstart, targets)

    monkeypatch.setattr("rl_robot.experiments.transfer.ranking.predicted", spy)
    held_out_scores(attributes, 100 * attributes + attributes.T)
    assert sorted(np.concatenate(calls).ravel()) == list(range(12))


def test_a_job_does_not_depend_on_the_jobs_before_it():
    family = write_table(
        "common: {world: pacman, episodes: 5}\nvary: {ghosts: [1, 2, 3], ghost_speed: [0.5, 1]}"
    )
    source = {"ghosts": 2, "ghost_speed": 1.0}
    first = early_rewards(family, source, 1, 3, "pacman")
    assert early_rewards(family, None, 2, 3, "pacman") != first
    assert early_rewards(family, source, 1, 3, "pacman") == first


def test_a_trip_helps_one_to_the_same_side():
    found = transfer(trips(), seeds=5, first_episodes=2, workers=1)
    assert (np.diag(found.jumpstart) > 0).all()
    assert found.jumpstart[0, 1] > 0 > found.jumpstart[0, 5] - found.jumpstart[5, 5]


def test_the_command_keeps_the_pairs_and_ranks_for_a_new_target(capsys):
    options = ["--seeds", "3", "--out", "study", "--target", "goal=1,0", "--json"]
    assert main(["transfer", trips(), *options]) == 0
    sources = json.loads(capsys.readouterr().out)["sources"]
    assert sorted(source["goal"][0] for source in sources) == [0, 2, 6, 7, 8]
    with Path("study/jumpstart.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[1]["source"], rows[1]["target"]) == (36, "goal=0.0,0.0", "goal=1.0,0.0")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("common: {world: maze}\nvary: {slip: [0, 0.1]}", "makes 2 tasks"),
        ("common: {world: maze}\nvary: {slip: 0}", "vary must hold"),
        ("common: {slip: 0}\nvary: {slip: [0]}", "both common and varied"),
        (
            "common: {}\nvary: {world: [maze, rooms], slip: [0, 0.1, 0.2]}",
            "world=rooms.*same states",
        ),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UserError, match=cause):
        transfer(write_table(text))
