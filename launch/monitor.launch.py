"""Starts a monitor node for each camera. The other launch files include this one."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable
from launch_ros.actions import Node

from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.parameters.definition import describe
from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("dense_armor_ros"), "config")
ARGUMENTS = {
    "image": ("image", "The camera's topic. Several, with commas between them, get a node each."),
    "name": ("", "Each camera's node name. Empty gives dense_armor, or dense_armor_1, _2 and so on."),
    "namespace": ("", "The robot's namespace. It holds the nodes and every relative topic."),
    "odom": ("odom", "The Odometry topic."),
    "config": ("", "A robot's parameter file, which params_file and the arguments override."),
    "params_file": ("", "Your parameter file, which the arguments override."),
    "use_sim_time": ("", "Whether ROS time comes from /clock."),
    "large_images": ("false", "Whether to use the Fast DDS profile for large images."),
    "rviz": ("false", "Whether to show the first camera's overlay and masks in rviz."),
}
# Polygons have commas of their own, so regions are set in a parameter file.
PARAMETERS = {
    name: parameter
    for name, parameter in (describe(NodeSettings) | describe(Settings)).items()
    if name not in ("ignore", "watch")
}


def generate_launch_description() -> LaunchDescription:
    arguments = ARGUMENTS | {name: ("", parameter.about) for name, parameter in PARAMETERS.items()}
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Action]:
    given = {name: context.launch_configurations[name] for name in (*ARGUMENTS, *PARAMETERS)}
    images = listed(given["image"]) or ["image"]
    names = per_camera(given, "name", len(images)) or default_names(len(images))
    if len(set(names)) < len(names):
        raise ValueError("two cameras have the same name; give each its own")
    files = [existing(given[name]) for name in ("config", "params_file") if given[name]]
    actions = large_images() if is_true(given, "large_images") else []
    actions += [
        Node(
            package="dense_armor_ros",
            executable="monitor",
            name=name,
            namespace=given["namespace"],
            parameters=[*files, parameters(given, names, name)],
            remappings=[("image", image), ("odom", given["odom"])],
            output="screen",
        )
        for name, image in zip(names, images, strict=True)
    ]
    if is_true(given, "rviz"):
        actions.append(rviz(given["namespace"], names[0]))
    return actions


def parameters(given: dict[str, str], names: list[str], name: str) -> dict[str, object]:
    """One node's parameters from the arguments that were given. The node reads and checks the text."""
    values: dict[str, object] = {
        key: listed(given[key]) or [""] if parameter.kind is tuple else given[key]
        for key, parameter in PARAMETERS.items()
        if given[key]
    }
    if given["use_sim_time"]:
        values["use_sim_time"] = is_true(given, "use_sim_time")
    if len(names) > 1:
        for key in {"model", "save_path"} & set(values):
            values[key] = per_camera(given, key, len(names))[names.index(name)]
        if given["event_folder"]:
            values["event_folder"] = str(Path(given["event_folder"], name))
    return values


def large_images() -> list[Action]:
    """The profile, for the monitors and for whatever the same launch starts after them."""
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        raise ValueError("large_images adds a UDP transport that ROS_LOCALHOST_ONLY does not confine")
    variables = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2 and 3
    return [SetEnvironmentVariable(name, str(CONFIG / "large_images.xml")) for name in variables]


def rviz(namespace: str, name: str) -> Node:
    node = "/".join(["", *filter(None, namespace.split("/")), name])
    topics = ("overlay", "mask", "motion_mask")
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(CONFIG / "dense_armor.rviz")],
        remappings=[(f"/dense_armor/{topic}", f"{node}/{topic}") for topic in topics],
    )


def default_names(cameras: int) -> list[str]:
    return [f"dense_armor_{number + 1}" for number in range(cameras)] if cameras > 1 else ["dense_armor"]


def per_camera(given: dict[str, str], key: str, cameras: int) -> list[str]:
    values = [value.strip() for value in given[key].split(",")] if given[key] else []
    if len(values) not in (0, cameras):
        raise ValueError(f"{key} has {len(values)} entries for {cameras} cameras; give one for each")
    return values


def listed(text: str) -> list[str]:
    """`a,b`, and also `[a, b]` as it is typed after --ros-args."""
    return [item for part in text.strip("[]").split(",") if (item := part.strip(" '\""))]


def is_true(given: dict[str, str], key: str) -> bool:
    if given[key].lower() not in ("true", "1", "false", "0"):
        raise ValueError(f"{key} must be true or false, not {given[key]!r}")
    return given[key].lower() in ("true", "1")


def existing(file: str) -> Path:
    path = Path(file).expanduser()
    if not path.is_file():  # launch_ros would only warn, and run with the defaults
        raise FileNotFoundError(f"the parameter file {path} does not exist")
    return path
