"""Pytest's set-up. It stands here, above test/, because the package's docstrings are tests too."""

import importlib.util

collect_ignore = [] if importlib.util.find_spec("rclpy") else ["dense_armor_ros/nodes"]
if not importlib.util.find_spec("launch_ros"):
    collect_ignore.append("dense_armor_ros/nodes/launching/description.py")
