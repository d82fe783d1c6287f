"""The other end of the bandit's handshake: ask until an arm comes, report until a receipt does."""

from rl_robot.bandits.wire import REFUSED, Estimates, Pull, Receipt, Request, Reward
from rl_robot.errors import UserError


class Player:
    """A request's id counts the rewards so far, so a restarted player gets its open pull back."""

    def __init__(self, name: str, arms: list[str]) -> None:
        self._name, self._arms = name, arms
        self.run, self.rewards = "", 0  # The bandit's.
        self.pull: Pull | None = None
        self.reward: Reward | None = None

    @property
    def request(self) -> Request | None:
        return Request(f"{self._name}-{self.rewards + 1}") if self.run and not self.pull else None

    def on_estimates(self, estimates: Estimates) -> bool:
        """Returns whether the bandit is new to this player."""
        if set(estimates.arms) != set(self._arms):
            raise UserError(
                f"the bandit node has the arms {', '.join(estimates.arms):.200}, and this node "
                f"{', '.join(self._arms):.200}; give both the same config"
            )
        if estimates.run == self.run:
            return False
        self.run, self.rewards = estimates.run, estimates.rewards
        self.pull = self.reward = None
        return True

    def on_pull(self, pull: Pull) -> bool:
        """Returns whether it is the awaited one."""
        if Request(pull.id) != self.request or pull.run != self.run or pull.arm not in self._arms:
            return False
        self.pull = pull
        return True

    def report(self, reward: float) -> None:
        assert self.pull
        self.reward = Reward(self.pull.pull, reward, self.run)

    def on_receipt(self, receipt: Receipt) -> bool:
        """Returns whether it is the awaited one."""
        if self.reward is None or (receipt.run, receipt.pull) != (self.run, self.reward.pull):
            return False
        if receipt.status == REFUSED:
            raise UserError(
                f"the bandit refused the reward {self.reward.reward:g}: {receipt.reason}"
            )
        self.rewards, self.pull, self.reward = receipt.rewards, None, None
        return True
