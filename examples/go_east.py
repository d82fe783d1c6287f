"""A node in the learner's place, which always goes east."""

import json

from rclpy.node import Node
from std_msgs.msg import String


class GoEast(Node):
    def __init__(self) -> None:
        super().__init__("go_east")
        self.actions = self.create_publisher(String, "rl/action", 10)
        self.create_subscription(String, "rl/state", self.answer, 10)

    def answer(self, message: String) -> None:
        state = json.loads(message.data)
        action = "east" if state.get("in_episode") else "reset"
        answer = {"run": state["run"], "step": state["step"], "action": action}
        self.actions.publish(String(data=json.dumps(answer)))
