"""Which nodes a bandit's config calls for. Launch files import this, so it needs only PyYAML."""

import os
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from rl_robot.bandits.config import bandit_part, robot_part

ARMS, ROUTES = "bandit_arms", "bandit_routes"


class BanditGraph(NamedTuple):
    given: dict[str, Any]  # The settings of the bandit and its player.
    player: str | None  # The node that pulls the arms. None where they are only names.
    is_simulated: bool

    @staticmethod
    def of(given: Mapping[str, Any]) -> "BanditGraph":
        """With a player and no `out`, the run gets a new folder."""
        bandit = bandit_part(given).of_only_agent()
        if not any(arm.kind for arm in bandit.arm_list):
            return BanditGraph(dict(given), None, is_simulated=False)
        bandit.require_fitting_agent()
        given = {"out": f"runs/{time.strftime('%Y%m%d-%H%M%S')}-bandit-{os.getpid()}", **given}
        if bandit.has_routes:
            return BanditGraph(given, ROUTES, is_simulated=given.get("base") == "sim")
        return BanditGraph(given, ARMS, is_simulated=True)

    @property
    def robot(self) -> dict[str, Any]:
        """The settings of the robot's own nodes."""
        return robot_part(self.given)
