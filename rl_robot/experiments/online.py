"""The learner's side of the handshake: one answer per state, and every step on disk first."""

import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from rl_robot import wire
from rl_robot.errors import MalformedMessage, UserError
from rl_robot.experiments.run import Run
from rl_robot.learning.agents import callable_form, is_built_in, warm_up
from rl_robot.learning.defaults import add_hardware_budget, unused_by
from rl_robot.learning.floor.map_dyna import MapDyna
from rl_robot.learning.linear.building import Linear
from rl_robot.learning.linear.observing import Observing, PythonEyes
from rl_robot.learning.loop import EPISODE, NEEDS_RESET, Agent, count, new_tally
from rl_robot.learning.sarsa import Sarsa
from rl_robot.learning.sarsa_lambda import SarsaLambda
from rl_robot.robot.stepping import transition_of
from rl_robot.settings import Settings
from rl_robot.spaces import MOVES
from rl_robot.worlds.loading import real_world, with_goal
from rl_robot.worlds.simulator import Transition
from rl_robot.worlds.world import require_same_world

TUNABLE = (
    "epsilon",
    "alpha",
    "temperature",
    "confidence",
    "trace_decay",
    "kappa",
    "planning_steps",
)

_RUNS_REMEMBERED = 16  # Enough to know a late message from a robot node that has since restarted.


