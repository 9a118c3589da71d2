"""The launch files that start monitors: on a robot, on a recording, and on the simulated cell."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.guard.settings import GuardSettings
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.launching.plan import (
    NAMESPACE_ARGUMENTS,
    Argument,
    Installation,
    LaunchFile,
    LaunchPlan,
    NodePlan,
    Values,
    add_rviz,
    as_arguments,
    given_parameters,
    is_true,
    listed,
    parameter_files,
)
from dense_armor_ros.nodes.loopback import loopback_environment
from dense_armor_ros.nodes.settings import NodeSettings, PlayerSettings
from dense_armor_ros.parameters.definition import describe
from dense_armor_ros.parameters.file import read_sections

# Polygons have commas of their own, so regions are set in a parameter file.
_PARAMETERS = {
    name: parameter
    for name, parameter in (describe(NodeSettings) | describe(Settings)).items()
    if name not in ("ignore", "watch")
}
_ARGUMENTS = {
    "image": Argument("image", "The camera's topic. Several, with commas between them, get a node each."),
    "name": Argument("", "Each camera's node name. Empty gives dense_armor, or dense_armor_1, _2 and so on."),
    "odom": Argument("odom", "The Odometry topic."),
    **NAMESPACE_ARGUMENTS,
    "config": Argument("", "A robot's parameter file, which params_file and the arguments override."),
    "guard": Argument("false", "true starts the guard. So do its configurations: franka, nav2, your files."),
    "large_images": Argument("false", "Whether to use the Fast DDS profile for large images."),
    "rviz": Argument("false", "Whether to show the first camera's overlay and masks in rviz."),
    **as_arguments(_PARAMETERS),
}


def _monitors(values: Values, installation: Installation, robot: str = "") -> LaunchPlan:
    images = listed(values["image"]) or ["image"]
    numbered = [f"dense_armor_{number + 1}" for number in range(len(images))]
    names = _per_camera(values, "name", len(images)) or (numbered if len(images) > 1 else ["dense_armor"])
    if len(set(names)) < len(names):
        raise InputError("two cameras have the same name; give each its own")
    config = values["config"] or (robot and installation.config / f"{robot}.yaml")
    files = parameter_files(config, values["params_file"])
    plan = LaunchPlan([])
    for name, image in zip(names, images, strict=True):
        remappings = {"image": image, "odom": values["odom"] or "odom"}
        parameters = _camera_parameters(values, names, name)
        plan.nodes.append(NodePlan("monitor", name, values["namespace"], files, parameters, remappings))
    if values["guard"].lower() not in ("false", "0", ""):
        plan.nodes.append(_guard(values, installation, names))
    if is_true(values, "large_images"):
        plan.environment = _large_images(installation)
    if is_true(values, "rviz"):
        shown = {f"/dense_armor/{each}": f"{names[0]}/{each}" for each in ("overlay", "mask", "motion_mask")}
        add_rviz(plan, installation, "dense_armor", values["namespace"], shown)
    return plan


def _camera_parameters(values: Values, names: list[str], name: str) -> dict[str, object]:
    parameters = given_parameters(values, _PARAMETERS)
    if len(names) > 1:
        for key in {"model", "save_path"} & set(parameters):
            parameters[key] = _per_camera(values, key, len(names))[names.index(name)]
        if values["event_folder"]:
            parameters["event_folder"] = str(Path(values["event_folder"], name))
    return parameters


def _per_camera(values: Values, key: str, cameras: int) -> list[str]:
    entries = [entry.strip() for entry in values[key].split(",")] if values[key] else []
    if len(entries) not in (0, cameras):
        raise InputError(f"{key} has {len(entries)} entries for {cameras} cameras; give one for each")
    return entries


def _guard(values: Values, installation: Installation, names: list[str]) -> NodePlan:
    shipped = {file.stem: file for file in (installation.config / "guard").glob("*.yaml")}
    asked = [entry for entry in listed(values["guard"]) if entry.lower() not in ("true", "1")]
    own = [entry for entry in asked if entry not in shipped]
    files = parameter_files(
        *(shipped[entry] for entry in asked if entry in shipped),
        values["params_file"],
        *own,
    )
    for file in parameter_files(*own):
        if not any(_guard_sections(file)):
            raise InputError(f"{file} gives the guard nothing, so it would not act: fill it in under '/**:'")
    # Neither the monitors started here nor those that a file names may be left out.
    named = [monitor for file in files for monitor in _monitors_named_in(file)]
    parameters = given_parameters(values, {}) | {"monitors": list(dict.fromkeys([*names, *named]))}
    return NodePlan("guard", "guard", values["namespace"], files, parameters)


def _monitors_named_in(file: Path) -> Iterator[str]:
    for section in _guard_sections(file):
        yield from describe(GuardSettings)["monitors"].coerce(section.get("monitors", ()))


def _guard_sections(file: Path) -> list[dict[str, object]]:
    sections = read_sections(file).items()
    return [section for heading, section in sections if heading.rpartition("/")[2] in ("guard", "*", "**")]


def _large_images(installation: Installation) -> dict[str, str]:
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        raise InputError("large_images adds a UDP transport that ROS_LOCALHOST_ONLY does not confine")
    variables = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Fast DDS 2 and 3
    return dict.fromkeys(variables, str(installation.config / "large_images.xml"))


def _without_robot(plan: LaunchPlan) -> LaunchPlan:
    """A guard that has no robot must neither set nor release the latch of one that has."""
    nodes = [
        replace(node, parameters={**node.parameters, "keep_latch": False})
        if node.executable == "guard"
        else node
        for node in plan.nodes
    ]
    return replace(plan, nodes=nodes)


def _replay(values: Values, installation: Installation) -> LaunchPlan:
    if not values["recording"]:
        raise InputError("name the recording to play, as in recording:=shift_bag")
    # Here joint_topics names the bag's topics. The player merges them into one, which the monitor reads.
    plan = _without_robot(_monitors({**values, "joint_topics": "joint_states"}, installation))
    player = NodePlan(
        "player",
        "player",
        values["namespace"],
        parameters=given_parameters({**values, "use_sim_time": ""}, describe(PlayerSettings)),
        remappings=plan.nodes[0].remappings,
        arguments=[values["recording"]],
        ends_launch=True,
    )
    plan.nodes.append(player)
    return plan


def _demo(values: Values, installation: Installation) -> LaunchPlan:
    if not values["domain"].isdecimal():
        raise InputError(f"domain must be a whole number, not {values['domain']!r}")
    plan = _without_robot(_monitors(values, installation, "demo"))
    plan.nodes.append(NodePlan("cell", "cell", values["namespace"]))
    # The cell publishes `joint_states`, which a robot on the user's own domain would believe.
    isolation = plan.environment | loopback_environment(int(values["domain"]))
    return LaunchPlan([replace(node, environment=isolation) for node in plan.nodes], plan.warnings)


def _robot(name: str, image: str, camera: str) -> LaunchFile:
    arguments = _ARGUMENTS | {"image": Argument(image, f"Camera topics; the default is a {camera}'s.")}
    return LaunchFile(arguments, partial(_monitors, robot=name))


MONITOR = LaunchFile(_ARGUMENTS, _monitors)
FRANKA = _robot("franka", "/camera/camera/color/image_raw", "RealSense")
MOBILE = _robot("mobile", "oakd/rgb/preview/image_raw", "TurtleBot 4")
REPLAY = LaunchFile(
    {"recording": Argument("", "A bag, a video, an image folder or a camera. It is required.")}
    | _ARGUMENTS
    | as_arguments(describe(PlayerSettings)),
    _replay,
)
DEMO = LaunchFile({"domain": Argument("77", "The demo's ROS_DOMAIN_ID.")} | _ARGUMENTS, _demo)
