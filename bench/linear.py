"""Linear agents with default settings, over 20 seeds"""

from rl_robot import train
from rl_robot.experiments.studies.statistics import mean_interval

_RUNS = {
    "Pac-Man, linear SARSA(λ)": {"world": "pacman"},
    "Pac-Man, linear Q-learning": {"world": "pacman", "agent": "linear-q"},
    "Pac-Man, a table": {"world": "pacman", "agent": "linear-q", "features": "table"},
    "MountainCar, tile-coded SARSA(λ)": {"world": "gym:MountainCar-v0"},
}


def rows():
    yield "Task", "Test reward (95% interval)", "Games won", "Steps a second"
    for label, settings in _RUNS.items():
        runs = [train(**settings, seed=seed) for seed in range(20)]
        reward, wins = mean_interval([r.test_reward for r in runs]), [r.win_rate for r in runs]
        yield (
            label,
            "{:,.1f} ({:,.1f} to {:,.1f})".format(*reward),
            "-" if None in wins else "{:.1%} ({:.1%} to {:.1%})".format(*mean_interval(wins)),
            f"{sum(run.steps for run in runs) / sum(run.seconds for run in runs):,.0f}",
        )
