"""Our nodes on mocked topics."""

import json

from rl_robot.config import resolve_for_external_learner
from rl_robot.ros.process import NODE_CLASSES

QUICK = {
    "max_speed": 0.6,
    "max_turn_rate": 3.0,
    "max_acceleration": 2.0,
    "max_turn_acceleration": 10.0,
    "reaction_time": 0.12,
}


class Graph:
    def __init__(self, ros, names=tuple(NODE_CLASSES), **settings):
        self.ros, self.nodes = ros, {}
        self.settings = {"base": "sim", "out": "run", **settings}
        if "learner" not in names:  # As `learner:=false` does.
            self.settings = resolve_for_external_learner(self.settings)
        self.std = ros.load("std_msgs.msg")
        self.geometry = ros.load("geometry_msgs.msg")
        self._states = ros.record(self.std.String, "rl/state")
        for name in names:
            self.start(name)

    def start(self, name, **changes):
        node = getattr(self.ros.load(f"rl_robot.ros.{name}"), NODE_CLASSES.get(name, "DoctorNode"))
        self.nodes[name] = node(self.settings | changes)
        return self.nodes[name]

    def kill(self, name):
        """As kill -9 does: nothing is sent or saved, and the system drops its file locks."""
        node = self.nodes.pop(name)
        node.destroy_node()
        if name == "robot":
            node._journal.close()
        elif name == "learner":
            node.wind_down()

    @property
    def base(self):
        return self.nodes["sim_base"].base

    @property
    def run(self):
        return self.nodes["learner"].learning.run

    @property
    def state(self):
        return json.loads(self._states[-1].data) if self._states else None

    @property
    def states(self):
        return [json.loads(message.data) for message in self._states]

    @property
    def outcomes(self):
        """Each outcome that the robot has published, once."""
        found = (state.get("outcome") for state in self.states)
        return list({(o["run"], o["step"]): o for o in found if o}.values())

    def arm(self):
        self.ros.spin_until(lambda: self.ros.call("rl/start").success or self.ros.spin(0.05))

    def send(self, action):
        """Answer the present state by hand."""
        self.ros.spin_until(lambda: self.state)
        answer = {"run": self.state["run"], "step": self.state["step"], "action": action}
        self.ros.publish("rl/action", self.std.String(data=json.dumps(answer)))
        return answer["step"]

    def act(self, action, timeout=60):
        step = self.send(action)
        self.wait_for_step_after(step, timeout)
        return self.state.get("outcome")

    def wait_for_step_after(self, step, timeout=60):
        self.ros.spin_until(lambda: self.state["step"] > step or self.ros.spin(0.001), timeout)

    def place_discs(self, *discs):
        points = [self.geometry.Point32(x=x, y=y, z=radius) for x, y, radius in discs]
        self.ros.publish("obstacles", self.geometry.Polygon(points=points))

    def finish(self, timeout=600):
        learner = self.nodes["learner"]
        self.ros.spin_until(lambda: learner.done, timeout)
        learner.finish()
        return learner.result

    def logged(self, text):
        return any(text in line for line in self.ros.log)
