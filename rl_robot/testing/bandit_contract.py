"""What every bandit agent must do, as tests for yours to inherit. See docs/bandits.md."""

import random
from typing import Any

from rl_robot.bandits.settings import BanditSettings
from rl_robot.learning.bandits.agents import Checked, estimates_of, make_agent
from rl_robot.views.bandit_results import compare_bandits


class BanditAgentContract:
    """Subclass it as TestSomething, and set `agent` as --agent takes it."""

    agent: str
    rewards: tuple[float, ...] = (-1e6, -1.0, 0.0, 0.5, 1.0, 1e6)  # What it must cope with.

    def _new(self, arms: int, seed: int = 0) -> Any:
        return make_agent(BanditSettings(arms=arms, seed=seed).of_agent(self.agent))

    def _choices(self, agent: Any) -> list[int]:
        draws, arms = random.Random(0), []
        for _ in range(200):
            arms.append(agent.choose())
            agent.learn(arms[-1], draws.random())
        return arms

    def test_it_chooses_among_the_arms(self) -> None:
        for arms in (2, 3, 50):
            assert set(self._choices(self._new(arms))) <= set(range(arms)), "an arm out of range"

    def test_the_seed_settles_its_choices(self) -> None:
        first, second = self._new(5, seed=7), self._new(5, seed=7)
        assert self._choices(first) == self._choices(second), (
            "two agents with one seed chose differently: draw from a generator of the agent's own, "
            "made from settings.seed, and keep no state in the class"
        )

    def test_rewards_may_come_late_out_of_order_or_never(self) -> None:
        agent, draws = self._new(4), random.Random(0)
        for _ in range(10):
            pulled = [agent.choose() for _ in range(8)]
            for arm in draws.sample(pulled, 6):
                agent.learn(arm, draws.choice(self.rewards))
        agent.choose()
        if not isinstance(agent, Checked) or hasattr(agent.own, "q"):
            assert estimates_of(agent), "q must hold a finite number for each arm"

    def test_it_comes_to_prefer_the_arm_that_pays(self) -> None:
        for best in range(3):
            arms = [f"arm{arm} bernoulli {0.9 * (arm == best)}" for arm in range(3)]
            (curves,) = compare_bandits(arms=arms, agent=self.agent, steps=300, runs=10).values()
            share = curves.best_share[-100:].mean()
            assert share > 0.6, f"only arm {best} pays, and it got {share:.0%} of the last pulls"
