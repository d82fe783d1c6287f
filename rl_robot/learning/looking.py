"""map-dyna with a simulated laser."""

from typing import NamedTuple

from rl_robot.learning.floor.map_dyna import MapDyna
from rl_robot.worlds.sight import Sight, look_from
from rl_robot.worlds.simulator import Transition


class Looking(NamedTuple):
    """Shows the agent the moves in view before each of its choices."""

    agent: MapDyna
    sight: Sight

    def choose(self, state: int) -> int:
        seen = look_from(self.sight, int(state) // self.agent.routes.headings)
        self.agent.see(self.sight.edges[:seen])
        return self.agent.choose(state)

    def learn(self, step: Transition) -> None:
        self.agent.learn(step)
