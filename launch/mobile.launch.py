"""Watches a mobile robot by its wheels or odometry. It takes every argument of monitor.launch.py."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.monitors import MOBILE
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(MOBILE)
