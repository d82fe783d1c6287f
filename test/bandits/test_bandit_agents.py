import math
import random

import numpy as np
import pytest

from rl_robot import UserError, compare_bandits, load_bandit
from rl_robot.bandits.settings import AGENT_NAMES, BanditSettings
from rl_robot.learning.bandits.agents import estimates_of, make_agent
from rl_robot.testing.bandit_contract import BanditAgentContract

pytestmark = pytest.mark.filterwarnings("error")


def taught(entry, *lessons, arms=2, seed=0):
    agent = make_agent(BanditSettings(arms=arms, seed=seed).of_agent(entry))
    for arm, reward in lessons:
        agent.learn(arm, reward)
    return agent


def summaries(config, *agents, **settings):
    return [c.summary() for c in compare_bandits(config, agent=agents, **settings).values()]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("greedy", [4, 0]),
        ("greedy initial=optimistic", [4, 5]),  # A sample average forgets its start at once.
        ("greedy alpha=0.5", [3.5, 0]),  # 0 -> 1 -> 3.5
        ("softmax alpha=0.5 initial=optimistic", [4.75, 5]),  # 5 -> 3.5 -> 4.75
        ("ucb initial=-1", [4, -1]),
        ("thompson", [4, 0]),
    ],
)
def test_estimates_after_the_rewards_2_and_6(entry, expected):
    assert estimates_of(taught(entry, (0, 2), (0, 6))) == expected


def test_a_random_start_is_standard_normal():
    start = estimates_of(taught("greedy initial=random", arms=1000))
    assert (np.mean(start), np.std(start)) == pytest.approx((0, 1), abs=0.1)


def test_the_gradient_rule_by_hand():
    bare = taught("gradient alpha=0.5 baseline=false", (0, 2))
    assert estimates_of(bare) == [0.5, -0.5]
    bare.choose()
    bare.learn(1, 4)
    step = 0.5 * 4 / (1 + math.exp(-1))
    assert estimates_of(bare) == pytest.approx([0.5 - step, step - 0.5])
    # The first reward is its own baseline, and the second is measured against the first alone.
    assert estimates_of(taught("gradient alpha=0.5", (0, 2), (1, 6))) == [-1, 1]


@pytest.mark.parametrize(
    ("entry", "lessons", "share"),
    [
        ("greedy", [], 0.5),
        ("greedy", [(0, 1)], 1),
        ("epsilon-greedy epsilon=0.4", [(0, 1)], 0.8),
        ("softmax temperature=2", [(0, 2 * math.log(3))], 0.75),
        ("softmax temperature=1e-300", [(0, 1e15), (1, -1e15)], 1),
        ("softmax temperature=1e300", [(0, 1e15)], 0.5),
        ("ucb", [(0, 100)], 0),
        # At t = 5 the bonuses are 0.732 c and 1.269 c, so the second wins from c = 1.865 on.
        ("ucb confidence=1.8", [(0, 1)] * 3 + [(1, 0)], 1),
        ("ucb confidence=1.9", [(0, 1)] * 3 + [(1, 0)], 0),
        ("gradient alpha=0.5 baseline=false", [(0, 2)], 1 / (1 + math.exp(-1))),
        ("thompson", [(0, 100)], 0),
        ("thompson reward_sd=2", [(0, 2), (1, 0)] * 2, 0.841),  # The draws differ by N(2, 2^2).
        ("thompson reward_sd=2 alpha=1", [(0, 2), (1, 0)] * 50, 0.760),  # By N(2, 8), for ever.
        ("thompson-beta", [(0, 1), (1, 0)], 5 / 6),  # Beta(2, 1) against Beta(1, 2).
    ],
)
def test_how_often_the_first_arm_is_chosen(entry, lessons, share):
    agent = taught(entry, *lessons)
    chosen = np.mean([agent.choose() == 0 for _ in range(2000)])
    assert chosen == pytest.approx(share, abs=0.03 * (0 < share < 1))


