"""Watches a Franka arm and its gripper. It takes every argument of monitor.launch.py."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.monitors import FRANKA
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(FRANKA)
