# With a sourced ROS 2, the environment builds on its Python.
# Otherwise it builds on the Python of .python-version, and gets the rclpy wheels.
FIND_PYTHON := PYTHON="$(PYTHON)" sh tools/find-python 2>/dev/null
ROS_PYTHON := $(shell $(FIND_PYTHON) ros)
VENV ?= $(if $(ROS_PYTHON),.venv-ros,.venv)
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

ifneq ($(ROS_PYTHON),)
BASE_PYTHON := $(word 1,$(ROS_PYTHON))
PYTHON_VERSION := $(word 2,$(ROS_PYTHON))
# ROS's compiled messages crash under a numpy of another major version.
PIP += "numpy==$(word 3,$(ROS_PYTHON)).*"
VENV_OPTIONS := --system-site-packages
ifneq ($(shell $(BASE_PYTHON) -c "import sys; print(sys.version_info >= (3, 12))"),True)
$(error The sourced ROS 2 runs on Python $(PYTHON_VERSION), and 3.12 is required: source Jazzy or later)
endif
else ifneq ($(wildcard $(addsuffix /rclpy,$(subst :, ,$(PYTHONPATH)))),)
$(error ROS 2 is sourced, but $(or $(PYTHON),python3) cannot import rclpy and numpy: set PYTHON to its interpreter)
else
PYTHON_VERSION := $(shell cat .python-version)
# Expanded only when the environment is created, because it may download Python.
BASE_PYTHON = $(or $(shell $(FIND_PYTHON) $(PYTHON_VERSION)),$(error $(INSTALL_PYTHON)))
INSTALL_PYTHON := Install Python $(PYTHON_VERSION) with its venv module (for example with \
	`uv python install $(PYTHON_VERSION)`), or set PYTHON to its path
ifeq ($(shell uname -sm),Linux x86_64)
ROS_WHEELS := requirements/ros-kilted.txt
export AMENT_PREFIX_PATH := $(abspath $(VENV))
endif
endif

.PHONY: demo test test-slow lint bench setup FORCE

demo: setup
	$(BIN)/rl-robot demo

test: setup
	$(BIN)/python -m pytest -n 2 --dist worksteal

# The long live tests use both cores themselves.
test-slow: setup
	$(BIN)/python -m pytest -m slow -n 2 --dist worksteal --ignore test/live
	$(BIN)/python -m pytest -m slow test/live

lint: setup
	$(PIP) -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy rl_robot
	$(BIN)/lint-imports

bench: setup
	$(PIP) -r requirements/bench.txt
	PYTHONPATH=$(CURDIR):$(CURDIR)/test:$$PYTHONPATH $(BIN)/python -m bench $(PARTS)

setup: $(VENV)/.ready

$(VENV)/.ready: setup.py $(VENV)/.python-$(PYTHON_VERSION)
	$(PIP) -e ".[test]"
	touch $@

# An environment is replaced if it has another Python, other rclpy wheels or no interpreter.
$(VENV)/.python-$(PYTHON_VERSION): $(ROS_WHEELS) $(if $(realpath $(BIN)/python),,FORCE)
	"$(BASE_PYTHON)" -m venv $(VENV_OPTIONS) $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV)
ifdef ROS_WHEELS
	$(PIP) --no-deps --require-hashes -r $(ROS_WHEELS)
endif
	touch $@
