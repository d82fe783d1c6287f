import csv
import json
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, curriculum, load_world
from rl_robot.cli.main import main
from rl_robot.experiments.curricula.files import Stage
from rl_robot.experiments.curricula.stages import staged
from rl_robot.experiments.curricula.teaching import marks_of, teach
from rl_robot.experiments.pupil import Pupil
from rl_robot.worlds.drills import Mistakes, PromisingStarts, Recorder, SubGoals, ground_of
from rl_robot.worlds.pacman.game import HEADING
from rl_robot.worlds.simulator import Simulator
from support.maps import write_grid
from support.tables import write_table

EAST, SOUTH = 1, 2


def simulator(world):
    return Simulator.create(load_world(world).mdp, 100, seed=0)


def walk(drill, *actions):
    """The states passed, from a reset on. It must end with the episode."""
    states, ends = [drill.reset()], []
    for action in actions:
        step = drill.step(states[-1], action)
        states.append(step.next_state)
        ends.append(step.terminated or step.truncated)
    assert ends == [False] * (len(actions) - 1) + [True]
    return states


def test_a_mistake_is_practised_from_before_it_and_then_the_episode_goes_on():
    ledge = simulator(write_table("grid: |\n  S....G\n  ###C##"))
    drill = Mistakes(Recorder.create(ledge, 2, 0), below=-10.0, practice=2, length=3)
    assert walk(drill, EAST, EAST, EAST, SOUTH) == [0, 1, 2, 3, 0]
    assert walk(drill, EAST, SOUTH, EAST) == [2, 3, 0, 1]  # Practice has no practice of its own.
    assert walk(drill, EAST, EAST, EAST) == [2, 3, 4, 5]
    assert walk(drill, *[EAST] * 5) == [0, 1, 2, 3, 4, 5]


def test_pacman_is_rewound_with_its_pills():
    game = load_world("pacman", maze=write_grid("P...G."), ghosts=1, ghost_speed=0).new_game()
    drill = Mistakes(Recorder.create(game, 2, 0), -10.0, 1, 9)
    walk(drill, *[EAST] * 4)
    drill.reset()
    assert [drill.step(0, EAST).reward for _ in range(2)] == [9, -501]
    walk(drill, *[EAST] * 4)


def test_promising_starts_lie_shortly_before_the_goal():
    drill = PromisingStarts(Recorder.create(simulator("corridor"), 2, 0), 100.0, -10.0, 0.5)
    starts = []
    for _ in range(400):
        starts.append(state := drill.reset())
        while not (step := drill.step(state, EAST)).terminated:
            state = step.next_state
    assert set(starts) == {0, 3, 4}
    assert starts.count(0) == pytest.approx(200, abs=30)


def test_a_sub_goal_pays_its_bonus_and_keeps_its_value():
    drill = SubGoals(ground_of(simulator("corridor")), np.arange(6) == 1, 5.0)
    assert drill.step(drill.reset(), EAST)[2:6] == (4, 1, False, True)


def test_removed_actions_are_not_taken_and_come_back_no_better_than_the_rest():
    pupil = Pupil({"world": "corridor", "agent": "q-learning", "epsilon": 0.5})
    with staged(pupil, Stage("fewer-actions", {"without": ["North", "south", "west"]}, {})):
        assert pupil.learn(episodes=10) == -50
    assert pupil.run.q[:5].tolist() == [[value] * 4 for value in range(-5, 0)]


def test_pacman_can_be_kept_from_turning_back():
    loops = write_grid("P" + "." * 60, "." + "#." * 30, "." * 60 + "G")
    pupil, headings = Pupil({"world": "pacman", "maze": loops, "ghosts": 0, "epsilon": 1}), []
    with staged(pupil, Stage("fewer-actions", {"without": ["back"]}, {})):
        for _ in range(60):
            pupil.learn(steps=1)
            headings.append(pupil.world.state[HEADING])
    assert set(np.diff(headings) % 4) == {0, 1, 3}


def test_double_q_takes_over_another_agents_table():
    teacher, pupil = (Pupil({"world": "corridor", "agent": a}) for a in ("dyna-q", "double-q"))
    teacher.learn(steps=2000)
    pupil.take_over(teacher.knowledge)
    pupil.learn(steps=50)
    assert pupil.run.q.max(axis=1).tolist() == [-5, -4, -3, -2, -1, 0]


def test_steps_in_a_source_task_are_charged():
    target = {"world": "corridor", "agent": "q-learning", "steps": 1000, "epsilon": 0}
    useless = Stage("simplify", {}, {"start": (4, 0), "max_episode_steps": 1}, steps=600)
    marks = np.array(marks_of(1000))
    plain, delayed = (marks[np.equal(teach(target, s, 0), -5)][0] for s in ([], [useless]))
    assert plain < 200 < 600 < delayed


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("rooms", "east and south only"),
        pytest.param("pacman", "small crowded maze", marks=pytest.mark.slow),
    ],
)
def test_the_best_curriculum_halves_the_steps(name, best):
    rows = {row["curriculum"]: row for row in curriculum(name, workers=1).summary}
    assert rows[best]["share_of_scratch"] <= 0.5


HEAD = "target: {world: corridor, agent: q-learning, steps: 200}\nthreshold: -5\n"


def test_the_command_keeps_tables_and_figures_and_resumes(capsys):
    text = HEAD + "curricula:\n  =near:\n    - {Start: [3, 0], episodes: 2.0}\n"
    Path("mine.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert main(["curriculum", "mine.yaml", "--seeds", "2", "--out", "study"]) == 0
    assert "from scratch" in capsys.readouterr().out
    assert (
        main(["curriculum", "mine.yaml", "--seeds", "3", "--out", "study", "--resume", "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["summary"] == curriculum("mine.yaml", 3).summary
    with Path("study/summary.csv").open() as file:
        assert [row["curriculum"] for row in csv.DictReader(file)] == ["from scratch", "'=near"]
    assert Path("study/curriculum-1.png").is_file()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "curricula: {a: [{method: mistake}]}", "stage 1 of 'a': method must be"),
        (HEAD + "curricula: {a: [{rewind: 5}]}", "unknown key 'rewind'"),
        (HEAD + "curricula: {a: [{world: maze}]}", "stage 1: the tasks must have the same"),
        (HEAD + "curricula: {a: [{method: sub-goals, at: [3, 0]}]}", "quote a cell"),
        (HEAD + "curricula: {a: [{method: sub-goals, pills: 3}]}", "needs pills in Pac-Man"),
        (HEAD + "curricula: {a: [{method: fewer-actions, without: [up]}]}", "without must be"),
        (HEAD + "curricula: {a: [{agent: linear-q}]}", "same states, actions and features"),
        (HEAD + "curricula: {a: [{slip: 0.1}, {slip: 0}]}", "stage 2: the stages before it"),
        (HEAD + "curricula: {a: [{seed: 3}]}", "may not set seed"),
        (HEAD + "curricula: {a: {method: mistakes}}", "list of stages"),
        (HEAD.replace("corridor", "blocking-maze") + "curricula: {a: []}", "stays as it is"),
        (HEAD.replace(", steps: 200", "") + "curricula: {a: []}", "steps as the budget"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UserError, match=cause):
        curriculum(write_table(text))
