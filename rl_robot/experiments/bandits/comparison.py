"""Comparing bandit agents over many runs. Every agent meets the same arms and the same changes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rl_robot.bandits.settings import AGENT_NAMES, BanditSettings
from rl_robot.learning.bandits.agents import Checked, make_agent
from rl_robot.learning.bandits.loop import Sums, play, play_runs
from rl_robot.learning.plugins import is_plugin
from rl_robot.worlds.bandit import Bandit
from rl_robot.worlds.bandit_arms import Floats
from rl_robot.worlds.dice import Stream, new_dice

OnProgress = Callable[[str, int], None]  # Gets the agent, and the runs that it has done.

_OF_ONE_AGENT = {
    "epsilon": "epsilon-greedy",
    "temperature": "softmax",
    "confidence": "ucb",
    "baseline": "gradient",
    "reward_sd": "thompson",
}
_BURST = 20_000_000  # Arms times pulls in one compiled call, during which Ctrl-C waits.


class Curves(NamedTuple):
    """One agent's results. The first three have a mean over the runs for each step."""

    reward: Floats
    best_share: Floats
    regret: Floats  # Summed up to that step.
    run_rewards: Floats  # Each run's mean reward.

    def summary(self) -> dict[str, float | None]:
        last, runs = slice(-max(len(self.reward) // 10, 1), None), self.run_rewards
        return {
            "reward": float(self.reward.mean()),
            "reward_error": float(runs.std(ddof=1) / len(runs) ** 0.5) if len(runs) > 1 else None,
            "final_reward": float(self.reward[last].mean()),
            "best_share": float(self.best_share.mean()),
            "final_best_share": float(self.best_share[last].mean()),
            "regret": float(self.regret[-1]),
        }


def unused_by(settings: BanditSettings) -> set[str]:
    """The settings that cannot change a comparison. A user's agent may read any."""
    agents = {entry.split()[0] for entry in settings.agent or AGENT_NAMES}
    unused = {name for name, agent in _OF_ONE_AGENT.items() if agent not in agents}
    unused = set() if any(map(is_plugin, agents)) else unused
    if not isinstance(settings.arms, int):
        unused |= {"payout", "mean", "spread"}
    if all(arm.kind != "gaussian" for arm in settings.arm_list):
        unused |= {"mean", "spread", "noise"}
    return unused | {"pull_seconds"}


class Comparison:
    def __init__(self, settings: BanditSettings) -> None:
        """Raises any UserError now, before a long run has been spent."""
        self.settings, self._bandit = settings, Bandit(settings)
        fitting = [name for name in AGENT_NAMES if name != "thompson-beta" or settings.pays_0_or_1]
        self._agents = {entry: settings.of_agent(entry) for entry in settings.agent or fitting}
        for chosen in self._agents.values():
            chosen.require_fitting_agent()
            make_agent(chosen)
        streams = Stream.AGENT, Stream.WORLD, Stream.ARMS
        self._dice = np.stack([new_dice(settings.seed, s, settings.runs) for s in streams], axis=1)

    def run(self, on_progress: OnProgress) -> dict[str, Curves]:
        results, runs = {}, self.settings.runs
        for entry, chosen in self._agents.items():
            sums, means = Sums(*np.zeros((3, chosen.steps))), np.zeros(runs)
            for done in self._bursts(chosen, sums, means):
                on_progress(entry, done)
            reward, best_share, regret = np.divide(sums, runs)
            results[entry] = Curves(reward, best_share, regret.cumsum(), means)
        return results

    def _bursts(self, chosen: BanditSettings, sums: Sums, means: Floats) -> Iterator[int]:
        agent, rules, arms = make_agent(chosen), self._bandit.rules, self._bandit.arms
        if isinstance(agent, Checked):
            # Run 0 has the seed itself, as the node's agent does. The rest lie far from it.
            seeds = [chosen.seed, *(self._dice[1:, 0] % np.uint64(2**32)).tolist()]
            for run, seed in enumerate(seeds):
                _, arms.dice[0], arms.arm_dice[0] = self._dice[run]
                means[run] = play(make_agent(chosen.updated({"seed": seed})), rules, sums)
                yield run + 1
            return
        size = max(_BURST // (chosen.steps * len(arms.means)), 1)
        for first in range(0, chosen.runs, size):
            burst = slice(first, first + size)
            play_runs(agent, rules, arms, self._dice[burst], sums, means[burst])
            yield min(burst.stop, chosen.runs)
