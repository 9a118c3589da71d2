"""Plays a recording into the monitor, and ends with it. It takes monitor.launch.py's arguments too."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.monitors import REPLAY
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(REPLAY)
