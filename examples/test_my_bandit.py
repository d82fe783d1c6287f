"""Checking your own bandit agent: pytest test_my_bandit.py"""

from rl_robot.testing.bandit_contract import BanditAgentContract


class TestMyAgent(BanditAgentContract):
    agent = "my_bandit:MyAgent"
