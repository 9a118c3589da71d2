"""`monitor`: the node that watches the robot."""

from typing import Any

from dense_armor_ros.cli.node_command import node_parser, parse
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.run import run
from dense_armor_ros.nodes.settings import NodeSettings


def main(argv: list[str]) -> int:
    about = "Watch `image` against `joint_states` and `odom`. Remap them with --ros-args -r image:=TOPIC."
    _, ros_arguments = parse(node_parser("monitor", about, NodeSettings, Settings), argv)

    def make_node() -> Any:
        from dense_armor_ros.nodes.monitor.node import MonitorNode

        return MonitorNode(ros_arguments)

    return run(make_node, ros_arguments)