@pytest.mark.parametrize("seed", range(10))
def test_invariants_under_any_rewards(seed):
    draws = random.Random(seed)
    lessons = [(arm % 3, draws.uniform(-1, 1) * 10 ** draws.randint(0, 6)) for arm in range(30)]
    draws.shuffle(lessons)
    own = [[reward for arm, reward in lessons if arm == which] for which in range(3)]
    assert estimates_of(taught("ucb", *lessons, arms=3)) == pytest.approx(np.mean(own, axis=1))
    weighted = estimates_of(taught(f"greedy alpha={draws.random()}", *lessons, arms=3))
    assert all(min(0, *r) <= q <= max(0, *r) for q, r in zip(weighted, own, strict=True))
    assert sum(estimates_of(taught("gradient", *lessons, arms=3))) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_the_compiled_loop_does_what_a_plain_one_does(name):
    settings = {"arms": 5, "payout": "bernoulli", "drift": 0.02, "switch_every": 30, "seed": 4}
    bandit, agent = load_bandit(**settings), taught(name, arms=5, seed=4)
    rewards, gaps = [], []
    for _ in range(100):
        arm = agent.choose()
        gaps.append(max(bandit.means) - bandit.means[arm])
        rewards.append(bandit.pull_arm(arm))
        agent.learn(arm, rewards[-1])
    (curves,) = compare_bandits(agent=name, steps=100, runs=1, **settings).values()
    assert curves.reward.tolist() == rewards
    assert curves.regret == pytest.approx(np.cumsum(gaps))
    assert curves.best_share.tolist() == [gap == 0 for gap in gaps]


def test_on_the_testbed_exploring_pays():
    agents = "greedy", "epsilon-greedy", "softmax", "gradient", "ucb", "thompson"
    greedy, *others = summaries("testbed", *agents, runs=300)
    assert greedy["final_best_share"] == pytest.approx(0.35, abs=0.08)
    assert all(one["final_best_share"] > 0.65 for one in others)
    assert all(one["regret"] < greedy["regret"] / 1.8 for one in others)
    # All met the same arms, so each one's reward and regret add up to the same ceiling.
    assert np.ptp([one["reward"] + one["regret"] / 1000 for one in (greedy, *others)]) < 0.01


@pytest.mark.parametrize("config", ["drifting", "switching"])
def test_a_constant_step_follows_arms_that_change(config):
    average, constant = summaries(config, "epsilon-greedy", "epsilon-greedy alpha=0.1", runs=100)
    assert constant["final_best_share"] > average["final_best_share"] + 0.15


def test_the_keeper_beats_a_kicker_with_a_habit():
    habit, varied = summaries("penalty-kicks", "greedy", "epsilon-greedy epsilon=1", runs=100)
    assert habit["final_reward"] < 0.15
    assert varied["final_reward"] == pytest.approx((0.95 + 0.8 + 0.7) / 3 * 0.7, abs=0.02)


class First:
    def __init__(self, arms, settings):
        self.arms = arms

    def choose(self):
        return 0

    def learn(self, arm, reward):
        pass


class Unseeded(First):
    def choose(self):
        return random.randrange(self.arms)


class PastTheEnd(First):
    def choose(self):
        return self.arms


class NeedsTurns(First):
    last = 0

    def choose(self):
        self.last = (self.last + 1) % self.arms
        return self.last

    def learn(self, arm, reward):
        assert arm == self.last


def contract_checks(agent, **changes):
    contract = type("Contract", (BanditAgentContract,), {"agent": agent, **changes})()
    return {name: getattr(contract, name) for name in dir(contract) if name.startswith("test_")}


@pytest.mark.parametrize("name", AGENT_NAMES)
def test_our_agents_keep_the_contract(name):
    changes = {"rewards": (0, 1)} if name == "thompson-beta" else {}
    for check in contract_checks(name, **changes).values():
        check()


@pytest.mark.parametrize(
    ("agent", "check"),
    [
        (First, "test_it_comes_to_prefer_the_arm_that_pays"),
        (Unseeded, "test_the_seed_settles_its_choices"),
        (PastTheEnd, "test_it_chooses_among_the_arms"),
        (NeedsTurns, "test_rewards_may_come_late_out_of_order_or_never"),
    ],
)
def test_the_contract_catches_a_faulty_agent(agent, check):
    with pytest.raises((AssertionError, UserError), match=r"pays|seed|from 0 to 1|=="):
        contract_checks(f"{__name__}:{agent.__name__}")[check]()


def test_a_users_agent_is_scored_as_ours_are():
    arms = "a gaussian 1 0, b gaussian 3 0"
    (first,) = summaries((), f"{__name__}:First", arms=arms, steps=10, runs=2)
    assert (first["reward"], first["best_share"], first["regret"]) == (1, 0, 20)
