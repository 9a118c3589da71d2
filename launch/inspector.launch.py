"""Starts the node that checks parts for defects."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.parameters.definition import describe
from launch import Action, LaunchContext, LaunchDescription

ARGUMENTS = {
    "image": ("image", "The camera's topic."),
    "name": ("inspector", "The node's name."),
    "namespace": ("", "The robot's namespace. It holds the node and every relative topic."),
    "params_file": ("", "Your parameter file, which the arguments override."),
}
PARAMETERS = describe(InspectorNodeSettings) | describe(InspectorSettings)


def generate_launch_description() -> LaunchDescription:
    arguments = ARGUMENTS | {name: ("", parameter.about) for name, parameter in PARAMETERS.items()}
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=inspector)])


def inspector(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    # launch_ros would only warn of a missing file, and run with the defaults.
    files = [Path(given["params_file"]).expanduser().resolve(strict=True)] if given["params_file"] else []
    values = {
        name: [item.strip(" '\"") for item in text.strip("[]").split(",")]
        if parameter.kind is tuple
        else text
        for name, parameter in PARAMETERS.items()
        if (text := given[name])
    }
    node = Node(
        package="dense_armor_ros",
        executable="inspector",
        name=given["name"],
        namespace=given["namespace"],
        parameters=[*files, values],
        remappings=[("image", given["image"])],
        output="screen",
    )
    return [node]
