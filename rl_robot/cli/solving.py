"""`rl-robot solve` and `rl-robot evaluate`."""

import time
from argparse import Namespace
from typing import Any

from rl_robot.cli.shared import Options, chart, say, show, width, with_world
from rl_robot.experiments import solving
from rl_robot.experiments.scores import finite, score_route
from rl_robot.learning.bellman import nearly_best
from rl_robot.values import parse
from rl_robot.views.summaries import best_route_line, ending_line, format_totals
from rl_robot.views.tables import by_state, transition_table
from rl_robot.worlds.tables.table import Table


def solve(arguments: Namespace, options: Options) -> int:
    began = time.perf_counter()
    method = parse("--method", arguments.method, solving.METHODS)

    def on_sweep(sweep: int, change: float) -> None:
        if method == "policy-iteration":
            say(f"round {sweep:>5}  {change:,} states changed their actions")
        elif sweep.bit_count() == 1:  # Sweeps 1, 2, 4, 8, ...
            say(f"sweep {sweep:>5}  largest relative change {change:.2g}")

    given = {"world": "area", **with_world(arguments, options)}
    solved = solving.solve(method=method, on_sweep=on_sweep, **given)
    world = solved.world
    result: dict[str, Any] = {
        "world": world.name,
        "states": world.mdp.states,
        "start_value": finite(solved.start_value),
        "optimal_steps": solved.optimal_steps,
        "seconds": time.perf_counter() - began,
    }
    if world.has_route_cost:
        result |= score_route(world.mdp, solved.q).to_fields("optimal")
    elif arguments.json:
        best = nearly_best(solved.q) & ~world.mdp.terminal[:, None]
        actions = [[world.action_names[a] for a in row.nonzero()[0]] for row in best]
        result["values"] = dict(zip(world.state_names, map(finite, solved.values), strict=True))
        result["policy"] = dict(zip(world.state_names, actions, strict=True))

    def lines() -> list[str]:
        rules = transition_table(world) if isinstance(world, Table) else ""
        verdict = best_route_line(
            result | {"start_value": solved.start_value}, is_floor=not isinstance(world, Table)
        )
        return [rules and f"\n{rules}", chart(world, solved.q, world.mdp.start), verdict]

    show(arguments, result, lines)
    return 0


def evaluate(arguments: Namespace, options: Options) -> int:
    from rl_robot.experiments import evaluating  # SciPy is slow to import.

    given = {"world": "area", **with_world(arguments, options)}
    given.pop("policy", None)  # A config's is the one to learn from.
    evaluated = evaluating.evaluate(policy=arguments.followed, sweeps=arguments.sweeps, **given)
    world, chain, values, start_value, steps, seconds, penalty = evaluated
    ends = chain.terminal.any()
    columns = {"values": values, "stationary": chain.stationary()}
    if ends:
        columns |= {"steps_to_end": chain.steps_to_end(), "share_of_steps": chain.on_policy()}
    result: dict[str, Any] = {
        "world": world.name,
        "states": world.mdp.states,
        "start_value": finite(start_value),
        "expected_steps": finite(steps),
        "expected_seconds": seconds,
        "expected_penalty": penalty,
    }
    if arguments.json:
        for name, column in columns.items():
            result[name] = dict(zip(world.state_names, map(finite, column.tolist()), strict=True))
    ending = ending_line(finite(steps), format_totals(seconds, penalty))
    verdict = f"The start's value is {start_value:g}. {ending}"
    show(arguments, result, lambda: [by_state(world, columns, width()), verdict])
    return 0
