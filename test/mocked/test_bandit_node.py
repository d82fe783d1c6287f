import random

import pytest

from rl_robot import UserError, compare_bandits
from rl_robot.errors import RobotError
from support.bandit_log import credited
from support.mocked_bandit import BanditNodes

BOTH = "bandit", "bandit_arms"
SURE = "poor gaussian 1 0, rich gaussian 2 0"


def test_by_hand_with_rewards_late_out_of_order_twice_and_never(mock_ros):
    nodes = BanditNodes(mock_ros, ["bandit"], arms=["Wave", "beep"], epsilon=1)
    for text in ("", "{}", '{"id": "x"}', '{"id": "x"}', " "):
        nodes.say("request", text)
    assert [pull["pull"] for pull in nodes.heard("arm")] == [1, 2, 3, 3, 4]
    arms = {pull["pull"]: pull["arm"] for pull in nodes.heard("arm")}
    assert set(arms.values()) == {"Wave", "beep"}
    for pull, reward in (4, 40), (1, 10), (4, 99), (2, "NaN"), (3, 30):
        nodes.say("reward", f'{{"pull": {pull}, "reward": {reward}}}')
    statuses = [receipt["status"] for receipt in nodes.heard("receipt")]
    assert statuses == ["credited", "credited", "repeat", "refused", "credited"]
    assert nodes.logged("refused a reward for pull 2")
    shown = nodes.heard("estimates")[-1]
    earned = [sum(10 * n for n in (1, 3, 4) if arms[n] == arm) for arm in shown["arms"]]
    assert (shown["earned"], shown["rewards"], shown["waiting"]) == (earned, 3, [2])


@pytest.mark.parametrize("topic", ["request", "reward"])
@pytest.mark.parametrize("text", ["1 0.5", "[]", '{"v": 2, "pull": 1}', '{"id": 1, "pull": 1.5}'])
def test_a_malformed_message_is_dropped(mock_ros, topic, text):
    nodes = BanditNodes(mock_ros, ["bandit"])
    nodes.say(topic, text)
    assert nodes.logged(f"ignored on bandit/{topic}")
    assert nodes.heard("arm") == nodes.heard("receipt") == []


def test_with_no_out_a_restart_still_loses_nothing(mock_ros):
    nodes = BanditNodes(mock_ros, ["bandit"], out=None)
    nodes.say("request", "")
    nodes.say("request", "")
    nodes.say("reward", '{"pull": 2, "reward": 1}')
    before = nodes.heard("estimates")[-1]
    nodes.restart("bandit")
    nodes.say("reward", '{"pull": 1, "reward": 1}')
    *_, restarted, last = nodes.heard("estimates")
    assert (restarted, last["rewards"]) == (before, 2)


@pytest.mark.parametrize("order", [BOTH, BOTH[::-1]])
def test_the_nodes_earn_what_the_compiled_loop_does(mock_ros, order):
    settings = {"arms": 4, "drift": 0.1, "agent": "ucb", "steps": 40, "seed": 5}
    BanditNodes(mock_ros, order, **settings).play_out("bandit_arms")
    curves = compare_bandits(runs=1, **settings)["ucb"]
    assert [reward for _, reward in credited()] == pytest.approx(curves.reward)


@pytest.mark.parametrize("seed", range(3))
def test_lost_messages_and_killed_nodes_cost_no_pull(mock_ros, seed):
    nodes = BanditNodes(mock_ros, BOTH, arms=SURE, switch_every=30, epsilon=0.5, steps=60)
    draws, topics = random.Random(seed), ["request", "arm", "reward", "receipt"]
    while nodes.rewards < 50:
        mock_ros.cut(topic := f"bandit/{draws.choice(topics)}")
        mock_ros.spin(draws.uniform(0, 0.1))
        nodes.restart(draws.choice(BOTH))
        mock_ros.mend(topic)
        mock_ros.spin(draws.uniform(0, 0.05))
    nodes.play_out("bandit_arms")
    assert nodes.nodes["bandit"].ledger.pulls == len(credited()) == 60
    assert set(credited()[:30]) == {("poor", 1), ("rich", 2)}
    assert set(credited()[30:]) == {("poor", 2), ("rich", 1)}


def test_a_reward_for_an_earlier_bandit_is_not_given_to_a_new_one(mock_ros):
    nodes = BanditNodes(mock_ros, BOTH, arms=SURE, steps=5)
    mock_ros.cut("bandit/reward")
    mock_ros.spin(0.1)
    mock_ros.cut("bandit/estimates")
    nodes.restart("bandit", out="new")
    mock_ros.mend("bandit/reward")
    nodes.say("request", "")
    mock_ros.spin(1)
    assert {receipt["status"] for receipt in nodes.heard("receipt")} == {"refused"}
    mock_ros.mend("bandit/estimates")
    nodes.say("request", "")
    nodes.play_out("bandit_arms")
    assert len(credited("new")) == 5


def test_arms_that_differ_from_the_bandits_are_refused(mock_ros):
    nodes = BanditNodes(mock_ros, ["bandit"], arms=SURE)
    nodes.start("bandit_arms", arms=2)
    with pytest.raises(UserError, match="give both the same config"):
        mock_ros.spin(1)


def test_arms_with_no_bandit_give_up(mock_ros):
    BanditNodes(mock_ros, ["bandit_arms"], patience=5)
    with pytest.raises(RobotError, match="the bandit node's answer"):
        mock_ros.spin(6)
