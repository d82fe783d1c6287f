"""Dyna-Q (Sutton and Barto, section 8.2)."""

from typing import NamedTuple

from rl_robot.compiling import compiled_method, inlined
from rl_robot.learning.exploration import QTable
from rl_robot.learning.model import Model, expected_future, record
from rl_robot.learning.q_learning import QLearning
from rl_robot.learning.step_size import back_up
from rl_robot.worlds.dice import below
from rl_robot.worlds.simulator import Transition


class DynaQ(NamedTuple):
    """Q-learning from each real step, then from steps that a learned model imagines.

    The book's model keeps only a pair's last outcome, which misleads on a slippery floor. This
    one counts outcomes and plans with their mean. In a deterministic world the two agree. A
    mean carries no noise to average away, so the step size for planning never falls.
    """

    direct: QLearning
    model: Model
    planning_steps: int

    @property
    def q(self) -> QTable:
        return self.direct.q

    def choose(self, state: int) -> int:
        return self.direct.choose(state)

    def learn(self, step: Transition) -> None:
        self.direct.learn(step)
        record(self.model, step)
        self.plan()

    @compiled_method
    def plan(self) -> None:
        for _ in range(self.planning_steps):
            plan_with(self, below(self.direct.dice, self.model.size[0]), 0.0)


@inlined
def plan_with(agent: DynaQ, row: int, bonus: float) -> None:
    direct, pair = agent.direct, agent.model.pairs[row]
    reward, future = pair["mean_reward"] + bonus, expected_future(agent.model, row, direct.q)
    alpha = direct.step_size.alpha.first
    back_up(direct.q, pair["state"], pair["action"], reward, direct.gamma, future, alpha)
