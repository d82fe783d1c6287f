import pytest

from rl_robot.testing import mock_ros  # noqa: F401


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """Run folders go under the working directory, so each test gets its own."""
    monkeypatch.chdir(tmp_path)
