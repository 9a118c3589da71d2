"""Plays a recording into the monitor, and ends with it. It takes monitor.launch.py's arguments too."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch_ros.actions import Node

from dense_armor_ros.nodes.settings import PlayerSettings
from dense_armor_ros.parameters.definition import describe
from launch import Action, LaunchContext, LaunchDescription

SHARE = Path(get_package_share_directory("dense_armor_ros"))
PARAMETERS = describe(PlayerSettings)


def generate_launch_description() -> LaunchDescription:
    # The player's joint_topics names the bag's topics. It merges them into one, which the monitor reads.
    monitor = IncludeLaunchDescription(
        str(SHARE / "launch/monitor.launch.py"), launch_arguments={"joint_topics": "joint_states"}.items()
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument("recording", description="A bag, a video, an image folder or a camera."),
            *(
                DeclareLaunchArgument(name, default_value="", description=parameter.about)
                for name, parameter in PARAMETERS.items()
            ),
            OpaqueFunction(function=with_player, args=[monitor]),
        ]
    )


def with_player(context: LaunchContext, monitor: Action) -> list[Action]:
    given = context.launch_configurations
    values = {name: given[name] for name in PARAMETERS if given[name]}
    if "joint_topics" in values:
        values["joint_topics"] = [name.strip("[] '\"") for name in values["joint_topics"].split(",")]
    player = Node(
        package="dense_armor_ros",
        executable="player",
        namespace=given.get("namespace", ""),
        arguments=[given["recording"]],
        parameters=[values],
        remappings=[(topic, given.get(topic) or topic) for topic in ("image", "odom")],
        output="screen",
        on_exit=TimerAction(period=0.2, actions=[Shutdown(reason="the player has ended")]),
    )
    return [monitor, player]
