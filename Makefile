PYTHON := python3
VENV := .venv
# Where NumPy and OpenCV come from: pip, or the system, as on a robot.
LIBRARIES := $(if $(ROS_DISTRO),system,pip)
# Two for the live tests, which mostly wait, and one for each of two cores. 0 runs all in one process.
WORKERS := 4

PIP := $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check
READY := $(VENV)/.ready-$(or $(ROS_DISTRO),wheels)-$(LIBRARIES)
# An environment made for the wheels cannot serve a sourced ROS, nor the other way round.
OUTDATED := $(filter-out $(READY),$(wildcard $(VENV)/.ready-*))
REQUIREMENTS := -r requirements/runtime.txt -r requirements/test.txt -r requirements/lint.txt \
	$(if $(ROS_DISTRO),,-r requirements/ros-wheels.txt)

.PHONY: setup demo test lint

setup: $(READY)

demo: setup
	$(VENV)/bin/python -m dense_armor_ros demo

test: setup
	$(VENV)/bin/python -m pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(PYTEST_ARGS)

lint: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-logo

$(READY): setup.py $(wildcard requirements/*.txt)
	@echo "Installing into $(VENV). This takes a few minutes the first time."
ifeq ($(LIBRARIES),system)
	$(PYTHON) -m venv --system-site-packages $(if $(OUTDATED),--clear) $(VENV)
	@$(PYTHON) -c "import cv2" || { echo "Install OpenCV first: sudo apt install python3-opencv"; exit 1; }
	$(PIP) $(REQUIREMENTS) "numpy==$$($(PYTHON) -c 'import numpy; print(numpy.__version__)')"
	$(PIP) --no-deps --editable .
else
	$(PYTHON) -m venv $(if $(OUTDATED),--clear) $(VENV)
	$(PIP) $(REQUIREMENTS) --editable .
endif
	@touch $@
