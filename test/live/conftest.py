"""These tests run on real rclpy. Without it they skip, and say so."""

import os
from unittest import mock

import pytest

from support.isolation import isolate_ros


@pytest.fixture(autouse=True)
def isolated_ros(tmp_path):
    with mock.patch.dict(os.environ):
        isolate_ros(tmp_path)
        yield
