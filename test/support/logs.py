"""Run folders as the learner node leaves them, made with no robot."""

import numpy as np

from rl_robot import wire
from rl_robot.config import node_settings
from rl_robot.experiments.online import OnlineLearning
from rl_robot.experiments.records.steps import STEP
from rl_robot.worlds.simulator import Simulator


def logged_run(out="run", leave_open=False, robot_run="robot", **settings):
    """The world's own table answers the learner. Returns the learner."""
    learning = OnlineLearning(node_settings({"base": "sim", "out": out, **settings}))
    world = learning.run.world
    simulator = Simulator.create(world.mdp, world.max_episode_steps, seed=0)
    task = list(world.action_names), world.fingerprint, *map(list, world.ends.values())
    number, state, in_episode, outcome = 0, world.mdp.start, False, None
    while not learning.run.finished:
        offer = wire.State(robot_run, number, state, *task, in_episode=in_episode, outcome=outcome)
        name, outcome = learning.respond(offer).action, None
        if name == wire.RESET:
            state, in_episode = simulator.reset(), True
        elif name != wire.LEAVE:
            step = simulator.step(state, world.action_names.index(name))
            outcome = wire.Outcome(robot_run, number, **_plain(step))
            state, in_episode = step.next_state, not (step.terminated or step.truncated)
        number += 1
    if not leave_open:
        learning.conclude()
    return learning


def _plain(step):
    return {name: np.asarray(value).item() for name, value in step._asdict().items()}


def steps_of(rows):
    """Rows of state, action, next state and reward. Each follows the last where they join up."""
    steps = np.zeros(len(rows), STEP)
    for name, column in zip(STEP.names, zip(*rows, strict=True), strict=False):
        steps[name] = column
    steps["follows"][1:] = steps["state"][1:] == steps["next_state"][:-1]
    return steps
