"""Pytest's set-up. It stands here, above test/, because the package's docstrings are tests too."""

import importlib.util
import os
import tempfile

import pytest
from support.once import FOLDER_VARIABLE

from dense_armor_ros.cli.main import quiet_opencv, use_one_thread

use_one_thread()  # the workers share the cores
quiet_opencv()

collect_ignore = [] if importlib.util.find_spec("rclpy") else ["dense_armor_ros/nodes"]
if not importlib.util.find_spec("launch_ros"):
    collect_ignore.append("dense_armor_ros/nodes/launching/description.py")


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the folder
        folder = tempfile.TemporaryDirectory(prefix="dense_armor_ros-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[FOLDER_VARIABLE] = folder.name
