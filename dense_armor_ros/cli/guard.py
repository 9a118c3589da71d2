"""`guard`: the node that slows and stops the robot."""

from typing import Any

from dense_armor_ros.cli.node_command import node_parser, parse
from dense_armor_ros.guard.settings import ActionSettings, GuardSettings
from dense_armor_ros.nodes.run import run


def main(argv: list[str]) -> int:
    about = "Join the monitors' reports into go, slow or stop. This is not a certified safety device."
    _, ros_arguments = parse(node_parser("guard", about, GuardSettings, ActionSettings), argv)

    def make_node() -> Any:
        from dense_armor_ros.nodes.guard.node import GuardNode

        return GuardNode(ros_arguments)

    return run(make_node, ros_arguments)
