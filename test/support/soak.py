"""A long run on real rclpy with noise, a bad link, obstacles, and nodes killed at random."""

import cmath
import json
import math
import random
import signal
import time
from pathlib import Path

import numpy as np
from geometry_msgs.msg import Point32, Polygon

from rl_robot import load_world
from rl_robot.config import NODES
from rl_robot.robot.senses import Senses
from rl_robot.ros import messages
from support.rig import Rig
from support.scenarios import imitation_of

# The share of a topic's messages that is dropped, repeated or delayed, and the longest delay in s.
_MISHAPS = {
    "rl/state": (0.1, 0.3),
    "rl/action": (0.1, 0.3),
    "rl/guard": (0.1, 0.1),
    "rl/cmd_vel": (0.003, 0.05),
    "odom": (0.003, 0.05),
    "scan": (0.03, 0.05),
    "amcl_pose": (0.03, 0.05),
}
_HANG = 60  # s without a completed step.


class Soak:
    def __init__(self, folder, seed=0):
        settings = imitation_of("turtlebot3") | {"world": "office", "episodes": 10**9, "seed": seed}
        settings["agent"] = "dyna-q"  # It wanders, and its model counts every step.
        # Faster than the real base, which is harder on the guard and quicker to run.
        settings |= {"max_speed": 0.5, "max_turn_rate": 3, "max_turn_acceleration": 10}
        settings |= {"max_acceleration": 2, "odom_rate": 10}
        self.rig = rig = Rig(folder, settings, _MISHAPS)
        self.completed, self.moves, self.obstacles = {}, 0, 0
        self._random, self._senses = random.Random(seed), Senses(rig.settings)
        self._obstacle_changes_at = 0.0
        self._obstacle_is_out = False
        self._state = self._action = {}
        for topic, (share, delay) in _MISHAPS.items():
            rig.links[topic].mishap_share, rig.links[topic].longest_delay = share, delay
        rig.links["rl/state"].watch, rig.links["rl/action"].watch = self._on_state, self._on_action
        rig.links["odom"].watch, rig.links["amcl_pose"].watch = self._on_odometry, self._on_fix

    def _on_state(self, message):
        self._state = json.loads(message.data)
        outcome = self._state.get("outcome")
        if outcome and not outcome.get("aborted"):
            self.moves += "duration" in outcome and _identity(outcome) not in self.completed
            self.completed[_identity(outcome)] = outcome

    def _on_action(self, message):
        self._action = json.loads(message.data)

    def _on_fix(self, message):
        stamp = messages.seconds_of(message.header.stamp)
        self._senses.on_fix(stamp, messages.pose_of(message.pose.pose))

    def _on_odometry(self, message):
        senses, stamp = self._senses, messages.seconds_of(message.header.stamp)
        if stamp < senses.stamp:
            self._obstacle_changes_at = 0.0  # sim_base has restarted.
        pose, velocity = messages.pose_of(message.pose.pose), messages.velocity_of(message.twist)
        senses.on_odometry(stamp, pose, velocity, time.monotonic())
        if stamp > self._obstacle_changes_at and senses.pose:
            points, self._obstacle_is_out = [], not self._obstacle_is_out
            if self._obstacle_is_out:  # Someone steps in, a pace ahead.
                at = senses.pose.to_parent(cmath.rect(0.65, self._random.uniform(-0.3, 0.3)))
                points, self.obstacles = [Point32(x=at.real, y=at.imag, z=0.1)], self.obstacles + 1
            self.rig.publisher(Polygon, "obstacles").publish(Polygon(points=points))
            self._obstacle_changes_at = stamp + self._random.uniform(0.5, 6 if points else 20)

    def _run_until(self, moves):
        while self.moves < moves:
            steps = len(self.completed)
            self.rig.wait(
                lambda steps=steps: self.rig.tend() or len(self.completed) > steps, "a step", _HANG
            )

    def run(self, moves, kills):
        """The kills fall in the first half, so that the second shows whether memory grows."""
        with self.rig as rig:
            rig.start()
            victims = self._random.sample(NODES * math.ceil(kills / len(NODES)), kills)
            for number, victim in enumerate(victims, 1):
                self._run_until(max(self.moves + 2, number * moves // (2 * kills)))
                due = time.monotonic() + self._random.uniform(0, 0.2)
                rig.wait(lambda due=due: time.monotonic() > due, "a random moment")
                rig.restart(victim)
            self._run_until(max(self.moves + 2, 0.6 * moves))
            memory = {name: _resident_megabytes(rig.processes[name]) for name in NODES}
            self._run_until(moves)
            growth = {
                name: _resident_megabytes(rig.processes[name]) - memory[name] for name in NODES
            }
            self._come_to_rest()
            return self._account(rig.finish()) | {"megabytes_grown": growth}

    def _come_to_rest(self):
        rig = self.rig
        rig.wait(lambda: rig.call("rl/pause"), "rl/pause")
        rig.wait(lambda: "paused" in rig.log("robot"), "the robot to pause")
        rig.wait(lambda: _identity(self._action) == _identity(self._state), "the last receipt")
        rig.processes["learner"].send_signal(signal.SIGINT)

    def _account(self, result):
        goal = load_world("office").goal
        learnable = sum(outcome["state"] != goal for outcome in self.completed.values())
        with np.load(self.rig.folder / "run" / "checkpoint.npz") as checkpoint:
            learned = int(
                checkpoint["model.visits"].sum()
            )  # Dyna's model counts all that it was shown.
        logged = set(map(_identity, self.rig.logged_outcomes()))
        return {
            "moves": self.moves,
            "steps": len(self.completed),
            "aborted": result["aborted_steps"],
            "obstacles": self.obstacles,
            "collisions": self.rig.collisions,
            "lost": len(self.completed.keys() - logged),
            "learned_less_completed": learned - learnable,
        }


def _identity(message):
    return message.get("run"), message.get("step")


def _resident_megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6
