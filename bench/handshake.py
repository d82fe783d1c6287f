"""Round trips a second between two processes"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from support.isolation import isolate_ros
from support.rig import Rig

_SECONDS = 3.0


class Bumper:
    """Walks into a mapped wall, which takes no motion, so only the handshake is left."""

    def __init__(self, states, actions, settings):
        pass

    def choose(self, state):
        return 0

    def learn(self, step):
        pass


def _bare_node(role):
    """Answers each String with another. The pinger prints its rate."""
    rclpy.init()
    node, executor, stamps = rclpy.create_node(role), SingleThreadedExecutor(), []
    out = node.create_publisher(String, role, 10)

    def answer(_):
        stamps.append(time.perf_counter())
        out.publish(String(data=role))

    heard = node.create_subscription(String, "pong" if role == "ping" else "ping", answer, 10)
    executor.add_node(node)
    while role == "ping" and not stamps:
        if out.get_subscription_count() and heard.get_publisher_count():
            out.publish(String(data=role))
        executor.spin_once(timeout_sec=1)
    while role == "pong" or stamps[-1] - stamps[0] < _SECONDS:
        executor.spin_once()
    print(len(stamps) / _SECONDS)


def bare():
    command = [sys.executable, "-m", __spec__.name]
    with subprocess.Popen([*command, "pong"]) as pong:
        try:
            return float(subprocess.run([*command, "ping"], capture_output=True, timeout=60).stdout)
        finally:
            pong.kill()


def ours(folder):
    """The learner and the robot node, with the guard and sim_base running beside them."""
    folder.mkdir()
    settings = {"base": "sim", "world": "corridor", "agent": "bench.handshake:Bumper"}
    log = folder / "run" / "transitions.jsonl"

    def steps():
        return log.read_bytes().count(b"\n") if log.exists() else 0

    with Rig(folder, settings | {"steps": 10**9, "max_episode_steps": 10**9}) as rig:
        rig.start()
        rig.wait(lambda: steps() > 100, "the first steps")
        before = steps()
        time.sleep(_SECONDS)
        return (steps() - before) / _SECONDS


def rows():
    isolate_ros(os.getcwd())
    yield "Bare rclpy ping-pong", "rl/state and rl/action", "Share"
    rounds = [(bare(), ours(Path(f"round{number}").absolute())) for number in range(5)]
    pings, steps = map(median, zip(*rounds, strict=True))
    yield f"{pings:,.0f}", f"{steps:,.0f}", f"{steps / pings:.0%}"


if __name__ == "__main__":
    _bare_node(sys.argv[1])
