"""The options that the commands on recordings share. Quick to import, for `--help`."""

import argparse
import math
import os
import sys
from collections.abc import Container
from pathlib import Path
from typing import Any

from dense_armor_ros.cli.console import printable
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.parameters.definition import describe, from_values, unknown
from dense_armor_ros.parameters.file import read_params_file

RECORDING_HELP = "a rosbag2 (folder, .mcap, .db3), a ROS 1 .bag, a video, an image folder or a LeRobot folder"


def path(text: str) -> Path:
    """An option's type. An empty variable in a script must not come to mean the working folder."""
    if not text:
        raise ValueError
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)


def rate(text: str) -> float:
    """An option's type."""
    if not 0.001 <= float(text) < math.inf:
        raise ValueError
    return float(text)


def add_recording_options(parser: argparse.ArgumentParser) -> None:
    """The options that choose what to read. `topic_choice` and `options.fps` give them back."""
    group = parser.add_argument_group("inputs", "A lone topic of each kind is found without being named.")
    about = "the camera: a bag's topic, a LeRobot camera, or part of the names of a folder's images"
    group.add_argument("--image-topic", "--camera", default="", metavar="TOPIC", help=about)
    group.add_argument(
        "--joint-topic", action="append", default=[], metavar="TOPIC", help="repeat it to merge several"
    )
    group.add_argument("--odom-topic", default="", metavar="TOPIC", help="a mobile base's odometry")
    group.add_argument("--no-joints", action="store_true", help="read no joints or odometry but those named")
    group.add_argument("--no-odom", action="store_true", help="read no odometry")
    about = "read a video's or image folder's joints from the CSV of the same name"
    group.add_argument("--joint-csv", action="store_true", help=about)
    group.add_argument("--episodes", default="", metavar="0-9,12", help="of a LeRobot folder (all)")
    group.add_argument("--fps", type=rate, default=30.0, help="an image folder's frames a second (30)")


def add_settings_options(parser: argparse.ArgumentParser, only: Container[str] | None = None) -> None:
    """One option for each of the monitor's settings, or `only` for some. `settings_from` gives them back."""
    group = parser.add_argument_group("settings", "The node's parameters. An option wins over the file.")
    group.add_argument("--params-file", type=path, metavar="YAML", help="the node's parameter file")
    for name, parameter in describe(Settings).items():
        if only is not None and name not in only:
            continue
        listed = parameter.kind is tuple
        default = "Repeat it for several." if listed else f"Default {parameter.default}."
        group.add_argument(
            f"--{name.replace('_', '-')}",
            action="append" if listed else "store",
            metavar="TEXT" if parameter.kind in (tuple, str) else "VALUE",
            help=f"{parameter.about} {default}".replace("%", "%%"),
        )


def settings_from(options: argparse.Namespace) -> Settings:
    given = {
        name: value for name in describe(Settings) if (value := getattr(options, name, None)) is not None
    }
    return from_values(Settings, _file_values(options, warn=True) | given, describe(NodeSettings))


def node_settings_from(options: argparse.Namespace) -> NodeSettings:
    return from_values(NodeSettings, _file_values(options), describe(Settings))


def topic_choice(options: argparse.Namespace) -> TopicChoice:
    node = node_settings_from(options)
    return TopicChoice(
        options.image_topic,
        tuple(options.joint_topic),
        options.odom_topic,
        find_joints=bool(node.joint_topics) and not options.no_joints,
        find_odometry=node.use_odom and not (options.no_joints or options.no_odom),
        node_joints=node.joint_topics if "joint_topics" in _file_values(options) else (),
        joint_csv=options.joint_csv,
        episodes=options.episodes,
    )


def expand_episodes(options: argparse.Namespace) -> None:
    """Make each chosen episode of a LeRobot folder one of `options.recordings`."""
    from dense_armor_ros.recordings.sources import with_episodes

    def note(text: str) -> None:
        print(printable(f"note: {text}"))

    options.recordings = with_episodes(options.recordings, topic_choice(options), note)


def _file_values(options: argparse.Namespace, warn: bool = False) -> dict[str, Any]:
    if not (file := getattr(options, "params_file", None)):
        return {}
    known, foreign = [*describe(Settings), *describe(NodeSettings)], list[str]()
    values = read_params_file(file, known, foreign=foreign.append)
    for name in foreign if warn else ():
        print(printable(f"warning: {file}: ignoring the {unknown(name, known)}"), file=sys.stderr)
    return values


def settings_files(options: argparse.Namespace | None) -> list[Path | None]:
    """The parameter file and the masks that the options name."""
    if options is None:
        return []
    in_file = _file_values(options)
    given = [values.get(name) or [] for values in (vars(options), in_file) for name in ("watch", "ignore")]
    regions = [region for value in given for region in ([value] if isinstance(value, str) else value)]
    masks = [path(region) for region in regions if isinstance(region, str) and region]
    return [getattr(options, "params_file", None), *masks]
