"""What a learning run shows, in words and tables."""

import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

from rl_robot.experiments.records import markov
from rl_robot.experiments.records.differences import COSTLY, REOPENED, SHUT, SLOW
from rl_robot.experiments.records.markov import MarkovTest
from rl_robot.experiments.records.record import Record
from rl_robot.experiments.records.stops import Stop
from rl_robot.experiments.stops import STOPS
from rl_robot.settings import is_gym
from rl_robot.spaces import CELL, HEADING
from rl_robot.views.numbers import counted, plain
from rl_robot.views.report.parts import BAD, GOOD, Finding, Listing
from rl_robot.views.report.scene import Scene
from rl_robot.worlds.world import World

_STATES_LISTED = 200
_MEANINGS = {
    SHUT: "shut",
    REOPENED: "shut at times",
    SLOW: "slow: {:.1f} times as long",
    COSTLY: "costly: {:.3g} more a move",
}


def differences_finding(scene: Scene) -> Finding:
    title, found = "Where the floor differs from the map", scene.differences
    if found is None:
        return Finding(
            title, ["This run has no model of the floor, and no log from which to tell."]
        )
    if not found:
        return Finding(title, ["Wherever it has looked, the floor is as the map shows it."])
    rows = []
    for number, one in enumerate(found, 1):
        first, last = scene.sheet.names(np.array([one.moves.min(), one.moves.max()]))
        rows.append((number, _MEANINGS[one.kind].format(one.size), first, last, len(one.moves)))
    return Finding(title, listings=[Listing.of(("", "Found", "From", "To", "Moves"), rows)])


def stops_finding(stops: list[Stop], scene: Scene | None) -> Finding:
    title = "Safety stops"
    if not stops:
        return Finding(title, ["None is on record."], tone=GOOD)
    tally = Counter((stop.cause, stop.kind) for stop in stops)
    causes = [(*cause, times) for cause, times in tally.most_common()]
    rows = [
        (
            stop.cause,
            stop.episode,
            stop.steps,
            _place(scene, stop.state),
            None if stop.seconds is None else round(stop.seconds, 2),
            stop.time and time.strftime("%d %b %H:%M:%S", time.localtime(stop.time)),
        )
        for stop in reversed(stops)
    ]
    header = "Latest first", "Episode", "Step", "At", "Seconds", "When"
    lines = [
        f"The base was stopped {counted(len(stops), 'time')}, which cut "
        f"{counted(sum(stop.aborted for stop in stops), 'move')} short.",
        "A stop waits for rl/start. A hold lifts by itself. A brake is one command that the guard "
        "refused. An abort is a move that the robot node gave up.",
    ]
    listings = [Listing.of(("Cause", "Kind", "Times"), causes), Listing.of(header, rows)]
    return Finding(title, lines, listings, BAD)


def describe_truncated_stops(line_numbers: list[int]) -> str:
    lines = f"line{'s' * (len(line_numbers) > 1)} {plain(line_numbers)}"
    return f"{STOPS} has a truncated record on {lines}, so a safety stop may be missing."


def _place(scene: Scene | None, state: int) -> str | None:
    share = scene.record.states_per_place if scene else 0
    if not (scene and share and 0 <= state // share < len(scene.sheet.centres)):
        return None
    return scene.sheet.names(np.array([state // share]))[0]


def markov_verdict(test: MarkovTest | None) -> str:
    if test is None or test.too_coarse is None:
        return "too few steps"
    return "state too coarse" if test.too_coarse else "passed"


def markov_finding(record: Record, test: MarkovTest | None, scene: Scene | None) -> Finding:
    title = "Is the state Markov?"
    if test is None:
        line = "Not tested: only a run of the nodes logs its transitions."
        if record.world and record.world.is_solvable and not is_gym(record.settings.world):
            line += " This one drew its steps from a table, which knows no step before."
        return Finding(title, [line])
    if not (test.reward and test.next_state):
        return Finding(
            title,
            [
                f"Too little to tell. Of {counted(test.steps, 'step')}, {test.comparable} repeat a "
                f"state and action that were also reached another way, and the test needs "
                f"{markov.FEWEST_STEPS}. An agent that explores more would give them."
            ],
        )
    tests = [
        ("The reward", test.reward, markov.LEAST_REWARD_GAIN),
        ("The next state", test.next_state, markov.LEAST_STATE_GAIN),
    ]
    rows = [(name, f"{e.gain:.1%}", f"{least:.0%}", e.p, e.matters) for name, e, least in tests]
    listing = Listing.of(("Predicting", "Gain", "Least that matters", "p", "Helped"), rows)
    basis = f"From {test.comparable:,} comparable steps, of the last {test.steps:,}."
    if test.too_coarse is None:
        verdict = "The step before may help, but this could be chance. More steps would tell."
        return Finding(title, [verdict, basis], [listing])
    if not test.too_coarse:
        verdict = "No sign that the state is too coarse: the step before adds nothing that matters."
        return Finding(title, [verdict, basis], [listing], GOOD)
    helped = " and ".join(name.lower() for name, evidence, _ in tests if evidence.matters)
    verdict = f"The state is too coarse: the step before helps to predict {helped}."
    return Finding(title, [verdict, *_advice(record, test, scene), basis], [listing], BAD)


def _advice(record: Record, test: MarkovTest, scene: Scene | None) -> Iterator[str]:
    world, parts = record.world, record.settings.state_parts
    if test.example and isinstance(world, World):
        state, action, cases = test.example

        def move(state: int, action: int) -> str:
            return f"{world.action_names[action]} from {_place(scene, state) or f'state {state}'}"

        paid = ", but ".join(f"{reward:.3g} after {move(s, a)}" for s, a, reward in cases)
        yield f"For example, {move(state, action)} paid {paid}."
    if test.example and CELL in parts and HEADING not in parts:
        yield "Turning takes time, and the state has no heading. Try state: [cell, heading]."
    else:
        yield "Add to the state what it lacks, such as a finer laser bin. Or the world has changed."


def q_finding(record: Record) -> Finding:
    """For a world with no picture, or with actions that are not arrows."""
    world, q = record.world, record.q
    assert world and q is not None
    states = np.flatnonzero(((q != record.settings.initial) & np.isfinite(q)).any(axis=1))
    rows = [
        (
            world.state_names[state],
            *(value if np.isfinite(value) else None for value in q[state].tolist()),
            world.action_names[q[state].argmax()],
        )
        for state in states[:_STATES_LISTED].tolist()
    ]
    listing = Listing.of(("State", *world.action_names, "Best"), rows, len(states))
    return Finding("Action values", listings=[listing])
