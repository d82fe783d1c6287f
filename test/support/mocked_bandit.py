"""The bandit's nodes on mocked topics, alone or beside the robot's."""

import json

from rl_robot.bandits.config import robot_part
from rl_robot.ros.process import BANDIT_CLASSES
from support.mocked import Graph


class BanditNodes(Graph):
    def __init__(self, ros, names, **settings):
        self.given, kind = {"out": "run", **settings}, ros.load("std_msgs.msg").String
        topics = "arm", "receipt", "estimates"
        self._heard = {topic: ros.record(kind, f"bandit/{topic}") for topic in topics}
        super().__init__(ros, names, **robot_part(settings))

    def start(self, name, **changes):
        if name not in BANDIT_CLASSES:
            return super().start(name, **changes)
        node = getattr(self.ros.load(f"rl_robot.ros.{name}"), BANDIT_CLASSES[name])
        self.nodes[name] = node(self.given | changes)
        return self.nodes[name]

    def kill(self, name):
        if name == "bandit":
            self.nodes[name].ledger.close()  # The system drops a dead process's lock.
        super().kill(name)

    def restart(self, name, **changes):
        self.kill(name)
        self.start(name, **changes)

    def heard(self, topic):
        return [json.loads(message.data) for message in self._heard[topic]]

    def say(self, topic, text):
        self.ros.publish(f"bandit/{topic}", self.std.String(data=text))
        self.ros.spin(0.01)

    @property
    def rewards(self):
        return self.nodes["bandit"].ledger.rewards

    def play_out(self, player):
        self.ros.spin_until(lambda: self.nodes[player].done, 600)
