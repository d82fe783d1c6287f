import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rl_robot.bandits.settings import BanditSettings
from rl_robot.experiments.bandits.ledger import Ledger

ROUTES = ["north via 3,0", "middle via 3,2", "south via 3,5"]


def open_ledger(directory, **settings):
    return closing(Ledger(BanditSettings(**{"arms": ROUTES} | settings), Path(directory)))


def measure_regret(seed, **settings):
    """Seconds lost in 100 trips. From the 51st on, the fastest route is the slowest."""
    generator, regret = np.random.default_rng(seed), 0
    with open_ledger(f"run-{seed}-{len(settings)}", seed=seed, **settings) as ledger:
        for index in range(100):
            seconds = {"north": 24, "middle": 12 if index < 50 else 41, "south": 28}
            pull = ledger.pull("")
            reward = -seconds[pull.arm] * generator.lognormal(0, 0.1)
            ledger.credit(json.dumps({"pull": pull.pull, "reward": reward}))
            regret += seconds[pull.arm] - min(seconds.values())
    return regret


@pytest.mark.parametrize("agent", ["epsilon-greedy", "ucb", "thompson"])
def test_route_arms_follow_a_change_by_default(agent):
    default = np.mean([measure_regret(seed, agent=agent) for seed in range(20)])
    sample_average = np.mean([measure_regret(seed, agent=agent, alpha=0) for seed in range(20)])
    print(agent, default, sample_average)
    assert default < sample_average / 3


def write_log(stored_alpha):
    """As release 0.2.0 wrote it, with two rewards for the first arm."""
    settings = {"agent": ["ucb"], "alpha": stored_alpha}
    entries = [{"format": 1, "run": "a", "rl_robot": "0.2.0", "settings": settings}]
    for pull, reward in (1, -10), (2, -20):
        entries += [{"pull": pull, "arm": "north"}, {"pull": pull, "reward": reward}]
    Path("run").mkdir()
    Path("run/transitions.jsonl").write_text("".join(json.dumps(e) + "\n" for e in entries))


@pytest.mark.parametrize(
    ("stored_alpha", "given", "expected"),
    [(None, {}, -15), (0.5, {}, -12.5), (None, {"alpha": 1}, -20)],
)
def test_a_stored_run_keeps_its_step_size_unless_one_is_given(stored_alpha, given, expected):
    write_log(stored_alpha)
    for settings in given, {}:
        with open_ledger("run", agent="ucb", **settings) as ledger:
            assert ledger.estimates().estimates[0] == expected


@pytest.mark.parametrize(
    ("settings", "expected"), [({}, 0.7), ({"agent": "gradient"}, None), ({"arms": "a, b"}, None)]
)
def test_the_default_applies_to_estimates_of_routes_and_survives_a_restart(settings, expected):
    for _ in range(2):
        with open_ledger("run", **settings):
            header = json.loads(Path("run/transitions.jsonl").read_text().splitlines()[-1])
        assert header["settings"]["alpha"] == expected
