"""How a learned policy compares with the best one."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from rl_robot.learning.bellman import nearly_best
from rl_robot.learning.evaluation import expected_total, steps_and_cost
from rl_robot.learning.exploration import QTable, greedy_actions
from rl_robot.learning.value_iteration import heading_for_the_goal, optimal_q
from rl_robot.worlds.any_world import AnyWorld, Solvable
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.reachability import Mask
from rl_robot.worlds.tables.table import Table


def scores(world: AnyWorld, start: int, learned: QTable | None) -> dict[str, float | None]:
    """A floor's policies have a cost, and a table's a discounted value."""
    if isinstance(world, Arena):
        return {"scored": False, "greedy_steps": None, "optimal_steps": None}
    mdp = world.mdp._replace(start=start)
    best = best_q(world, mdp) if world.is_solvable else None
    figures: dict[str, float | None] = {"scored": not (best is None or learned is None)}
    for name, q, ties in ("greedy", learned, greedy_actions), ("optimal", best, nearly_best):
        q = None if best is None else q
        if isinstance(world, Table):
            pair = (None, None) if q is None else steps_and_value(mdp, world.gamma, ties(q))
            figures |= dict(zip((f"{name}_steps", f"{name}_value"), pair, strict=True))
        else:
            figures |= (RouteScore() if q is None else score_route(mdp, q)).to_fields(name)
    return figures


# They only repeat the cost unless some route has a penalty.
COST_PARTS = ("greedy_seconds", "greedy_penalty", "optimal_seconds", "optimal_penalty")


def has_penalty(figures: Mapping[str, Any]) -> bool:
    return bool(figures.get("greedy_penalty") or figures.get("optimal_penalty"))


class RouteScore(NamedTuple):
    """Expected totals from the start. All are None if the policy may never arrive."""

    steps: float | None = None
    cost: float | None = None  # `seconds`, or `steps` if that is None, plus `penalty`.
    seconds: float | None = None  # None unless the reward is seconds.
    penalty: float | None = None

    def to_fields(self, prefix: str) -> dict[str, float | None]:
        return {f"{prefix}_{name}": value for name, value in self._asdict().items()}


def score_route(mdp: Mdp, q: QTable) -> RouteScore:
    """Score the greedy policy of `q` on a navigation task."""
    steps, cost = steps_and_cost(mdp, q)
    base_cost = expected_total(mdp, q, mdp.base_cost) if mdp.penalty.any() else cost
    if cost is None or base_cost is None:
        return RouteScore(steps, cost)
    seconds = base_cost if len(mdp.duration) else None
    return RouteScore(steps, cost, seconds, max(0.0, round(cost - base_cost, 6)))


def best_q(world: Solvable, mdp: Mdp) -> QTable:
    q = optimal_q(mdp, world.gamma)
    return q if isinstance(world, Table) else heading_for_the_goal(mdp, world.gamma, q)


def steps_and_value(mdp: Mdp, gamma: float, policy: Mask) -> tuple[float | None, float | None]:
    """From the start."""
    from rl_robot.learning.chains import Chain  # SciPy is slow to import, and floors need none.

    chain = Chain.of(mdp, policy)
    steps, value = chain.from_start(chain.steps_to_end()), chain.from_start(chain.values(gamma))
    return finite(steps), finite(value)


def finite(number: float) -> float | None:
    """Without the solver's rounding errors. JSON has no infinity."""
    return float(f"{number:.10g}") + 0 if math.isfinite(number) else None
