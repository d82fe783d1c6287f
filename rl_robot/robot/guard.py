"""The guard's rules: who may move the base, and when it must stop.

A *hold* lifts by itself when its cause goes. A *stop* also needs a person to call rl/start.
"""

import math
from collections import deque

from rl_robot.robot.limits import capped, clear_of_obstacles
from rl_robot.robot.pose import STILL, Velocity
from rl_robot.robot.senses import Senses
from rl_robot.settings import Settings
from rl_robot.wire import GuardStatus

NOT_STARTED = "not started"
EMERGENCY_STOP = "emergency stop"
TELEOP = "a person is driving"
LONG_OUTAGE = 10.0  # s. By then someone may be working on the robot, so it needs rl/start.
OWN_SETTINGS = (
    "max_run_time", "min_battery", "battery_full", "battery_topic", "teleop_topic", "hazard_topic"
)  # fmt: skip

_LONGEST_TICK = 0.1  # s of acceleration granted to one command.
_TELEOP_TIMEOUT = 0.6  # s. Outlasts the half second before a held key begins to repeat.
_ZERO_BURST = 0.5  # s for which a zero is repeated, in case one is lost.


class Guard:
    """Each `on_...` and `check` returns what to send to the base, or None to send nothing."""

    def __init__(self, settings: Settings, senses: Senses) -> None:
        self._settings, self._senses = settings, senses
        self._stopped_by: str | None = NOT_STARTED
        self._alarms: dict[str, bool] = {}
        self._started_at = 0.0
        self._jumps_seen = 0
        self._note = ""  # Why the last command was refused, where that is neither hold nor stop.
        self._sent = STILL
        self._recently_sent: deque[Velocity] = deque(maxlen=200)
        self._command_stamp = self._command_heard = -math.inf
        self._teleop_heard = self._whole_at = -math.inf
        self._must_brake = False
        self._zeros_until = -math.inf

    def start(self, now: float) -> str | None:
        """Allow motion. Returns the reason if that is refused."""
        if alarm := self._alarm():
            return f"{alarm} is still signalled"
        if now - self._teleop_heard < _TELEOP_TIMEOUT:
            return f"{TELEOP}; end the teleop node if it keeps publishing"
        if hold := self._hold(now):
            return hold
        self._stopped_by, self._jumps_seen = None, self._senses.jumps
        self._started_at = self._whole_at = now
        return None

    @property
    def is_new(self) -> bool:
        """Neither started nor stopped since it came up."""
        return self._stopped_by == NOT_STARTED

    def stop(self, reason: str) -> None:
        if self._stopped_by in (None, NOT_STARTED) or reason == EMERGENCY_STOP:
            self._stopped_by = reason

    def pause(self) -> None:
        self.stop("paused")
        self._must_brake = True

    def on_alarm(self, name: str, active: bool) -> bool:
        """Returns whether the alarm has just become active."""
        is_new = active and not self._alarms.get(name)
        self._must_brake |= is_new  # Whoever is driving.
        self._alarms[name] = active
        if active:
            self.stop(name)
        return is_new

    def status(self, now: float) -> GuardStatus:
        settings, hold = self._settings, self._hold(now)
        if hold is None:
            self._whole_at = now
        if self._stopped_by is None:
            if self._senses.jumps != self._jumps_seen and not settings.teleports:
                self.stop("the pose jumped; check where the robot is on the map")
            elif settings.base == "hardware" and now - self._started_at > settings.max_run_time:
                self.stop(f"max_run_time of {settings.max_run_time:g} s is over")
            elif settings.base == "hardware" and now - self._whole_at > LONG_OUTAGE:
                self.stop(f"for over {LONG_OUTAGE:g} s there was this fault: {hold}")
        if self.is_new and hold:
            return GuardStatus(False, hold)
        if self._stopped_by:
            return GuardStatus(False, self._alarm() or self._stopped_by, needs_start=True)
        return GuardStatus(hold is None, hold or self._note, started=True)

    def on_command(self, wanted: Velocity, stamp: float, now: float) -> Velocity | None:
        """`stamp` is that of the odometry on which the command was based; 0 if it has none."""
        stamp = stamp or self._senses.stamp_at(now)
        recent = now - self._command_heard <= self._settings.command_timeout
        if not self.status(now).ready or (recent and stamp < self._command_stamp):
            return self.check(now)
        elapsed = min(stamp - self._command_stamp, _LONGEST_TICK) if recent else _LONGEST_TICK
        self._command_stamp, self._command_heard = stamp, now
        if not all(map(math.isfinite, wanted)):
            safe, self._note = STILL, "a command was not finite"
        elif self._is_stale(now):
            safe, self._note = STILL, "commands arrive too late"
        else:
            wanted = capped(wanted, self._sent, elapsed, self._settings)
            safe, self._note = clear_of_obstacles(wanted, self._senses, self._settings)
        return self._send(safe, now)

    def on_teleop(self, wanted: Velocity, now: float) -> Velocity | None:
        """A person may drive a stopped robot, even off the map, but not against an e-stop."""
        self.stop(TELEOP)
        elapsed, self._teleop_heard = min(now - self._teleop_heard, _LONGEST_TICK), now
        if self._alarms.get(EMERGENCY_STOP) or not all(map(math.isfinite, wanted)):
            return self._send(STILL, now)
        return self._send(capped(wanted, self._sent, elapsed, self._settings), now)

    def on_overheard(self, command: Velocity, is_signed: bool, now: float) -> None:
        """A command on the base's own topic. We sign ours, but so may a stranger by chance.

        A stranger's wins, as teleop does, and like teleop is followed by a zero when it ceases.
        """
        if not (is_signed and (command == STILL or command in self._recently_sent)):
            self.stop(f"{TELEOP}, or another node publishes on {self._settings.cmd_vel_topic}")
            self._teleop_heard, self._sent, self._zeros_until = now, command, -math.inf

    def check(self, now: float) -> Velocity | None:
        """The watchdog. Call it often, on the steady clock."""
        if self._must_brake or self._alarms.get(EMERGENCY_STOP):
            self._must_brake = False
            return self.brake(now)
        if self._sent != STILL and now - self._teleop_heard > _TELEOP_TIMEOUT:
            if not self.status(now).ready:
                return self.brake(now)
            if self._is_stale(now):
                self._note = "commands have ceased"
                return self.brake(now)
        # Then silence, since endless zeros would fight a person's teleop.
        return STILL if self._sent == STILL and now < self._zeros_until else None

    def brake(self, now: float) -> Velocity:
        self._sent, self._zeros_until = STILL, now + _ZERO_BURST
        return STILL

    def _send(self, velocity: Velocity, now: float) -> Velocity:
        if velocity == STILL:
            return self.brake(now) if self._sent != STILL else STILL
        self._sent = velocity
        self._recently_sent.append(velocity)
        return velocity

    def _is_stale(self, now: float) -> bool:
        age = max(now - self._command_heard, self._senses.stamp - self._command_stamp)
        return age > self._settings.command_timeout

    def _alarm(self) -> str | None:
        active = [name for name, is_active in self._alarms.items() if is_active]
        return ", ".join(active) or None

    def _hold(self, now: float) -> str | None:
        fence, pose = self._senses.fence, self._senses.pose
        if fence is None:
            return "no map yet"
        if fault := self._senses.fault(now):
            return fault
        if pose and not fence.floor.is_free(pose.xy):
            return "the robot is outside the allowed floor; drive or carry it back"
        return None
