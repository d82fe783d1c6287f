"""A bandit as a Gymnasium environment."""

from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from rl_robot.bandits.config import Configs
from rl_robot.envs.shared import seed_to_begin
from rl_robot.worlds.bandit import Bandit, load_bandit


class BanditEnv(gymnasium.Env[int, int]):
    """The action is an arm, and the observation is always 0.

    An episode is a run: it is truncated after `steps` pulls, and a reset draws random arms afresh.
    `config` names files or shipped bandits, and `settings` go on top.
    """

    def __init__(self, config: Configs = (), **settings: Any) -> None:
        self.bandit = load_bandit(config, **settings)
        self.observation_space: Any = Discrete(1)
        self.action_space: Any = Discrete(len(self.bandit.names))
        self._pulls: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._pulls is None:
            seed = seed_to_begin(self, seed)
            self.bandit = Bandit(self.bandit.settings.updated({"seed": seed % 10**15}))
        else:
            self.bandit.reset()
        self._pulls = 0
        return 0, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._pulls is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        rules, arm = self.bandit.rules, self.bandit.number_of(action)
        regret, self._pulls = rules.best_mean() - rules.mean_of(arm), self._pulls + 1
        is_over = self._pulls >= self.bandit.settings.steps
        return 0, rules.pull_arm(arm), False, is_over, {"regret": regret, "is_best": regret == 0}
