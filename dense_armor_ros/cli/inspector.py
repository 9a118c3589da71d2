"""`inspector`: the node that checks parts for defects."""

from typing import Any

from dense_armor_ros.cli.node_command import node_parser, parse
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.run import run


def main(argv: list[str]) -> int:
    about = "Check the part in `image` against good ones at this pose: call ~/teach, ~/check and ~/forget."
    _, ros_arguments = parse(node_parser("inspector", about, InspectorNodeSettings, InspectorSettings), argv)

    def make_node() -> Any:
        from dense_armor_ros.nodes.inspector.node import InspectorNode

        return InspectorNode()

    return run(make_node, ros_arguments)
