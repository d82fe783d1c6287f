"""Reading what a bandit node has logged."""

import json
from pathlib import Path


def credited(folder="run"):
    """The arm and the reward of each line that credits one, in order."""
    log = Path(folder, "transitions.jsonl")
    text = log.read_text() if log.exists() else ""
    entries = [json.loads(line) for line in text.split("\n")[:-1]]
    arms = {entry["pull"]: entry["arm"] for entry in entries if "arm" in entry}
    return [(arms[entry["pull"]], entry["reward"]) for entry in entries if "reward" in entry]


def require_a_switch_of_routes():
    """The story of config/bandits/routes.yaml, whose middle corridor slows on the ninth trip."""
    arms, rewards = zip(*credited(), strict=True)
    slowest = rewards.index(min(rewards))
    assert len(arms) == 14 and 8 <= slowest < 13  # Under load, sim_base may hear the count late.
    assert set(arms[3 : slowest + 1]) == {"middle"}
    assert "middle" not in arms[slowest + 1 :]
