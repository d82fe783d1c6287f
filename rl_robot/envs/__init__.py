"""The worlds as Gymnasium environments. Importing this package registers them."""

from typing import Any

import gymnasium

from rl_robot.worlds.plans import BUILT_IN, TABLES


def _register(name: str, where: str, **options: Any) -> None:
    gymnasium.register(f"rl_robot/{name}-v0", f"{__name__}.{where}", **options)


_register("Bandit", "bandit:BanditEnv")
_register("Pacman", "pacman:PacmanEnv")
_register("Robot", "robot:RobotEnv")
_register("RosRobot", "robot:RosRobotEnv", nondeterministic=True)
for _name, _world in {"Map": "office", **{name.title(): name for name in BUILT_IN}}.items():
    _register(_name, "navigation:NavigationEnv", kwargs={"world": _world})
for _name, _world in {"Table": "board", **{name.title(): name for name in TABLES}}.items():
    _register(_name, "table:TableEnv", kwargs={"world": _world})
