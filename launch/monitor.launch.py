"""Starts a monitor node for each camera, and on request the guard and rviz."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.monitors import MONITOR
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(MONITOR)
