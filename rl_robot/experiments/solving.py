"""The exact answer for a world."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rl_robot.errors import UserError
from rl_robot.experiments.scores import steps_and_value
from rl_robot.learning.bellman import Values, nearly_best
from rl_robot.learning.evaluation import expected_steps
from rl_robot.learning.exploration import QTable
from rl_robot.learning.value_iteration import heading_for_the_goal, optimal_q
from rl_robot.values import OneOf, parse
from rl_robot.worlds.any_world import Solvable, load_world
from rl_robot.worlds.arena import Arena
from rl_robot.worlds.tables.table import Table

METHODS = OneOf(("value-iteration", "policy-iteration"))


class Solved(NamedTuple):
    world: Solvable
    q: QTable
    start_value: float
    optimal_steps: float | None

    @property
    def values(self) -> Values:
        return self.q.max(axis=1)


def solve(
    world: str | Path,
    method: str = "value-iteration",
    on_sweep: Callable[[int, float], None] | None = None,
    **settings: Any,
) -> Solved:
    """`settings` are those of `Settings`.

    `on_sweep` gets each sweep's number and largest relative change. For policy iteration, it gets
    each round's number and how many states changed their actions.
    """
    by_values = parse("method", method, METHODS) == "value-iteration"
    loaded = solvable_world(world, settings)
    mdp, gamma = loaded.mdp, loaded.gamma
    if by_values:
        q = optimal_q(mdp, gamma, on_sweep)
    else:
        from rl_robot.learning.policy_iteration import policy_iteration  # SciPy is slow to import.

        q = policy_iteration(mdp, gamma, on_sweep)
    if isinstance(loaded, Table):
        steps, _ = steps_and_value(mdp, gamma, nearly_best(q))
        return Solved(loaded, q, float(mdp.start_chances @ q.max(axis=1)), steps)
    q = heading_for_the_goal(mdp, gamma, q)
    return Solved(loaded, q, float(q[mdp.start].max()), expected_steps(mdp, q))


def solvable_world(name: str | Path, settings: dict[str, Any]) -> Solvable:
    world = load_world(name, **settings)
    if world.is_solvable:
        return world
    if isinstance(world, Arena):
        raise UserError(f"{name} has too many states to solve, so it can only be trained on")
    if isinstance(world, Table):
        raise UserError(
            f"{name} does not expose its transitions as P, so it can only be trained on"
        )
    raise UserError("only a task with a goal, grid moves and no sensed state can be solved")
