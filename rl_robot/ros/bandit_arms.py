"""The bandit_arms node: simulated arms for the bandit node.

Subscribes: bandit/arm, bandit/receipt, bandit/estimates
Publishes: bandit/request, bandit/reward
"""

from collections.abc import Mapping
from typing import Any

from rl_robot.ros.bandit_base import PlayerNode
from rl_robot.worlds.bandit import Bandit


class BanditArmsNode(PlayerNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("bandit_arms", settings, **node_options)
        self.world = Bandit(self.bandit)
        self.every(self.bandit.pull_seconds, self._pay)

    def on_count(self, is_new_bandit: bool) -> None:
        if is_new_bandit:  # After a restart, bring drift and switches to where they were.
            self.world = Bandit(self.bandit)
            for step in range(min(self.player.rewards, self.bandit.steps)):
                self.world.pull_arm(step % len(self.world.names))

    def _pay(self) -> None:
        if self.player.pull and not self.player.reward:
            self.report(self.world.pull_arm(self.player.pull.arm))
