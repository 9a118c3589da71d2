"""Turns a `LaunchFile` into the actions of ROS's `launch`."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    TimerAction,
)
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from dense_armor_ros.nodes.launching.plan import PACKAGE, Installation, LaunchFile, NodePlan
from dense_armor_ros.nodes.launching.scope import nearest_in_callers, take_arguments
from launch import Action, LaunchContext, LaunchDescription

_LAST_REPORTS_SECONDS = 0.2


def launch_description(file: LaunchFile) -> LaunchDescription:
    """Reads only the arguments passed to this file, and leaves the launch's configurations as they were.

    `ros2 launch` passes its command line through an include too.
    """
    loading = nearest_in_callers(LaunchContext)  # the include has not set its arguments yet
    before = dict(loading.launch_configurations) if loading else {}

    def start(context: LaunchContext) -> list[Action]:
        include = nearest_in_callers(IncludeLaunchDescription)
        passed = [
            perform_substitutions(context, normalize_to_list_of_substitutions(name))
            for name, _ in (include.launch_arguments if include else ())
        ]
        given = take_arguments(context.launch_configurations, passed, file.arguments, before)
        config = Path(get_package_share_directory(PACKAGE), "config")
        plan = file.plan(given, Installation(config, has_rviz="rviz2" in get_packages_with_prefixes()))
        for warning in plan.warnings:
            get_logger(PACKAGE).warning(warning)
        return [
            *(SetEnvironmentVariable(*pair) for pair in plan.environment.items()),
            *map(_node, plan.nodes),
        ]

    # These serve --show-args. The group keeps their defaults from the rest of the launch.
    declared = [
        DeclareLaunchArgument(name, default_value=argument.default, description=argument.about)
        for name, argument in file.arguments.items()
    ]
    return LaunchDescription([GroupAction(declared), OpaqueFunction(function=start)])


def _node(plan: NodePlan) -> Node:
    shutdown = Shutdown(reason=f"the {plan.executable} has ended")
    return Node(
        package=plan.package,
        executable=plan.executable,
        name=plan.name or None,
        namespace=plan.namespace,
        arguments=list(plan.arguments),
        parameters=[*plan.files, *([dict(plan.parameters)] if plan.parameters else [])],
        remappings=list(plan.remappings.items()),
        additional_env=dict(plan.environment),
        output="screen",
        on_exit=TimerAction(period=_LAST_REPORTS_SECONDS, actions=[shutdown]) if plan.ends_launch else None,
    )
