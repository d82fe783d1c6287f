"""Real Gazebo, for the live tests and for bench/."""

import math
import time
from pathlib import Path

from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor

from rl_robot import Settings, UserError, load_world, train, wire
from rl_robot.config import read_configs
from rl_robot.ros import messages
from rl_robot.ros.graph import processes_of
from rl_robot.simulators.programs import ros_gz_bridge
from rl_robot.simulators.transport import find_worker_command
from support.rig import Probe, Rig

BRIDGES = ("python", "ros-gz")


def gazebo_settings(world, bridge, **changes):
    chosen = {"world": world, "prior": world, "bridge": bridge, "window": False}
    return read_configs(["gazebo"]) | chosen | changes


def why_not(bridge):
    """What this machine lacks for Gazebo with this bridge, or None."""
    settings = Settings(**gazebo_settings("maze", bridge))
    try:
        processes_of(settings)
        if not ros_gz_bridge(settings):
            find_worker_command()
    except UserError as error:
        return str(error)
    return None


def follow_policy(folder, world, bridge, episodes):
    """Train in-process, drive in Gazebo, and judge each move by the true pose at its end."""
    train(world, agent="q-learning", out=Path(folder, "policy"))
    following = {"policy": Path(folder, "policy"), "learn": False, "episodes": episodes}
    cells, misses, times = load_world(world).cells, {}, []
    # Each state waits in the link, so the robot is still where its move ended.
    with Rig(folder, gazebo_settings(world, bridge, **following), linked=["rl/state"]) as rig:
        truth = TruePose(rig)

        def on_state(message):
            state = wire.decode(wire.State, message.data)
            if state.outcome and not state.outcome.aborted and state.step not in misses:
                misses[state.step] = math.dist(truth.pose.xy, cells.stop_point(state.state))
                times.append((time.monotonic(), truth.stamp))

        rig.links["rl/state"].watch = on_state
        rig.start()
        result = rig.finish(timeout=120 + 60 * episodes)
        arrivals = sum("terminated" in outcome for outcome in rig.logged_outcomes())
    (began, first_stamp), (ended, last_stamp) = times[0], times[-1]
    speed = (last_stamp - first_stamp) / (ended - began)  # Teleports included.
    return result | {"arrivals": arrivals, "misses": list(misses.values()), "speed": speed}


class TruePose:
    """The latest that Gazebo itself has said of the robot, however far the rig lags behind."""

    def __init__(self, rig):
        context, self._odometry = rig.probe.context, None
        node = Probe("true_pose", namespace=rig.namespace, context=context)
        node.create_subscription(Odometry, "gz/odom", self._keep, messages.NEWEST)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)
        rig.at_exit.callback(node.destroy_node)
        rig.at_exit.callback(self._executor.shutdown)

    def _keep(self, message):
        self._odometry = message

    def _latest(self):
        for _ in range(2):  # The first may only finish an earlier round of the executor.
            self._executor.spin_once(timeout_sec=0)
        return self._odometry

    @property
    def pose(self):
        """None until Gazebo has spoken."""
        return (latest := self._latest()) and messages.pose_of(latest.pose.pose)

    @property
    def velocity(self):
        return messages.velocity_of(self._latest().twist)

    @property
    def stamp(self):
        return messages.seconds_of(self._latest().header.stamp)
