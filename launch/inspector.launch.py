"""Starts the node that checks parts for defects."""

from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.launching.description import launch_description
from dense_armor_ros.nodes.launching.plan import camera_node
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description(camera_node("inspector", InspectorNodeSettings, InspectorSettings))
