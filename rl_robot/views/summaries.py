"""Progress and results, in words."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from numpy.typing import NDArray

from rl_robot.experiments.run import Run
from rl_robot.experiments.scores import RouteScore, has_penalty
from rl_robot.learning.plugins import is_plugin
from rl_robot.settings import Settings
from rl_robot.views.numbers import counted
from rl_robot.wire import Episode
from rl_robot.worlds.world import World

_WITHIN_ROUNDING = 1e-6
_QUIET_AT_MOST = 3.0  # s
_NO_ROUTE = "No route is sure to reach the goal: it is cut off, or gamma hides it from the start."


class Progress:
    """A line for each tenth of the budget, and every few seconds between."""

    def __init__(self, run: Run[Any]) -> None:
        self._run, self._settings, episodes, steps = run, run.settings, run.episodes, run.steps
        counts_moves = isinstance(run.world, World) and run.settings.reward == "steps"
        self._column = "steps" if counts_moves else "reward"
        self._tenths, self._shown_at = self._tenths_done(episodes, steps), time.monotonic()
        self._recent_episodes, self._recent_total = 0, 0.0

    def _tenths_done(self, episodes: int, steps: int) -> int:
        budgets = (
            (episodes, self._settings.episodes),
            (steps, self._settings.steps),
            (self._run.robot_seconds / 60, self._settings.robot_minutes),
        )
        return min(10, max(int(10 * done // budget) for done, budget in budgets if budget))

    def after(self, finished: NDArray[Any], episodes: int, steps: int) -> str | None:
        """`finished` are the records of the episodes that ended since the last call."""
        column = self._column
        self._recent_episodes += len(finished)
        self._recent_total += float(finished[column].sum())
        tenths = self._tenths_done(episodes, steps)
        if tenths == self._tenths and time.monotonic() - self._shown_at < _QUIET_AT_MOST:
            return None
        line = f"{10 * tenths:>3}%  episode {episodes:>9,}  step {steps:>13,}"
        if self._recent_episodes:
            mean = self._recent_total / self._recent_episodes
            line += f"  {mean:>10,.1f} {'moves' if column == 'steps' else column} per episode"
        self._tenths, self._shown_at = tenths, time.monotonic()
        self._recent_episodes, self._recent_total = 0, 0.0
        return line


def format_totals(seconds: float | None, penalty: float | None, decimals: int = 1) -> str:
    """The text that follows a count of moves. A penalty is not time, so it has no unit."""
    text = "" if seconds is None else f" and {seconds:.{decimals}f} s"
    return text + (f", with a penalty of {penalty:g}" if penalty else "")


def _format_route(result: Mapping[str, Any], prefix: str) -> str:
    steps, cost, seconds, penalty = (result.get(f"{prefix}_{name}") for name in RouteScore._fields)
    if penalty is None and cost not in (None, steps):  # `result` does not split the cost.
        return f"{steps:g} moves and costs {cost:g}"
    return f"{steps:g} moves{format_totals(seconds, penalty)}"


def episode_line(episode: Episode, settings: Settings, duration: float) -> str:
    """`duration` is the seconds that the episode's own moves took."""
    ending = "reached the goal in" if episode.terminated else "ran out of time after"
    counter = f"{episode.episode}/{settings.episodes}" if settings.episodes else episode.episode
    what = f"{ending} {episode.steps} moves"
    if settings.reward == "seconds":
        what += format_totals(duration, round(-episode.reward - duration, 2), decimals=0)
    elif settings.has_goal:
        what += format_totals(None, round(-episode.reward - episode.steps, 2))
    else:
        what = f"reward {episode.reward:.2f} in {episode.steps} steps"
    budget = f" of {settings.robot_minutes:g}" if settings.robot_minutes else ""
    return f"episode {counter}: {what}, at robot-minute {episode.robot_seconds / 60:.1f}{budget}"


def best_route_line(solved: Mapping[str, Any], is_floor: bool) -> str:
    steps = solved["optimal_steps"]
    route = _NO_ROUTE if is_floor else ending_line(None)
    if steps is not None:
        route = ending_line(steps)
        if is_floor:
            route = f"The best route takes {_format_route(solved, 'optimal')}."
    return f"{solved['states']:,} states; the start's value is {solved['start_value']:g}. {route}"


def ending_line(steps: float | None, totals: str = "") -> str:
    if steps is None:
        return "An episode may never end."
    return f"An episode takes {steps:g} steps{totals}."


def _value_verdict(result: Mapping[str, Any]) -> str:
    greedy, optimal = result["greedy_value"], result["optimal_value"]
    if greedy is None or optimal is None:
        return "The learned policy may never end an episode. Try more steps, or a smaller alpha."
    verdict = f"against the best policy's {optimal:g}"
    if abs(greedy - optimal) <= _WITHIN_ROUNDING * abs(optimal):
        verdict = "which is optimal"
    ending = ending_line(result["greedy_steps"])
    return f"The learned policy is worth {greedy:g} from the start, {verdict}. {ending}"


def route_verdict(result: Mapping[str, Any]) -> str:
    if "greedy_value" in result:
        return _value_verdict(result)
    greedy, optimal = result["greedy_cost"], result["optimal_cost"]
    if optimal is None:
        return _NO_ROUTE
    shown = partial(_format_route, result)
    if greedy is None:
        return (
            "The learned policy may never reach the goal; the best route takes "
            f"{shown('optimal')}. More episodes should mend that."
        )
    if abs(greedy - optimal) <= _WITHIN_ROUNDING:
        return f"The learned route takes {shown('greedy')}, which is optimal."
    excess = f"{greedy / optimal - 1:+.1%}{' in total cost' if has_penalty(result) else ''}"
    return (
        f"The learned route takes {shown('greedy')}, {excess} against "
        f"the best route's {shown('optimal')}."
    )


def result_lines(result: Mapping[str, Any]) -> list[str]:
    effort = f"{result['agent']}: {counted(result['episodes'], 'episode')}, "
    effort += counted(result["steps"], "step")
    if "robot_seconds" in result:
        effort += f" in {result['robot_seconds'] / 60:.1f} robot-minutes"
    if "seconds" in result:
        effort += f"{', computed' * ('robot_seconds' in result)} in {result['seconds']:.3g} s"
    if "collisions" in result:
        effort += f", {counted(result['collisions'], 'collision')}"
    has_begun = result["steps"] or result["finished"]
    lines = [effort + ".", *([route_verdict(result)] if result["scored"] and has_begun else [])]
    is_own = is_plugin(result["agent"])
    if is_own and not result["scored"] and result["optimal_steps"] is not None:
        lines.append("It has no score, since it keeps no numpy array q of states x actions.")
    if "test_reward" in result:
        won = f" and wins {result['win_rate']:.0%}" if "win_rate" in result else ""
        lines.append(
            f"In test episodes, the policy earns {result['test_reward']:,.1f} on average{won}."
        )
    if "weights" in result:
        lines += ["Weights", *(f"{w:>12.2f}  {name}" for name, w in result["weights"].items())]
    if not result["finished"]:
        has_no_log = is_own and "seconds" in result
        lines.append("Stopped early." if has_no_log else "Stopped early; the run can be resumed.")
    return [*lines, f"Run folder: {result['out']}"]
