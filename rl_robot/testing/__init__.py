"""Mocked ROS topics for pytest. Import `mock_ros` in a conftest.py; see docs/testing.md."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from rl_robot.testing.harness import MockRos

__all__ = ["MockRos", "mock_ros"]


@pytest.fixture
def mock_ros(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[MockRos]:
    """A ROS graph in this process, on virtual time. It needs no ROS, and hides a real one."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))
    with MockRos() as ros:
        yield ros
