"""The gazebo node: writes the world that the settings describe, and runs Gazebo on it."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rl_robot.errors import RobotError
from rl_robot.ros.node import RlNode
from rl_robot.simulators import programs
from rl_robot.simulators.children import child, kept
from rl_robot.simulators.scene import Scene
from rl_robot.simulators.sdf import write_world
from rl_robot.simulators.window import window_config


class GazeboNode(RlNode):
    def __init__(self, settings: Mapping[str, Any] | None = None, **node_options: Any) -> None:
        super().__init__("gazebo", settings, **node_options)
        scene, gz_sim = Scene.of(self.settings), kept(programs.gz(), "sim")
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rl_robot_")))
            world, window = write_world(folder, scene, self.settings), folder / "window.config"
            server = [*gz_sim, "-s", "--headless-rendering", str(world)]
            self._server = stack.enter_context(child(server, {}))
            if programs.shows_window(self.settings):  # Closing it leaves the run going.
                window.write_text(window_config(scene.floor))
                stack.enter_context(child([*gz_sim, "-g", "--gui-config", str(window)], {}))
            self._running = stack.pop_all()
        self.get_logger().info(f"running {world} in GZ_PARTITION={os.getenv('GZ_PARTITION', '')}")
        self.every(0.1, self._watch)

    def _watch(self) -> None:
        if self._server.poll():
            raise RobotError(
                f"Gazebo ended with status {self._server.returncode}. It must be Harmonic or "
                "later, and without a GPU its laser needs libegl-mesa0 and libgl1-mesa-dri"
            )
        self.done = self._server.returncode == 0  # Ctrl-C may reach it before it reaches us.

    def wind_down(self) -> None:
        self._running.close()
