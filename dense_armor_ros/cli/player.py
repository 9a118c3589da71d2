"""`player`: the node that publishes a recording or a camera."""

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
    options, ros_arguments = parse(parser, argv)
    if not options.recording:
        parser.error("RECORDING is empty")

    def make_node() -> Any:
        from dense_armor_ros.nodes.player.node import PlayerNode

        return PlayerNode(options.recording)

    return run(make_node, ros_arguments)
