"""Our nodes as separate processes on real rclpy, with a probe and a faulty link between them."""

import contextlib
import heapq
import itertools
import json
import os
import random
import signal
import subprocess
import time
import uuid
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from rl_robot import Settings
from rl_robot.config import NODES
from rl_robot.ros import messages
from rl_robot.ros.graph import SIM_COMMAND_TOPIC, Process, processes_of
from rl_robot.ros.node import RlNode
from rl_robot.ros.runner import command_of
from rl_robot.simulators.children import as_parent
from support.isolation import isolate_ros


class Probe(Node):
    waitables = RlNode.waitables  # The relay is on every tick's path, so it must be quick too.


class Link:
    """Relays one topic. It can be cut, and can alter, drop, repeat and delay messages."""

    def __init__(self, rig, topic, kind, qos):
        self.cut, self.alter, self.mishap_share, self.longest_delay = False, None, 0.0, 0.0
        self.watch = None
        self._rig, self._random = rig, random.Random(topic)
        self._out = rig.probe.create_publisher(kind, topic, qos)
        rig.probe.create_subscription(kind, f"link/{topic}", self._relay, qos)

    def _relay(self, message):
        if self.watch:
            self.watch(message)
        if self.cut:
            return
        if self.alter:
            self.alter(message)
        mishap = None
        if self._random.random() < self.mishap_share:
            mishap = self._random.choice(["drop", "repeat", "delay"])
        if mishap in (None, "repeat"):
            self._out.publish(message)
        if mishap in ("repeat", "delay"):
            delay = self._random.uniform(0, self.longest_delay)
            self._rig.after(delay, lambda: self._out.publish(message))


