"""The Makefile's choice of interpreter, and pytest's configuration. Nothing is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.maps import ROOT

MAKE = shutil.which("make")
INTERPRETER = sys._base_executable
VERSION = "3.99"  # Of .python-version, so that no installed interpreter matches it.


def write_program(name, script):
    path = Path("bin", name)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def plan_setup(tmp_path):
    """Returns a function that runs `make --dry-run setup` in a copy of the set-up files."""
    if not MAKE or not (ROOT / "Makefile").exists():
        pytest.skip("this needs make and the Makefile")
    for name in "Makefile", "setup.py":
        shutil.copy(ROOT / name, name)
    for name in "tools", "requirements":
        shutil.copytree(ROOT / name, name)
    Path(".python-version").write_text(f"{VERSION}\n")
    Path("bin").mkdir()
    for name in "sh", "cat", "uname", "mktemp", "rm":
        Path("bin", name).symlink_to(shutil.which(name))

    def run_make(**variables):
        environment = {"PATH": str(tmp_path / "bin"), **variables}
        command = [MAKE, "--dry-run", "setup"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run_make


def create_fake_ros(python_version):
    """Return a PYTHONPATH whose rclpy only `python3` imports, and only outside the checkout."""
    Path("ros/rclpy").mkdir(parents=True)
    Path("ros/rclpy/__init__.py").write_text("import os; os.environ['IS_ROS_PYTHON']")
    Path("ros/numpy.py").write_text("__version__ = '1.26.4'")
    Path("ros/sitecustomize.py").write_text(f"import sys; sys.version_info = {python_version}")
    write_program("python3", f'[ ! -e .python-version ] && IS_ROS_PYTHON=1 "{INTERPRETER}" "$@"')
    return str(Path("ros").resolve())


def assert_one_line_error(result, expected):
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert expected in line


def test_an_installed_interpreter_is_preferred_to_uv(plan_setup):
    write_program(f"python{VERSION}", "echo /installed/python")
    write_program("uv", "echo /managed/python")
    assert plan_setup().stdout.startswith('"/installed/python" -m venv')


def test_uv_provides_the_interpreter_if_a_shim_fails(plan_setup):
    write_program(f"python{VERSION}", "echo 'pyenv: command not found' >&2; exit 127")
    write_program("uv", f'case "$*" in *"--python {VERSION} "*) echo /managed/python; esac')
    assert plan_setup().stdout.startswith('"/managed/python" -m venv')


def test_a_missing_interpreter_is_a_one_line_error(plan_setup):
    assert_one_line_error(plan_setup(), f"Install Python {VERSION}")


@pytest.mark.parametrize(
    ("markers", "has_interpreter", "is_replaced", "installs_package"),
    [
        ([".ready"], True, True, True),
        ([".python-3.11", ".ready"], True, True, True),
        ([], True, True, True),
        ([f".python-{VERSION}", ".ready"], False, True, True),
        ([f".python-{VERSION}"], True, False, True),
        ([f".python-{VERSION}", ".ready"], True, False, False),
    ],
    ids=["0.2.0", "other Python", "no wheels", "no interpreter", "no package", "complete"],
)
def test_an_environment_is_replaced_completed_or_kept(
    plan_setup, markers, has_interpreter, is_replaced, installs_package
):
    write_program(f"python{VERSION}", "echo /installed/python")
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/python").symlink_to(INTERPRETER if has_interpreter else "/removed/python")
    for name in "pyvenv.cfg", *markers:
        Path(".venv", name).touch()
    commands = plan_setup().stdout
    assert ("--clear .venv" in commands, ".[test]" in commands) == (is_replaced, installs_package)


def test_a_sourced_ros_keeps_its_interpreter_and_numpy(plan_setup):
    commands = plan_setup(PYTHONPATH=create_fake_ros((3, 12))).stdout
    assert commands.startswith(f'"{INTERPRETER}" -m venv --system-site-packages')
    assert '"numpy==1.*" -e ".[test]"' in commands
    assert "requirements/ros" not in commands


def test_a_ros_on_an_unsupported_python_is_a_one_line_error(plan_setup):
    result = plan_setup(PYTHONPATH=create_fake_ros((3, 10)))
    assert_one_line_error(result, "runs on Python 3.10, and 3.12 is required")


def test_a_ros_that_no_interpreter_imports_gets_no_wheels(plan_setup):
    result = plan_setup(PYTHONPATH=create_fake_ros((3, 12)), PYTHON=INTERPRETER)
    assert_one_line_error(result, "set PYTHON to its interpreter")


@pytest.mark.parametrize("plugin_name", ["launch_testing", "launch_ros"])
def test_pytest_does_not_load_the_launch_testing_plugins(plugin_name):
    metadata_directory = Path("plugins/fake_plugin-1.dist-info")
    metadata_directory.mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Name: fake_plugin\nVersion: 1\n")
    (metadata_directory / "entry_points.txt").write_text(f"[pytest11]\n{plugin_name} = fake_plugin")
    Path("plugins/fake_plugin.py").write_text("raise RuntimeError('the plugin was loaded')")
    Path("test_example.py").write_text("def test_example(): pass")
    command = [sys.executable, "-m", "pytest", "--collect-only", "-p", "no:cacheprovider"]
    result = subprocess.run(
        [*command, "-c", ROOT / "setup.cfg", "test_example.py"],
        env=os.environ | {"PYTHONPATH": str(Path("plugins").resolve()), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert "1 test collected" in result.stdout, result.stderr
