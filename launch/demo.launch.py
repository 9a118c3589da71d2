"""Runs the monitor on the simulated Franka cell, out of reach of any real robot."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.monitors import DEMO
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(DEMO)
