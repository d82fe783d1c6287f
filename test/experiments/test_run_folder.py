import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, train
from rl_robot.config import read_configs
from rl_robot.settings import AGENT_NAMES
from support.maps import write_grid
from support.mocked import Graph

STORED = Path(__file__).with_name("format_1")


def test_a_folder_holds_what_repeats_the_run():
    trained = train("maze", seed=4, episodes=3, out="run")
    with Path("run/episodes.csv").open() as file:
        assert [int(row["steps"]) for row in csv.DictReader(file)] == list(trained.history["steps"])
    with np.load("run/checkpoint.npz", allow_pickle=False) as checkpoint:
        assert np.array_equal(checkpoint["q"], trained.q)
        assert json.loads(str(checkpoint["header"]))["versions"]["numpy"] == np.__version__
    assert np.array_equal(train(**read_configs(["run/config.yaml"])).q, trained.q)


@pytest.mark.parametrize("agent", AGENT_NAMES)
def test_a_resumed_run_equals_an_unbroken_one(agent):
    whole = train("maze", agent=agent, slip=0.1, steps=3000, out="whole")
    train("maze", agent=agent, slip=0.1, steps=1234, out="parts")
    with Path("parts/episodes.csv").open("a") as file:
        file.write("99,1")  # Written after the checkpoint, by a run that was then killed.
    assert np.array_equal(train("maze", steps=3000, out="parts", resume=True).q, whole.q)
    assert Path("parts/episodes.csv").read_text() == Path("whole/episodes.csv").read_text()


def test_a_run_is_never_overwritten():
    train("maze", out="run")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    with pytest.raises(UserError, match="never overwritten"):
        train("office", out="run")
    with pytest.raises(UserError, match="with agent sarsa: it last ran with dyna-q"):
        train("maze", out="run", resume=True, agent="sarsa")
    with pytest.raises(UserError, match="already has 16 episodes"):
        train("maze", out="run", resume=True, episodes=3)
    with pytest.raises(UserError, match="another map"):
        train(write_grid(*["." * 9] * 6), out="run", resume=True)
    assert before == {path: path.read_bytes() for path in Path("run").iterdir()}


@pytest.mark.parametrize(
    ("rows", "settings", "difference"),
    [
        (["S.#", "..G"], {}, "another map"),
        (["S..", "..G"], {"cell_size": 1}, "another cell_size: it has 0.5, and this run 1.0"),
        (["S.G", "..."], {}, "another goal"),
    ],
)
def test_a_policy_for_another_world_is_refused(rows, settings, difference):
    train(write_grid("S..", "..G"), out="policy")
    with pytest.raises(UserError, match=difference):
        train(write_grid(*rows), policy="policy", **settings)


def rewrite_checkpoint(change):
    with np.load("policy/checkpoint.npz") as stored:
        arrays = dict(stored)
    arrays["header"] = np.array(str(arrays["header"]).replace(*change))
    np.savez("policy/checkpoint.npz", **arrays)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('"format": 1', '"format": 2'), "needs a newer rl_robot"),
        (('"state": "cell"', '"state": "heading"'), "another state: it has heading"),
        (('"world"', '"word"'), "damaged"),
    ],
)
def test_a_checkpoint_that_cannot_be_used_is_refused(change, cause):
    train("maze", out="policy")
    rewrite_checkpoint(change)
    with pytest.raises(UserError, match=cause):
        train("maze", policy="policy")


def test_a_pickled_or_truncated_checkpoint_is_refused():
    np.savez("pickled.npz", header=np.array({"format": 1}, object))
    Path("cut.npz").write_bytes(Path("pickled.npz").read_bytes()[:100])
    for name in ("pickled.npz", "cut.npz"):
        with pytest.raises(UserError, match="damaged"):
            train("maze", policy=name)


def test_a_policy_runs_without_learning():
    trained = train("maze", out="policy")
    followed = train("maze", policy="policy", learn=False, episodes=3)
    assert followed.history["steps"].tolist() == [14, 14, 14]
    assert np.array_equal(followed.q, trained.q)


def test_a_format_1_training_run_resumes():
    shutil.copytree(STORED / "train", "run")
    resumed = train("corridor", out="run", resume=True, episodes=6)
    assert (resumed.episodes, resumed.greedy_steps) == (6, 5)
    stored = (STORED / "train" / "episodes.csv").read_text()
    assert Path("run/episodes.csv").read_text().startswith(stored)


def test_a_format_1_model_resumes_and_serves_as_a_policy():
    shutil.copytree(STORED / "model", "run")  # It has found the lab's shut door.
    task = {"prior": "lab", "changes": "lab", "reward": "seconds", "sight": 0}
    assert train("lab", **task, policy="run", episodes=1).steps == 36
    assert train("lab", out="run", resume=True, episodes=3).history["steps"].tolist() == [36]


def test_a_format_1_robot_run_recovers_from_its_log(mock_ros):
    shutil.copytree(STORED / "robot", "run")  # Its learner was killed after 20 steps.
    graph = Graph(mock_ros, resume=True)
    assert graph.run.steps == 20
    assert graph.finish()["greedy_steps"] == 5