class Rig:
    def __init__(self, folder, settings, linked=()):
        isolate_ros(folder)
        if (
            signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        ):  # Under nohup. Nodes would inherit it.
            signal.signal(signal.SIGHUP, lambda *_: None)
        self.folder, self.namespace = Path(folder), f"/rig_{uuid.uuid4().hex[:8]}"
        self.given = {"out": self.folder / "run", **settings}
        self.settings = chosen = Settings(**self.given)
        self.processes, self.commands = {}, []
        self.diagnosis, self.collisions, self.at_exit = "", 0, contextlib.ExitStack()
        self._context = rclpy.Context()
        rclpy.init(context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.probe = Probe("probe", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.probe)
        self._later, self._order, self._publishers, self._clients = [], itertools.count(), {}, {}

        sensors = messages.BEST_EFFORT if chosen.best_effort else messages.RELIABLE
        topics = {  # Who publishes it, on which topic, with which type and QoS.
            "odom": ("sim_base", chosen.odom_topic, Odometry, sensors),
            "scan": ("sim_base", chosen.scan_topic, LaserScan, sensors),
            "amcl_pose": ("sim_base", "amcl_pose", PoseWithCovarianceStamped, messages.LATCHED),
            "rl/cmd_vel": ("robot", "rl/cmd_vel", TwistStamped, messages.NEWEST),
            "rl/state": ("robot", "rl/state", String, messages.RELIABLE),
            "rl/action": ("learner", "rl/action", String, messages.RELIABLE),
            "rl/guard": ("guard", "rl/guard", String, messages.RELIABLE),
        }
        self.links = {name: Link(self, *topics[name][1:]) for name in linked}
        self._diverted = [topics[name][:2] for name in linked]
        self.twist_type = TwistStamped if chosen.stamped_commands else Twist
        self.listen(Int32, "collisions", self._on_collisions, messages.LATCHED)
        self.listen(DiagnosticArray, "diagnostics", self._on_diagnostics)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for name in self.processes.keys() - NODES:  # These have programs of their own to end.
            self.processes[name].terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.processes[name].wait(20)
        for name in list(self.processes):
            self.kill(name)
        self.at_exit.close()
        self._executor.shutdown()
        self.probe.destroy_node()
        self._context.shutdown()

    def listen(self, kind, topic, callback, qos=messages.RELIABLE):
        self.probe.create_subscription(kind, topic, callback, qos)

    def watch_base(self):
        """Record (time, velocity) for every command to the base."""

        def on_command(message):
            self.commands.append((time.monotonic(), messages.velocity_of(message)))

        topic = SIM_COMMAND_TOPIC if self.settings.base == "sim" else self.settings.cmd_vel_topic
        self.listen(self.twist_type, topic, on_command)

    def _on_collisions(self, message):
        self.collisions = max(self.collisions, message.data)

    def _on_diagnostics(self, message):
        self.diagnosis = message.status[0].message

    def start(self, *names, program=None, **changes):
        """`program` replaces the arguments to Python that start the node."""
        processes = {name: Process(name) for name in NODES}
        if self.settings.simulator != "sim-base":
            processes = {process.name: process for process in processes_of(self.settings)}
        for name in names or processes:
            remappings = [f"__ns:={self.namespace}"]
            remappings += [f"{t}:=link/{t}" for node, t in self._diverted if node == name]
            arguments = [word for remapping in remappings for word in ("-r", remapping)]
            command = command_of(processes[name], self.given | changes, arguments)
            if program:
                command[1 : command.index("--ros-args")] = program
            with (self.folder / f"{name}.log").open("a") as log:
                self.processes[name] = subprocess.Popen(
                    command,
                    env=os.environ | processes[name].environment | as_parent(),
                    stdout=log,
                    stderr=log,
                )

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def restart(self, name):
        self.kill(name)
        self.start(name, **({"resume": True} if name == "learner" else {}))

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def publisher(self, kind, topic):
        if topic not in self._publishers:
            self._publishers[topic] = self.probe.create_publisher(kind, topic, messages.RELIABLE)
        return self._publishers[topic]

    def publish(self, topic, message):
        publisher = self.publisher(type(message), topic)
        self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
        publisher.publish(message)

    def call(self, service):
        """The reply, or None if none comes within a second."""
        if service not in self._clients:
            self._clients[service] = self.probe.create_client(Trigger, service)
        reply, deadline = self._clients[service].call_async(Trigger.Request()), time.monotonic() + 1
        self.wait(lambda: reply.done() or time.monotonic() > deadline, service)
        return reply.result()

    def require_reply(self, service):
        """The reply to a call that is safe to repeat."""
        replies = [None]
        self.wait(lambda: replies.append(self.call(service)) or replies[-1], service, timeout=20)
        return replies[-1]

    def get_parameter(self, node, name):
        client = self.probe.create_client(GetParameters, f"{node}/get_parameters")
        replies = []

        def is_answered():  # A request that is sent during discovery can be lost.
            if client.service_is_ready():
                replies.append(client.call_async(GetParameters.Request(names=[name])))
            return any(reply.done() for reply in replies)

        self.wait(is_answered, f"{name} of {node}")
        return next(reply for reply in replies if reply.done()).result().values[0]

    def arm(self):
        self.wait(lambda: getattr(self.call("rl/start"), "success", False), "rl/start to succeed")

    def tend(self):
        """Start the robot whenever it asks, as a person would."""
        if "rl/start" in self.diagnosis:
            self.call("rl/start")

    def after(self, seconds, action):
        heapq.heappush(self._later, (time.monotonic() + seconds, next(self._order), action))

    def wait(self, condition, what, timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                logs = [
                    f"--- {log.name}\n{log.read_text()[-1500:]}"
                    for log in self.folder.glob("*.log")
                ]
                raise AssertionError("\n".join([f"waited {timeout} s for {what}", *logs]))
            self._executor.spin_once(timeout_sec=0.005)
            while self._later and self._later[0][0] <= time.monotonic():
                heapq.heappop(self._later)[2]()

    def finish(self, timeout=200, tended=False):
        """Wait for the learner to end well, and return its result."""
        learner, tend = self.processes["learner"], self.tend if tended else lambda: None
        self.wait(lambda: tend() or learner.poll() is not None, "the learner", timeout)
        assert self.processes["learner"].returncode == 0, self.log("learner")
        return json.loads((self.folder / "run" / "result.json").read_text())

    def logged_outcomes(self):
        lines = (self.folder / "run" / "transitions.jsonl").read_text().splitlines()
        return [line["outcome"] for line in map(json.loads, lines) if "outcome" in line]
