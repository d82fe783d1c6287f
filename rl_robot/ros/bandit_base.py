"""What the bandit's nodes share: its settings as parameters, and the player's handshake."""

from collections.abc import Mapping
from typing import Any

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from rl_robot import wire
from rl_robot.bandits import settings as bandit_settings
from rl_robot.bandits.config import bandit_part, robot_part
from rl_robot.bandits.wire import Estimates, Pull, Receipt
from rl_robot.experiments.bandits.player import Player
from rl_robot.ros import messages
from rl_robot.ros.node import RlNode
from rl_robot.settings import Settings

DEEP = QoSProfile(depth=1000)  # Rewards may come in a burst, and each one counts.

_REPEAT = 0.2  # s


class BanditBase(RlNode):
    def _settings_from(self, given: Mapping[str, Any]) -> Settings:
        self.bandit = bandit_part(given)
        return super()._settings_from(robot_part(given))

    def _shown_settings(self) -> tuple[Any, Mapping[str, Any]]:
        return self.bandit, bandit_settings.FIELDS


class PlayerNode(BanditBase):
    """Pulls the arms that the bandit names, one at a time, until `steps` rewards are credited."""

    def __init__(self, name: str, settings: Mapping[str, Any] | None, **node_options: Any) -> None:
        super().__init__(name, settings, **node_options)
        self.player = Player(name, self.bandit.arm_names)
        self._request_out = self.create_publisher(String, "bandit/request", DEEP)
        self._reward_out = self.create_publisher(String, "bandit/reward", DEEP)
        self.listen(String, "bandit/arm", self._on_pull, DEEP)
        self.listen(String, "bandit/receipt", self._on_receipt, DEEP)
        self.listen(String, "bandit/estimates", self._on_estimates, messages.LATCHED)
        self.every(_REPEAT, self._send)

    def on_count(self, is_new_bandit: bool) -> None:
        """The player has learned how many rewards the bandit holds."""

    def on_pull(self) -> None:
        """The player has an arm to pull."""

    def lacks(self) -> str | None:
        return None if self.player.pull and not self.player.reward else "the bandit node's answer"

    def report(self, reward: float) -> None:
        self.player.report(reward)
        self._send()

    def _on_estimates(self, message: Any) -> None:
        if self.player.on_estimates(wire.decode(Estimates, message.data)):
            self._counted(is_new_bandit=True)

    def _on_receipt(self, message: Any) -> None:
        if self.player.on_receipt(wire.decode(Receipt, message.data)):
            self._counted(is_new_bandit=False)

    def _counted(self, is_new_bandit: bool) -> None:
        self.on_count(is_new_bandit)
        if self.player.rewards >= self.bandit.steps:
            self.get_logger().info(f"the bandit has {self.player.rewards} rewards, as steps asks")
            self.done = True
        self.wait_for(None)
        self._send()

    def _on_pull(self, message: Any) -> None:
        if not self.done and self.player.on_pull(wire.decode(Pull, message.data)):
            self.wait_for(None)
            self.on_pull()

    def _send(self) -> None:
        if self.done:
            return
        if self.player.reward:
            self._reward_out.publish(String(data=wire.encode(self.player.reward)))
        elif self.player.request:
            self._request_out.publish(String(data=wire.encode(self.player.request)))
        self.wait_for(self.lacks())
