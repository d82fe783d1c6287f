"""Each page's `rl-robot` commands, run in order by a shell, as a reader would paste them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rl_robot import train
from rl_robot.worlds.plans import MAZES
from support.isolation import isolate_ros
from support.maps import ROOT, write_grid, write_map

ELSEWHERE = {
    "rl-robot doctor": "It needs a robot. test/live gives it a simulated one.",
    "--scheduler": "It needs a cluster on a fixed port. test/experiments starts its own.",
    "rl-robot run gazebo": ".ci/gazebo runs the nodes against Gazebo.",
}
FEWER_SEEDS = ("rl-robot transfer", "rl-robot curriculum")


def blocks(page, language):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def script(page):
    """Each block is a subshell, so that its `cd` ends with it."""
    scripts = []
    for block in blocks(page, "sh"):
        lines = [line.partition(" #")[0].strip() for line in block.splitlines()]
        lines = [line for line in lines if not any(part in line for part in ELSEWHERE)]
        lines = [line for line in lines if re.match(r"(\w+=\S+ )*rl-robot |cd examples", line)]
        lines = [line + " --seeds 2" * line.startswith(FEWER_SEEDS) for line in lines]
        scripts += ["({})".format("\n".join(lines))] if lines else []
    return "\n".join(scripts)


def bring_the_readers_files():
    shutil.copytree(ROOT / "examples", "examples")
    floor = blocks(ROOT / "docs" / "tutorial.md", "text")[0]
    for name in "flat.txt", "map.txt":
        write_grid(floor, name=name)
    for name in "today.txt", "door-shut.txt":
        write_grid(floor.replace(".......", "...#...", 1), name=name)
    shutil.copy(MAZES["garden"], "mine.txt")
    write_map(np.full((200, 900), 254, np.uint8), "floor", resolution=0.1, origin=[-55, -15, 0])
    train("maze", out="RUN")
    train("maze", agent="sarsa", out="OTHER")


PAGES = [p for p in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))) if script(p)]


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_work_as_written(page, tmp_path, monkeypatch):
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    monkeypatch.setattr(os, "environ", os.environ.copy())
    isolate_ros(tmp_path)
    bring_the_readers_files()
    program = f'rl-robot() {{ "{sys.executable}" -m rl_robot "$@"; }}'
    shell = subprocess.run(["bash", "-exc", f"{program}\n{script(page)}"], env=os.environ)
    assert shell.returncode == 0
    if page.name == "tutorial.md":
        result = json.loads(Path("trip/result.json").read_text())
        assert result["greedy_steps"] == result["optimal_steps"] == 12
        assert result["collisions"] == 0
