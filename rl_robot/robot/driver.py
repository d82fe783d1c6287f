"""A base as an MDP: an action becomes a move, and a move becomes a reward and a state."""

import math
from collections.abc import Callable
from dataclasses import replace

from rl_robot import wire
from rl_robot.robot.crossing import Crossing
from rl_robot.robot.handshake import LEASE, Handshake, Offer
from rl_robot.robot.lookout import Lookout
from rl_robot.robot.move import Ending
from rl_robot.robot.observer import Observer
from rl_robot.robot.patience import Patience
from rl_robot.robot.pose import STILL, Pose, Velocity
from rl_robot.robot.push import Push
from rl_robot.robot.senses import Senses
from rl_robot.robot.ways import Ways
from rl_robot.worlds.cells import EAST
from rl_robot.worlds.simulator import Simulator
from rl_robot.worlds.world import STEP_REWARD, World

BLOCKED_REWARD = -1.0  # Under the reward distance: a blocked action undoes a metre of driving.

_LONGEST_HOLD = 2.0  # s. After a longer hold the move is given up as aborted.
_STALE_AFTER = 1.0  # s. By then what the robot sensed must be checked before it acts on it.
_LOST = "the robot is not near any cell of the map; drive or carry it onto open floor"


class Driver:
    def __init__(
        self,
        world: World,
        senses: Senses,
        last_outcome: wire.Outcome | None = None,
        keep: Callable[[wire.Outcome], None] = lambda _: None,
    ) -> None:
        """`keep` gets each completed step before it is offered."""
        self._settings = settings = world.settings
        self._world, self._senses, self._keep = world, senses, keep
        self.next_world = world  # The same, or with a new goal that applies from the next state.
        self._simulator = Simulator.create(world.mdp, world.max_episode_steps, settings.seed)
        self._observer, self._lookout = Observer(world, senses), Lookout(world.cells, settings)
        self._ways, self._patience = Ways(world.cells), Patience(settings.patience)
        self._observer.take_bearings()
        self.handshake = Handshake(Offer(world, *self._observer.observe(), outcome=last_outcome))
        self.hold: str | None = None  # What the present action waits for.
        self.teleport_to: Pose | None = None
        self.penalty = 0.0  # What others have charged for the present move.
        self._asked: str | None = None
        self._motion: Crossing | Push | None = None
        self._action = self._move = self._state_before = self._jumps_at_start = self._steps = 0
        self._steered_at = -math.inf  # The stamp of the last odometry that was answered.
        self._timed_from = self._offered_at = 0.0
        self._held_since: float | None = None

    @property
    def is_moving(self) -> bool:
        return self._motion is not None or not self._senses.at_rest

    @property
    def is_cut_off(self) -> bool:
        return self._patience.cut_off_for is not None

    def on_action(self, action: wire.Action, now: float) -> None:
        name = self.handshake.accept(action, now)
        if name == wire.LEAVE:
            self._ask_again()
        elif name:
            self._asked = name

    def _ask_again(self) -> None:
        self._offer(None, self.handshake.offered.in_episode)

    def advance(self, guard: wire.GuardStatus, now: float) -> Velocity | None:
        """Go on with the present action. Each odometry reading gets at most one command."""
        if self._asked is None:
            return None
        if self._motion is None and self.handshake.silence(now) > LEASE:
            self._ask_again()  # The action has not begun, and a new learner must get a state.
            return None
        self.hold = self._reason_to_hold(guard, now)
        if self._motion is None and self.hold is None:
            self._begin()
        elif self._motion is None:
            self._offered_at = -math.inf  # Anything may happen during a hold.
        if self._motion is None:
            return None
        if self._senses.jumps != self._jumps_at_start:
            return self._abort("the pose jumped")
        if self.hold:
            first_notice = self._held_since is None
            self._held_since = now if self._held_since is None else self._held_since
            if guard.needs_start or now - self._held_since > _LONGEST_HOLD:
                return self._interrupt(self._motion, self.hold)
            return STILL if first_notice else None
        return self._steer(self._motion)

    def _reason_to_hold(self, guard: wire.GuardStatus, now: float) -> str | None:
        if not guard.ready:
            return guard.explanation
        if self.handshake.silence(now) > self._settings.command_timeout:
            return "the learner has fallen silent"
        return self._senses.fault(now) or self._observer.missing

    def _begin(self) -> None:
        spaces, observer, self.penalty = self._world.spaces, self._observer, 0.0
        pose = self._senses.pose
        assert pose, "only called while there is no fault"
        if self._asked == wire.RESET:
            self._go_home(pose)
            return
        self._action = spaces.action_names.index(str(self._asked))
        if self._state_has_changed():
            self._abort("the state changed before the action began")
        elif spaces.commands:
            self._set_off(Push(Velocity(*spaces.commands[self._action][1:]), pose, self._settings))
        elif (cell := observer.find_cell()) is None:
            self.hold = _LOST
        elif cell != observer.cell:
            self._abort("the robot was moved to another cell")
        else:  # The map's own model says where the move leads, slip included.
            step = self._simulator.step(cell * spaces.headings, self._action)
            next_cell = step.next_state // spaces.headings
            if next_cell == cell:
                self._report(blocked=True)
            else:
                self._cross(self._world.cells.neighbour[cell].tolist().index(next_cell), pose)

    def _state_has_changed(self) -> bool:
        spaces = self._world.spaces
        if spaces.is_grid or self._senses.stamp - self._offered_at <= _STALE_AFTER:
            return False
        if spaces.commands:
            self._observer.take_bearings()
        return self._observer.observe()[0] != self.handshake.offered.state

    def _go_home(self, pose: Pose) -> None:
        world, settings, observer = self._world, self._settings, self._observer
        observer.take_bearings()
        cell = observer.find_cell()
        placed = not settings.teleports or world.spaces.headings == 1 or observer.heading == EAST
        if settings.reset == "stay" or (cell == world.start and placed and self._senses.at_rest):
            self._steps, self._patience.hindered_for = 0, 0.0
            observer.blocked &= settings.reset == "stay"
            self._offer(None, in_episode=True)
        elif settings.teleports:
            facing_east = world.cells.floor.origin[2]
            self.teleport_to = Pose.of(*world.cells.stop_point(world.start), facing_east)
            self.hold = "the base has not been teleported to the start"
        elif cell is None:
            self.hold = _LOST
        elif cell == world.start:
            self.hold = "the base is not at rest"
        elif (move := self._move_home(cell)) is None:
            self.hold = "the map has no way from here to the start; carry the robot there"
        else:
            self._action = move
            self._cross(move, pose)

    def _move_home(self, cell: int) -> int | None:
        if self._ways.move(cell, self._world.start) is None:  # A door may have opened since.
            self._patience.give_up_if_hindered("the way back to the start stays blocked; clear it")
            self._ways.forget_blocks()
        return self._ways.move(cell, self._world.start)

    def _cross(self, move: int, pose: Pose) -> None:
        cells, cell, self._move = self._world.cells, self._observer.cell, move
        self._set_off(Crossing(cells, cell, int(cells.neighbour[cell, move]), pose, self._settings))

    def _set_off(self, motion: Crossing | Push) -> None:
        self._motion, self._state_before = motion, self._observer.observe()[0]
        self._jumps_at_start, self._held_since = self._senses.jumps, None
        self._timed_from = self._senses.stamp

    def _steer(self, motion: Crossing | Push) -> Velocity | None:
        senses, pose = self._senses, self._senses.pose
        if senses.stamp == self._steered_at or pose is None:
            return None
        elapsed = senses.stamp - self._timed_from if self._held_since is None else 0.0
        self._timed_from, self._held_since = senses.stamp, None
        result = motion.command(senses, pose, elapsed)
        if isinstance(motion, Push) and isinstance(result, Ending):
            self._observer.take_bearings()
            self._patience.note_move(motion.duration)
            self._report(blocked=result is Ending.BLOCKED)
            # The next push answers this same reading, so that the base drives on smoothly.
            return None if self.handshake.offered.in_episode else STILL
        self._steered_at = senses.stamp
        if isinstance(motion, Crossing):
            self._lookout.look(senses)
        if isinstance(result, Velocity):
            return result
        if result not in (Ending.ARRIVED, Ending.BLOCKED):
            self._patience.note_failure(result, motion.duration)
            return self._abort(result.value)
        self._end_crossing(motion.duration, arrived=result is Ending.ARRIVED)
        return STILL

    def _end_crossing(self, seconds: float, arrived: bool) -> None:
        observer, patience, cell = self._observer, self._patience, self._observer.cell
        self._ways.note(cell, self._move, arrived)
        self._lookout.note_crossing(cell, self._move, arrived)
        if arrived:
            observer.cell = int(self._world.cells.neighbour[cell, self._move])
            observer.heading = self._move
        else:
            observer.take_bearings()
            observer.cell = cell
        patience.hindered_for = patience.hindered_for + seconds if self._asked == wire.RESET else 0
        self._report(blocked=not arrived)
        if self._settings.has_goal and (self.is_cut_off or not arrived):
            has_way = self._ways.move(observer.cell, self._world.goal) is not None
            patience.cut_off_for = None if has_way else patience.cut_off_for or 0.0
        patience.note_move(seconds)

    def _interrupt(self, motion: Crossing | Push, reason: str) -> Velocity:
        goal = self._world.goal
        if isinstance(motion, Crossing) and self._observer.find_cell() == motion.next_state == goal:
            self._end_crossing(motion.duration, arrived=True)  # Its episode should count.
            return STILL
        self._patience.note_interruption(reason)
        return self._abort(reason)

    def _abort(self, reason: str) -> Velocity:
        self._observer.take_bearings()
        self._conclude(replace(self._outcome(), aborted=True, cause=reason))
        return STILL

    def _report(self, blocked: bool) -> None:
        self._observer.blocked = blocked
        outcome, terminated = self._outcome(), self._observer.cell == self._world.goal
        self._steps += not outcome.homing
        out_of_time = self._steps >= self._world.max_episode_steps and not outcome.homing
        reward = round(self._reward(outcome.duration, blocked) - self.penalty, 6)
        truncated = out_of_time and not terminated
        outcome = replace(outcome, reward=reward, terminated=terminated, truncated=truncated)
        self._keep(outcome)
        self._conclude(outcome)

    def _reward(self, seconds: float, blocked: bool) -> float:
        if self._settings.reward == "steps":
            return STEP_REWARD
        if self._settings.reward == "seconds":  # A bump into a mapped wall must not be free.
            return -max(seconds, self._settings.obstacle_wait * blocked)
        pushed = self._motion.progress if isinstance(self._motion, Push) else 0.0
        return BLOCKED_REWARD if blocked else pushed

    def _outcome(self) -> wire.Outcome:
        homing = self._asked == wire.RESET
        return wire.Outcome(
            run=self.handshake.run,
            step=self.handshake.step,
            state=self._state_before if homing else self.handshake.offered.state,
            action=self._action,
            next_state=self._observer.observe()[0],
            duration=round(self._motion.duration, 6) if self._motion else 0.0,
            homing=homing,
        )

    def _conclude(self, outcome: wire.Outcome) -> None:
        over = outcome.homing or outcome.truncated or self._observer.cell == self._world.goal
        self._offer(outcome, in_episode=not over)
        if over and not outcome.homing:
            self._lookout.begin_trip()

    def _offer(self, outcome: wire.Outcome | None, in_episode: bool) -> None:
        self._asked = self._motion = self.hold = self.teleport_to = None
        self._world, edges = self.next_world, self._lookout.take_news()
        self._offered_at = self._senses.stamp
        for cell, move, is_open in edges:
            self._ways.note(cell, move, bool(is_open))
        in_episode &= self._observer.cell != self._world.goal
        self.handshake.offer(
            Offer(self._world, *self._observer.observe(), in_episode, outcome, edges)
        )
