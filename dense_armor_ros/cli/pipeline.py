"""`pipeline`: the node that runs a pipeline file."""

from typing import Any

from dense_armor_ros.cli.node_command import node_parser, parse
from dense_armor_ros.nodes.pipeline.settings import PipelineNodeSettings
from dense_armor_ros.nodes.run import run


def main(argv: list[str]) -> int:
    about = "Run the steps of a pipeline file on live topics. Remap them with --ros-args -r image:=TOPIC."
    _, ros_arguments = parse(node_parser("pipeline", about, PipelineNodeSettings), argv)

    def make_node() -> Any:
        from dense_armor_ros.nodes.pipeline.node import PipelineNode

        return PipelineNode()

    return run(make_node, ros_arguments)
