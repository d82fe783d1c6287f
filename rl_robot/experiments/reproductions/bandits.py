"""Sutton and Barto's chapter 2, and the two slot machines of CS 378."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rl_robot import compare_bandits, load_bandit
from rl_robot.experiments.reproductions.results import Figure, Reproduction, Result

# Each expectation is from one batch of 2,000 runs, and such batches differ by about this much.
_REWARD, _PERCENT = 0.05, 4.0
_MANY = 10_000  # Runs, where they are cheap, so that our own batch adds little to that.

Results = Mapping[str, Any]  # Curves, by label.


def _compared(agents: Mapping[str, str], config: str = "testbed", **settings: Any) -> Results:
    results = compare_bandits(config, agent=list(agents.values()), **settings)
    return dict(zip(agents, results.values(), strict=True))


def _endings(results: Results, *expected: tuple[float, float]) -> Reproduction:
    """Each agent's reward, and per cent of best picks, over the last tenth of the steps."""
    for (label, curves), (reward, percent) in zip(results.items(), expected, strict=True):
        ending = curves.summary()
        best = 100 * ending["final_best_share"]
        yield Result.near(f"{label}: reward", reward, ending["final_reward"], _REWARD, "recomputed")
        yield Result.near(f"{label}: % optimal", percent, best, _PERCENT, "recomputed")


def _claim(name: str, claim: str, *rising: float) -> Result:
    """A published ordering, which holds if the numbers rise."""
    measured = " < ".join(f"{number:.3g}" for number in rising)
    return Result(name, claim, measured, bool(np.all(np.diff(rising) > 0)), "published")


def _rewards(name: str, title: str, results: Results) -> Figure:
    lines = {label: _by_step(curves.reward) for label, curves in results.items()}
    return Figure(f"{name}-reward", title, "Step", "Average reward", lines)


def _best_picks(name: str, title: str, results: Results) -> Figure:
    lines = {label: _by_step(100 * curves.best_share) for label, curves in results.items()}
    return Figure(f"{name}-optimal", title, "Step", "% optimal action", lines, y_limits=(0, 100))


def _by_step(values: Any) -> tuple[Any, Any]:
    return np.arange(1, len(values) + 1), values


def testbed() -> Reproduction:
    """Figure 2.2: greedy against epsilon-greedy on the 10-armed testbed."""
    results = _compared(
        {"greedy": "greedy"} | {f"epsilon {e}": f"epsilon-greedy epsilon={e}" for e in (0.01, 0.1)},
        runs=_MANY,
    )
    greedy, _, often = results.values()
    # Greedy's best picks are the runs in which it found the best arm.
    yield Result.near("greedy: reward near 1", 1, greedy.reward[-100:].mean(), 0.1, "published")
    yield Result.near(
        "greedy: share of runs on the best arm", 1 / 3, greedy.best_share[-1], 0.05, "published"
    )
    ceiling = (greedy.regret[-1] + greedy.reward.sum()) / len(greedy.reward)
    yield Result.near("the best arm's mean", 1.54, ceiling, _REWARD, "published")
    yield from _endings(results, (1.02, 35), (1.32, 62), (1.40, 81))
    long = compare_bandits(
        agent=["epsilon-greedy epsilon=0.01", "epsilon-greedy"], steps=20_000, runs=200
    )
    seldom_late, often_late = (curves.summary() for curves in long.values())
    yield _claim(
        "after 1,000 steps",
        "epsilon 0.01 earns less than 0.1",
        results["epsilon 0.01"].reward.mean(),
        often.reward.mean(),
    )
    yield _claim(
        "after 20,000 steps",
        "epsilon 0.1 earns less than 0.01",
        often_late["final_reward"],
        seldom_late["final_reward"],
    )
    yield Result.near(
        "epsilon 0.1: % optimal in the long run",
        91,
        100 * often_late["final_best_share"],
        _PERCENT,
        "published",
    )
    yield _rewards("testbed", "The 10-armed testbed (Figure 2.2)", results)
    yield _best_picks("testbed", "The 10-armed testbed (Figure 2.2)", results)


def optimistic_start() -> Reproduction:
    """Figure 2.3: optimistic initial values."""
    agents = {"optimistic greedy": "greedy initial=5", "realistic epsilon-greedy": "epsilon-greedy"}
    results = _compared(agents, alpha=0.1, runs=_MANY)
    optimistic, realistic = (100 * curves.best_share for curves in results.values())
    yield from _endings(results, (1.48, 84), (1.35, 77))
    yield _claim(
        "% optimal, first 100 steps",
        "optimism is behind",
        optimistic[:100].mean(),
        realistic[:100].mean(),
    )
    yield _claim(
        "% optimal, last 100 steps",
        "optimism is ahead",
        realistic[-100:].mean(),
        optimistic[-100:].mean(),
    )
    yield Result.near(
        "optimism's spike at step 11, % optimal", 42, optimistic[10], _PERCENT, "recomputed"
    )
    yield _best_picks("optimistic-start", "Optimistic initial values (Figure 2.3)", results)


