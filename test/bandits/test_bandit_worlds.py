import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import rl_robot.envs  # noqa: F401
from rl_robot import UserError, load_bandit

SURE = ["a gaussian 1 0", "b gaussian 2 0", "c gaussian 3 0"]


def pulls(bandit, arm, count=5000):
    return np.array([bandit.pull_arm(arm) for _ in range(count)])


def test_gaussian_rewards_have_their_own_deviation_or_the_shared_one():
    bandit = load_bandit(arms=["own gaussian -3 0.5", "shared gaussian 7"], noise=2)
    assert stats.kstest(pulls(bandit, "own"), stats.norm(-3, 0.5).cdf).pvalue > 0.001
    assert stats.kstest(pulls(bandit, 1), stats.norm(7, 2).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("payout", "chances"),
    [
        ("bernoulli 0.3", {0: 0.7, 1: 0.3}),
        ("bernoulli 0", {0: 1}),
        ("pays 50 at 0.01", {0: 0.99, 50: 0.01}),
        ("pays -1 at 0.25, 9 at 0, 3 at 0.75", {-1: 0.25, 3: 0.75}),
    ],
)
def test_payouts_come_at_their_chances(payout, chances):
    bandit = load_bandit(arms=[f"tried {payout}", "other bernoulli 1"])
    values, counts = np.unique(pulls(bandit, "tried"), return_counts=True)
    assert values.tolist() == list(chances)
    assert stats.binomtest(counts[-1], 5000, chances[values[-1]]).pvalue > 0.001
    assert bandit.means[0] == pytest.approx(sum(value * chances[value] for value in chances))


def test_a_reset_draws_random_arms_afresh_and_a_seed_repeats_them():
    bandit = load_bandit(arms=1000, mean=4, spread=2, seed=3)
    first = bandit.means
    bandit.reset()
    assert stats.kstest(first, stats.norm(4, 2).cdf).pvalue > 0.001
    assert bandit.means != first == load_bandit(arms=1000, mean=4, spread=2, seed=3).means


def test_change_bandit_sets_the_means_until_a_reset():
    bandit = load_bandit(arms=[*SURE[:2], "c pays 3 at 1"])
    bandit.change_bandit()
    bandit.change_bandit([9, 8, 7])
    assert [bandit.pull_arm(arm) for arm in "abc"] == bandit.means == [9, 8, 7]
    assert bandit.rules.best_mean() == 9
    bandit.reset()
    assert bandit.means == [1, 2, 3]


@pytest.mark.parametrize("seed", range(5))
def test_a_switch_comes_on_time_and_changes_every_arm(seed):
    bandit = load_bandit(arms=SURE, switch_every=4, seed=seed)
    for _ in range(5):
        before = bandit.means
        assert pulls(bandit, 0, 4).tolist() == [before[0]] * 4
        assert sorted(bandit.means) == [1, 2, 3]
        assert np.all(np.not_equal(bandit.means, before))


def test_drift_is_a_random_walk_whichever_arms_are_pulled():
    one, other = (load_bandit(arms=300, spread=0, drift=0.1) for _ in range(2))
    pulls(one, 0, 25), pulls(other, 1, 25)
    assert one.means == other.means
    assert stats.kstest(one.means, stats.norm(0, 0.1 * 25**0.5).cdf).pvalue > 0.001
    assert one.rules.best_mean() == max(one.means)


def test_drifting_chances_stay_chances():
    bandit = load_bandit(arms=50, payout="bernoulli", drift=0.5)
    assert set(pulls(bandit, 0, 20)) <= {0, 1}
    assert (min(bandit.means), max(bandit.means)) == (0, 1)


def test_the_keeper_learns_where_the_kicks_go():
    bandit = load_bandit(arms="left bernoulli 1, right bernoulli 0.8", keeper=0.5, keeper_saves=0.8)
    assert bandit.means == pytest.approx([1 - 0.5 * 0.8, 0.8 * (1 - 0.5 * 0.8)])
    bandit.pull_arm("left")  # The dives are now 3/4 and 1/4.
    assert bandit.means == pytest.approx([1 - 0.75 * 0.8, 0.8 * (1 - 0.25 * 0.8)])
    assert pulls(bandit, "left").mean() == pytest.approx(0.2, abs=0.02)
    bandit.reset()
    assert bandit.means[0] == pytest.approx(0.6)


@pytest.mark.parametrize("arm", [-1, 3, 0.5, "d", None, [0]])
def test_an_arm_that_does_not_exist_is_refused(arm):
    with pytest.raises(UserError, match="from 0 to 2 or one of a, b, c"):
        load_bandit(arms=SURE).pull_arm(arm)


@pytest.mark.parametrize(
    ("means", "cause"), [([0.5], "2 numbers"), ([0.5, 2], "mean of arm1"), ([np.nan, 0], "arm0")]
)
def test_bad_means_change_nothing(means, cause):
    bandit = load_bandit(arms=2, payout="bernoulli")
    before = bandit.means
    with pytest.raises(UserError, match=cause):
        bandit.change_bandit(means)
    assert bandit.means == before


@pytest.mark.parametrize(
    "config", ["testbed", "two-arms", "drifting", "switching", "penalty-kicks"]
)
def test_gymnasium_accepts_each_shipped_bandit(config):
    check_env(gymnasium.make("rl_robot/Bandit-v0", config=config).unwrapped)


def test_an_episode_is_a_run():
    env = gymnasium.make("rl_robot/Bandit-v0", arms=SURE, steps=2)
    for _ in range(2):
        assert env.reset() == (0, {})
        assert env.step(0) == (0, 1, False, False, {"regret": 2, "is_best": False})
        assert env.step(2) == (0, 3, False, True, {"regret": 0, "is_best": True})
