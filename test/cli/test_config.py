from pathlib import Path
from xml.etree import ElementTree

import pytest

import rl_robot
from rl_robot import Settings, UserError, train
from rl_robot.config import node_settings, overlaid, read_configs, shipped_configs
from rl_robot.settings import FIELDS, as_text
from support.maps import ROOT

HEAD = "/**:\n  ros__parameters:\n"


def read(text, name="config.yaml"):
    Path(name).write_bytes(text.encode())
    return read_configs([name])


def test_values_read_as_people_type_them():
    text = HEAD + "    Alpha: 1\n\n    slip: 1e-1 \n    episodes: 20.0\n    goal: [1, 2.5]\n"
    expected = {"alpha": 1.0, "slip": 0.1, "episodes": 20, "goal": (1.0, 2.5)}
    assert read("\ufeff" + text.replace("\n", "\r\n")) == expected


def test_a_world_file_is_found_beside_its_config():
    Path("lab").mkdir()
    Path("lab/floor.txt").write_text("SG")
    assert Path(read(HEAD + "    world: floor.txt", "lab/c.yaml")["world"]) == Path("lab/floor.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            HEAD + "    epsilom: 0.1",
            "config.yaml: unknown setting 'epsilom'; did you mean 'epsilon'",
        ),
        (HEAD + "    max_speed: -1", "max_speed must be a number above 0"),
        (HEAD + "    slip: 0.1\n    slip: 0.2", "line 4: not valid YAML: 'slip' is given twice"),
        (HEAD + "    slip: [0.1", "not valid YAML"),
        (HEAD + "    seed: 1\nlearner:\n  ros__parameters:\n    seed: 2", "'seed' has two values"),
        (HEAD + "    seed: !!python/object/apply:os.getpid []", "seed must be"),
        ("slip: 0.1", "ros__parameters"),
        ("lerner:\n  ros__parameters:\n    seed: 2", "did you mean 'learner'"),
        ("", "must hold"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_later_budget_or_map_replaces_an_earlier_one():
    read(HEAD + "    episodes: 5\n    area: 0,0,1,1", "a.yaml")
    read(HEAD + "    steps: 9\n    world: maze", "b.yaml")
    assert read_configs(["a.yaml", "b.yaml"]) == {"steps": 9, "world": "maze"}


@pytest.mark.parametrize("name", ["demo", "turtlebot3", "turtlebot4", "bwibot", "ros2_control"])
def test_shipped_configs_survive_being_passed_as_text(name):
    assert name in shipped_configs()
    settings = Settings(**read_configs([name]))
    values = {key: getattr(settings, key) for key in FIELDS}
    assert Settings(**{k: as_text(v) for k, v in values.items() if v is not None}) == settings


def test_the_manifest_has_the_same_version():
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == rl_robot.__version__


def test_a_built_in_world_does_not_follow_a_config_onto_a_real_robot():
    settings = node_settings(overlaid(read_configs(["avoid"]), {"base": "hardware"}))
    assert (settings.map_topic, settings.start, settings.reward) == ("map", None, "distance")


def test_another_world_leaves_the_first_ones_map_and_changes_behind():
    assert overlaid(read_configs(["demo"]), {"world": "lab"})["changes"] == "lab"
    assert not overlaid(read_configs(["demo"]), {"world": "maze"}).keys() & {"prior", "changes"}


def test_a_prior_of_another_size_is_refused():
    with pytest.raises(UserError, match="prior lab has 17 rows of 21, but maze has 6 rows of 9"):
        train("maze", prior="lab")


def test_a_simulation_cannot_go_on_with_a_real_robots_run():
    train("corridor", out="run")
    with pytest.raises(UserError, match="with base sim: it last ran with hardware"):
        node_settings({"out": "run", "resume": True, "base": "sim"})
