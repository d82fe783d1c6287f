"""The bandit node: names an arm for each request, and learns from each reward once.

Subscribes: bandit/request, bandit/reward
Publishes: bandit/arm, bandit/receipt, bandit/estimates
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from rl_robot import wire
from rl_robot.bandits.wire import CREDITED, REFUSED
from rl_robot.experiments.bandits.ledger import Ledger
from rl_robot.ros import messages
from rl_robot.ros.bandit_base import DEEP, BanditBase
from rl_robot.views.bandit_results import estimates_line

_PROGRESS = 1.0  # s between lines in the log, when pulls come quickly.


class BanditNode(BanditBase):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("bandit", settings, **node_options)
        self.ledger = Ledger(self.bandit, Path(self.bandit.out or self.own_file("")))
        self.result: dict[str, Any] | None = None
        self._arm_out = self.create_publisher(String, "bandit/arm", DEEP)
        self._receipt_out = self.create_publisher(String, "bandit/receipt", DEEP)
        self._estimates_out = self.create_publisher(String, "bandit/estimates", messages.LATCHED)
        self.listen(String, "bandit/request", self._on_request, DEEP)
        self.listen(String, "bandit/reward", self._on_reward, DEEP)
        self.get_logger().info(f"keeping the run in {self.ledger.folder.path}")
        self._publish_estimates()
        self._reported = 0
        self.every(_PROGRESS, self._report_progress)

    def _on_request(self, message: Any) -> None:
        pull = self.ledger.pull(message.data)
        self._arm_out.publish(String(data=wire.encode(pull)))
        self._publish_estimates()
        if not pull.id:  # From a person, who may not be listening to bandit/arm.
            self.get_logger().info(f"pull {pull.pull}: {pull.arm}")

    def _on_reward(self, message: Any) -> None:
        receipt = self.ledger.credit(message.data)
        self._receipt_out.publish(String(data=wire.encode(receipt)))
        if receipt.status == CREDITED:
            self._publish_estimates()
        elif receipt.status == REFUSED:
            self.complain("refused", f"refused a reward for pull {receipt.pull}: {receipt.reason}")

    def _publish_estimates(self) -> None:
        self._estimates_out.publish(String(data=wire.encode(self.ledger.estimates())))

    def _report_progress(self) -> None:
        if self.ledger.rewards > self._reported:
            self._reported = self.ledger.rewards
            self.get_logger().info(estimates_line(vars(self.ledger.estimates())))

    def finish(self) -> None:
        self._report_progress()
        self.result = self.ledger.conclude()

    def wind_down(self) -> None:
        self.ledger.close()
