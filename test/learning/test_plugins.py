from pathlib import Path

import numpy as np
import pytest

from rl_robot import UserError, train
from support.maps import ROOT

EXAMPLE = "monte_carlo:MonteCarlo"
STEADY = """
class Steady:
    def __init__(self, states, actions, settings): pass
    def learn(self, step): pass
    def choose(self, state): return """


def test_the_example_is_short_and_learns():
    assert len((ROOT / "examples" / "monte_carlo.py").read_text().splitlines()) < 30
    runs = [train("corridor", agent=EXAMPLE, episodes=100, seed=seed) for seed in range(5)]
    assert np.mean([run.history["steps"][-20:] for run in runs]) < 7


def test_an_agent_with_no_table_runs_unscored():
    Path("eastward.py").write_text(STEADY + "1")
    trained = train("corridor", agent="eastward:Steady", episodes=2, out="run")
    assert (trained.steps, trained.q, trained.greedy_steps, trained.optimal_steps) == (
        10,
        None,
        None,
        5,
    )


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("absent:Agent", "No module named 'absent'"),
        ("os:getcwd", "must be a class with the methods"),
        ("wayward:Steady", "from 0 to 3, not 4"),
    ],
)
def test_a_bad_agent_is_named(agent, cause):
    Path("wayward.py").write_text(STEADY + "4")
    with pytest.raises(UserError, match=cause):
        train("corridor", agent=agent)


def test_a_run_folder_cannot_choose_code_to_run():
    train("corridor", agent=EXAMPLE, episodes=30, out="run")
    with pytest.raises(UserError, match=f"give agent {EXAMPLE}"):
        train("corridor", out="run", resume=True)
    train("corridor", policy="run", out="next")
    assert "agent: dyna-q" in Path("next/config.yaml").read_text()