class OnlineLearning:
    def __init__(self, settings: Settings) -> None:
        world = real_world(settings)
        self.run = Run(add_hardware_budget(settings, world), world, has_map=True)
        self.identity = uuid.uuid4().hex[:8]
        self.answer: wire.Action | None = None  # To the latest state.
        self.finished_episode: wire.Episode | None = None  # Set by the step that ends one.
        self.last_episode: wire.Episode | None = None
        self.episode_duration = 0.0  # s of the latest episode's moves, without homing or aborts.
        self.interrupted_episode: wire.Episode | None = None  # Set by the state that restarts one.
        self._is_closed = False
        self._actions = self.run.world.spaces.action_names
        self._observation: list[float] = []
        self._agent = self._caller()
        self._past_runs: list[str] = []
        self._totals = {"homing_steps": 0, "aborted_steps": 0}
        warm_up(self.run.agent)  # Now, so that the robot does not wait for it later.
        checkpoint = self.run.open_folder("robot", {})
        with self.run.close_on_error():
            if checkpoint:
                self._recover(checkpoint.header)
            self.save()

    def _caller(self) -> Agent:
        run = self.run
        agent = callable_form(run.agent, run.world.outline.legal)
        if run.is_linear:
            return Observing(
                agent, PythonEyes(run.agent, run.settings, lambda _: self._observation)
            )
        return agent

    def retune(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Go on with other values of TUNABLE settings. Returns those that differ."""
        run = self.run
        settings = run.settings.updated(changes)
        changed = {k: v for k in changes if (v := getattr(settings, k)) != getattr(run.settings, k)}
        for name in changed:
            if not is_built_in(run.agent) or not settings.learn:
                raise UserError(f"{name} can change only while a built-in agent learns")
            if name in unused_by(run.settings, run.world):
                raise UserError(f"{settings.agent} makes no use of {name} here")
        if changed:
            run.rebuild(settings)
            self._agent = self._caller()
            self.save()  # A resume then replays no step under the wrong values.
        return changed

    def is_news(self, state: wire.State) -> bool:
        """False for a repeated or late message. Raises if the message cannot be right."""
        if state.run in self._past_runs:
            return False
        if self.answer and state.run == self.answer.run and state.step <= self.answer.step:
            return False
        states, outcome = range(self.run.world.spaces.states), state.outcome
        if state.state not in states:
            raise MalformedMessage(f"malformed State message: there is no state {state.state}")
        if outcome and self._is_awaited(outcome):
            known = outcome.state in states and outcome.next_state in states
            actions = range(len(MOVES if outcome.homing else self._actions))
            if not known or outcome.action not in actions or outcome.duration < 0:
                raise MalformedMessage("malformed State message: its outcome is out of range")
        if self.run.is_linear and len(state.observation or ()) != len(self.run.world.tile_widths):
            raise MalformedMessage("malformed State message: its observation has the wrong length")
        cells = range(len(self.run.world.cells))
        for edge in state.edges or ():
            if len(edge) != 3 or edge[0] not in cells or edge[1] not in range(len(MOVES)):
                raise MalformedMessage("malformed State message: an edge is out of range")
        return True

    def require_same_task(self, state: wire.State) -> None:
        world = self.run.world
        ours = {**world.fingerprint, "start": list(world.ends["start"])}
        if (reward := state.world.get("reward")) != ours["reward"]:
            raise UserError(
                f"the robot node is for another reward: it has {reward}, and this run "
                f"{ours['reward']}; give every node the same reward"
            )
        is_known = state.run in (*self._past_runs, self.answer and self.answer.run)
        # A person may send the robot elsewhere, but a restarted node may not go back by itself.
        follows = isinstance(self.run.agent, MapDyna) and (state.new_goal or is_known)
        if follows and len(state.goal) == 2:
            del ours["goal"]
        require_same_world({**state.world, "start": state.start}, ours, "the robot node")

    def respond(self, state: wire.State) -> wire.Action:
        """Learn from a new state and log it. Only then may the answer, which is its receipt, go."""
        world = self.run.world
        self._absorb(state)
        answer = self._decide(state, wire.LEAVE if self.run.finished else None)
        assert self.run.folder
        self.run.folder.add_transition(f'{{"answer": "{answer.action}", {wire.encode(state)[1:]}')
        if self.run.checkpoint_is_due or self.run.world is not world:
            self.save()
        return answer

    def _is_awaited(self, outcome: wire.Outcome) -> bool:
        answer = self.answer
        return answer is not None and (outcome.run, outcome.step) == (answer.run, answer.step)

    def _absorb(self, state: wire.State) -> None:
        run, self.finished_episode, self._observation = self.run, None, state.observation or []
        if state.edges and isinstance(run.agent, MapDyna):
            run.agent.see(np.array(state.edges, np.int64))
        if state.outcome and self._is_awaited(state.outcome):
            self._learn(state.outcome)
        if isinstance(run.agent, MapDyna) and tuple(state.goal) != run.world.ends["goal"]:
            run.world = with_goal(run.world, (state.goal[0], state.goal[1]))
            run.agent.head_for(run.world.goal)

    def _learn(self, outcome: wire.Outcome) -> None:
        run, step = self.run, transition_of(outcome)
        if outcome.aborted or outcome.homing:
            self._totals["aborted_steps" if outcome.aborted else "homing_steps"] += 1
            run.tally["seconds"] += outcome.duration
            if not outcome.aborted and self._learns_from_homing(step):
                self._agent.learn(step)
            return
        with run.minding_divergence():
            self._agent.learn(step)
        self.episode_duration = step.duration + self.episode_duration * bool(run.tally["length"][0])
        episode = np.zeros(1, EPISODE)
        if count(run.tally[0], step, episode[0]):
            run.add_episodes(episode)
            self.finished_episode = self.last_episode = wire.Episode.of(episode[0].tolist())

    def _learns_from_homing(self, step: Transition) -> bool:
        """Only an off-policy learner may, and to a Q-table nothing follows the goal."""
        agent, world = self.run.agent, self.run.world
        off_policy = is_built_in(agent) and not isinstance(agent, Sarsa | SarsaLambda | Linear)
        leaves_goal = step.state // world.spaces.headings == world.goal
        return world.is_grid and off_policy and (isinstance(agent, MapDyna) or not leaves_goal)

    def _decide(self, state: wire.State, settled: str | None) -> wire.Action:
        tally, before, self.interrupted_episode = self.run.tally[0], self.answer, None
        just_reset = before is not None and (before.run, before.action) == (state.run, wire.RESET)
        if settled == wire.LEAVE:
            name = wire.LEAVE
        elif state.in_episode and (just_reset or tally["state"] != NEEDS_RESET):
            self.run.start = state.state if just_reset else self.run.start
            tally["state"] = state.state
            name = self._actions[self._agent.choose(state.state)]
        else:
            for row in self.run.restart_episode().tolist():
                self.interrupted_episode = wire.Episode.of(row)
            name = wire.RESET
        if before and before.run != state.run:
            self._past_runs = [*self._past_runs, before.run][-_RUNS_REMEMBERED:]
        self.answer = wire.Action(state.run, state.step, settled or name, self.identity)
        return self.answer

    def _recover(self, header: dict[str, Any]) -> None:
        """Replay the log from the checkpoint on, which leads to the very same learner."""
        run, sizes = self.run, header["sizes"]
        assert run.folder
        if is_built_in(run.agent):
            self._restore(header)
        else:  # No checkpoint holds a user's agent, so it lives through the whole log again.
            run.tally[:], sizes = new_tally(), run.folder.forget_episodes()
        for _, line in run.folder.transitions_after(sizes):
            try:
                state = wire.decode(wire.State, line)
                if self.is_news(state):
                    self._absorb(state)
                    self._decide(state, json.loads(line)["answer"])
            except (UserError, KeyError) as error:
                raise UserError(f"the log in {run.folder.path} is damaged: {error}") from None
        self.finished_episode = self.interrupted_episode = None

    def _restore(self, header: dict[str, Any]) -> None:
        self._totals, self._past_runs = header["totals"], header["past_runs"]
        self.run.start = header["start"]
        self.episode_duration = header.get("episode_duration", -float(self.run.tally["reward"][0]))
        if header["answer"]:
            self.answer = replace(wire.Action(**header["answer"]), learner=self.identity)
        if header["last_episode"]:
            self.last_episode = wire.Episode(**header["last_episode"])
        if isinstance(self.run.agent, MapDyna):
            self.run.world = with_goal(self.run.world, tuple(header["goal"]))

    def save(self) -> None:
        self.run.save(
            answer=self.answer and asdict(self.answer),
            last_episode=self.last_episode and asdict(self.last_episode),
            past_runs=self._past_runs,
            totals=self._totals,
            episode_duration=self.episode_duration,
            start=self.run.start,
            goal=self.run.world.ends.get("goal"),
        )
        self.run.write_config()  # It names the goal.

    def conclude(self, **figures: Any) -> dict[str, Any]:
        self.save()
        seconds, self._is_closed = round(self.run.robot_seconds, 3), True
        return self.run.conclude(robot_seconds=seconds, **self._totals, **figures)

    def close(self) -> None:
        """Release the directory. After an error, the episode in progress still gets its row."""
        if not self._is_closed:
            self._is_closed = True
            with suppress(OSError):  # It must not hide the first error. A resume writes the row.
                self.run.write_incomplete_episode()
        self.run.close()
