import json
import random
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError
from rl_robot.bandits.settings import AGENT_NAMES, BanditSettings
from rl_robot.experiments.bandits.ledger import Ledger

LOG = Path("run/transitions.jsonl")


def opened(folder="run", **settings):
    return Ledger(BanditSettings(**{"arms": "a, b, c", **settings}), Path(folder))


def credit(ledger, pull, reward, **more):
    return ledger.credit(json.dumps({"pull": pull, "reward": reward, **more}))


@pytest.mark.parametrize("seed", range(8))
def test_each_reward_counts_once_for_its_own_arm_whatever_happens(seed):
    draws, ledger, arms, first_rewards = random.Random(seed), opened(epsilon=0.5), {}, {}
    for _ in range(150):
        if draws.random() < 0.05:
            ledger.close()
            ledger = opened(epsilon=0.5)
        if not arms or draws.random() < 0.4:
            pull = ledger.pull(json.dumps({"id": str(draws.randrange(60))}))
            assert arms.setdefault(pull.pull, pull.arm) == pull.arm
        else:
            number, reward = draws.choice(list(arms)), draws.uniform(-5, 5)
            expected = "repeat" if number in first_rewards else "credited"
            assert credit(ledger, number, reward).status == expected
            first_rewards.setdefault(number, reward)
    ledger.close()
    own = [[first_rewards[n] for n in first_rewards if arms[n] == arm] for arm in "abc"]
    estimates = ledger.estimates()
    assert estimates.counts == list(map(len, own))
    assert estimates.estimates == pytest.approx([np.mean(rewards or 0) for rewards in own])
    assert estimates.waiting == sorted(arms.keys() - first_rewards.keys())[-20:]


@pytest.mark.parametrize("agent", [*AGENT_NAMES, "my_bandit:MyAgent"])
def test_a_restart_changes_no_later_choice(agent):
    def played(folder, restarts):
        ledger, arms = opened(folder, agent=agent), []
        for step in range(1, 41):
            arms.append(ledger.pull("").arm)
            if step > 2:
                credit(ledger, step - 2, step % 7 / 7)
            if step in restarts:
                ledger.close()
                ledger = opened(folder, agent=agent)
        ledger.close()
        return arms, ledger.estimates().estimates

    assert played("broken", {1, 9, 25}) == played("whole", {})


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('"pull": 1, "reward": NaN', "finite number"),
        ('"pull": 1, "reward": -Infinity', "finite number"),
        ('"pull": 1, "reward": 1e999', "finite number"),
        ('"pull": 1, "reward": "1"', "finite number"),
        ('"pull": 1, "reward": true', "finite number"),
        ('"pull": 1, "reward": 1e300', "to 1e+15"),
        ('"pull": 1', "lacks 'reward'"),
        ('"pull": 2, "reward": 1', "no such pull"),
        ('"pull": 0, "reward": 1', "no such pull"),
        ('"pull": 1, "reward": 1, "run": "other"', "for the run other"),
    ],
)
def test_a_refused_reward_leaves_its_pull_open(rest, cause):
    with closing(opened()) as ledger:
        ledger.pull("")
        before, receipt = ledger.estimates(), ledger.credit("{" + rest + "}")
        assert receipt.status == "refused" and cause in receipt.reason
        assert ledger.estimates() == before
        assert credit(ledger, 1, 1, run=ledger.run).status == "credited"


def test_a_log_cut_at_any_byte_keeps_its_whole_lines():
    with closing(opened()) as ledger:
        start = LOG.stat().st_size
        credit(ledger, ledger.pull("").pull, 0.25)
    whole = LOG.read_bytes()
    for size in [0, 9, *range(start - 1, len(whole) + 1)]:
        LOG.write_bytes(whole[:size])
        lines = whole[:size].count(b"\n")
        for _ in range(2):  # The second start reads what the first appended.
            with closing(opened()) as ledger:
                assert (ledger.pulls, ledger.rewards) == (lines >= 2, lines == 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("garbage", "damaged"),
        ('{"pull": 7, "reward": 1}', "damaged"),
        ('{"pull": 1, "reward": NaN}', "the reward must be"),
        ('{"pull": 2, "arm": "gone"}', "'gone', which is not among the arms"),
        ('{"format": 2}', "newer rl_robot"),
    ],
)
def test_a_log_that_cannot_be_followed_is_refused_and_kept(line, cause):
    with closing(opened()) as ledger:
        ledger.pull("")
    LOG.write_text(text := f"{LOG.read_text()}{line}\n")
    with pytest.raises(UserError, match=f"line 3: .*{cause}"):
        opened()
    assert LOG.read_text() == text


def test_a_new_agent_and_new_arms_inherit_the_rewards():
    with closing(opened()) as ledger:
        arm = ledger.pull("").arm
        credit(ledger, 1, 3)
    with closing(opened(arms="new, c, b, a", agent="ucb alpha=0.5")) as ledger:
        shown = ledger.estimates()
    assert shown.estimates == [1.5 * (name == arm) for name in shown.arms]


def test_two_bandits_cannot_share_a_folder():
    with closing(opened()), pytest.raises(UserError, match="is using run"):
        opened()
