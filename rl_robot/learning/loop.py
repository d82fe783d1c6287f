"""The training loop. The same code runs compiled on a Simulator, and uncompiled on Gymnasium."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rl_robot.compiling import compiled, compiled_method, inlined
from rl_robot.worlds.simulator import Transition


class Agent(Protocol):
    @compiled_method
    def choose(self, state: int) -> int: ...

    @compiled_method
    def learn(self, step: Transition) -> None: ...


class Environment(Protocol):
    @compiled_method
    def reset(self) -> int: ...

    @compiled_method
    def step(self, state: int, action: int) -> Transition: ...


NEEDS_RESET = -1

# Where a run stands. It is one record in an array, so that compiled code can change it.
TALLY = np.dtype(
    [
        ("steps", "i8"),
        ("episodes", "i8"),
        ("state", "i8"),
        ("length", "i8"),
        ("reward", "f8"),
        ("seconds", "f8"),
    ]
)
EPISODE = np.dtype(
    [
        ("episode", "i8"),
        ("steps", "i8"),
        ("reward", "f8"),
        ("terminated", "i8"),
        ("total_steps", "i8"),
        ("robot_seconds", "f8"),
    ]
)


def new_tally() -> NDArray[Any]:
    tally = np.zeros(1, TALLY)
    tally["state"] = NEEDS_RESET
    return tally


@inlined
def count(tally: Any, step: Transition, episode: Any) -> bool:
    """Add a step to the tally. If it ends an episode, fill in `episode` and return True."""
    tally["steps"] += 1
    tally["length"] += 1
    tally["reward"] += step.reward
    tally["seconds"] += step.duration
    tally["state"] = step.next_state
    if not (step.terminated or step.truncated):
        return False
    end_episode(tally, step.terminated, episode)
    return True


@inlined
def end_episode(tally: Any, terminated: bool, episode: Any) -> None:
    tally["episodes"] += 1
    episode["episode"], episode["total_steps"] = tally["episodes"], tally["steps"]
    episode["steps"], episode["reward"] = tally["length"], tally["reward"]
    episode["terminated"], episode["robot_seconds"] = terminated, tally["seconds"]
    abandon_episode(tally)


@inlined
def abandon_episode(tally: Any) -> None:
    tally["state"], tally["length"], tally["reward"] = NEEDS_RESET, 0, 0.0


def get_incomplete_episode(tally: NDArray[Any]) -> NDArray[Any]:
    """One EPISODE record for the steps of the episode in progress, or none if it has no step."""
    episodes = np.zeros(1 if tally["length"][0] else 0, EPISODE)
    if len(episodes):
        end_episode(tally.copy()[0], False, episodes[0])
    return episodes


@inlined
def run(
    agent: Agent, environment: Environment, tally: NDArray[Any], steps: int, episodes: NDArray[Any]
) -> int:
    """Learn for `steps` steps, or until `episodes` is full. Returns the episodes finished."""
    state, finished = tally[0]["state"], 0
    for _ in range(steps):
        if state == NEEDS_RESET:
            state = environment.reset()
        step = environment.step(state, agent.choose(state))
        agent.learn(step)
        state = step.next_state
        if count(tally[0], step, episodes[finished]):
            state, finished = NEEDS_RESET, finished + 1
            if finished == len(episodes):
                break
    return finished


@compiled
def run_compiled(
    agent: Agent, environment: Environment, tally: NDArray[Any], steps: int, episodes: NDArray[Any]
) -> int:
    return run(agent, environment, tally, steps, episodes)
