"""`player`: the node that publishes a recording or a camera."""

import json
from typing import Any

from dense_armor_ros.cli.node_command import node_parser, parse
from dense_armor_ros.cli.options import RECORDING_HELP
from dense_armor_ros.nodes.run import run
from dense_armor_ros.nodes.settings import PlayerSettings


def main(argv: list[str]) -> int:
    about = "Publish a recording or a camera on `image`, `image/compressed`, `joint_states` and `odom`."
    parser = node_parser("player", about, PlayerSettings)
    sources = f"{RECORDING_HELP}; or a camera, as 0, /dev/video2 or rtsp://..."
    parser.add_argument("recording", metavar="RECORDING", help=sources)
    parser.add_argument("--camera", dest="image_topic", metavar="NAME", help="sets image_topic")
    parser.add_argument("--episodes", metavar="0-9,12", help="sets episodes")
    parser.add_argument("--joint-csv", action="store_true", help="sets joint_csv")
    options, ros_arguments = parse(parser, argv)
    if not options.recording:
        parser.error("RECORDING is empty")
    for name in ("image_topic", "episodes", "joint_csv"):
        if value := getattr(options, name):
            ros_arguments += ["--ros-args", "-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]

    def make_node() -> Any:
        from dense_armor_ros.nodes.player.node import PlayerNode

        return PlayerNode(options.recording)

    return run(make_node, ros_arguments)