def ucb() -> Reproduction:
    """Figure 2.4: upper confidence bounds."""
    results = _compared(
        {"UCB, c = 2": "ucb confidence=2", "epsilon 0.1": "epsilon-greedy"}, runs=_MANY
    )
    bound, epsilon = (curves.reward for curves in results.values())
    yield from _endings(results, (1.48, 86), (1.40, 81))
    yield _claim("reward, steps 1 to 10", "UCB is behind", bound[:10].mean(), epsilon[:10].mean())
    yield _claim("reward from step 11", "UCB is ahead", epsilon[10:].mean(), bound[10:].mean())
    yield _claim("reward at steps 10, 12 and 11", "UCB spikes at 11", *bound[[9, 11, 10]])
    # One step's mean over 2,000 runs has a standard error of 0.03.
    yield Result.near(
        "UCB's reward at steps 11 and 12", [1.07, 0.90], bound[10:12], 0.1, "recomputed"
    )
    yield _rewards("ucb", "Upper confidence bounds (Figure 2.4)", results)


def gradient_bandit() -> Reproduction:
    """Figure 2.5: the gradient bandit, on means round +4."""
    agents = {
        f"alpha {alpha}, {words}": f"gradient alpha={alpha} baseline={baseline}"
        for words, baseline in (("baseline", True), ("no baseline", False))
        for alpha in (0.1, 0.4)
    }
    results = _compared(agents, mean=4, runs=_MANY // 2)
    yield from _endings(results, (5.49, 84), (5.45, 72), (5.21, 49), (4.83, 30))
    plotted = [100 * curves.summary()["final_best_share"] for curves in results.values()]
    yield Result.near("% optimal, as plotted", [85, 72, 48, 27], plotted, _PERCENT, "published")
    yield _best_picks("gradient-bandit", "The gradient bandit (Figure 2.5)", results)


def parameter_study() -> Reproduction:
    """Figure 2.6: each method's mean reward over 1,000 steps, as its parameter doubles."""
    sweeps = {  # The agent, the powers of 2, and the published peak's power and height.
        "epsilon-greedy": ("epsilon-greedy epsilon", range(-7, -1), -4, 1.31),
        "gradient": ("gradient alpha", range(-5, 2), -2, 1.40),
        "optimistic greedy": ("greedy alpha=0.1 initial", range(-2, 3), 0, 1.45),
        "UCB": ("ucb confidence", range(-4, 3), 0, 1.50),
    }
    lines = {}
    for label, (agent, powers, peak, height) in sweeps.items():
        values = [2.0**power for power in powers]
        results = compare_bandits(agent=[f"{agent}={value}" for value in values], runs=_MANY // 2)
        rewards = [curves.reward.mean() for curves in results.values()]
        lines[label] = values, rewards
        yield Result.near(
            f"{label} at {2.0**peak:g}", height, rewards[powers.index(peak)], _REWARD, "published"
        )
        yield _claim(
            f"{label}: the higher end, then the peak",
            "rises, then falls",
            max(rewards[0], rewards[-1]),
            max(rewards),
        )
    *others, best = (max(rewards) for _, rewards in lines.values())
    yield _claim("the others' best peak, then UCB's", "UCB is best", max(others), best)
    yield Figure(
        "parameter-study",
        "A parameter study (Figure 2.6)",
        "epsilon, alpha, initial estimate or c",
        "Average reward over 1,000 steps",
        lines,
        log_x=True,
    )


def drifting_arms() -> Reproduction:
    """Exercise 2.5: sample averages lag behind means that drift."""
    agents = {"sample average": "epsilon-greedy", "alpha 0.1": "epsilon-greedy alpha=0.1"}
    results = _compared(agents, "drifting")
    yield from _endings(results, (1.05, 44), (1.29, 74))
    yield _rewards("drifting-arms", "Drifting means (Exercise 2.5)", results)
    yield _best_picks("drifting-arms", "Drifting means (Exercise 2.5)", results)


def two_arms() -> Reproduction:
    """CS 378: 1 with chance 0.6 is worth more than 50 with chance 0.01."""
    yield Result.near("the arms' means", [0.6, 0.5], load_bandit("two-arms").means, 0, "published")
    # Always exploring, each of the 2,000 runs pulls both arms alike. The standard error is 0.003.
    (even,) = compare_bandits("two-arms", agent="epsilon-greedy epsilon=1").values()
    yield Result.near("the mean of their rewards", 0.55, even.reward.mean(), 0.01, "recomputed")
    results = compare_bandits("two-arms", agent=["greedy", "epsilon-greedy", "ucb"])
    yield _best_picks("two-arms", "1 at 0.6 against 50 at 0.01", results)


RESULTS = {
    "testbed": testbed,
    "optimistic-start": optimistic_start,
    "ucb": ucb,
    "gradient-bandit": gradient_bandit,
    "parameter-study": parameter_study,
    "drifting-arms": drifting_arms,
    "two-arms": two_arms,
}
