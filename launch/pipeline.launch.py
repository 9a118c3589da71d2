"""Starts the node that runs a pipeline file, and rviz on its picture."""

from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.pipeline import PIPELINE
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(PIPELINE)
