"""`cell`: publish the simulated Franka cell as topics."""

from typing import Any

from dense_armor_ros.cli.main import Parser
from dense_armor_ros.cli.node_command import parse
from dense_armor_ros.nodes.run import run


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="dense-armor-ros cell",
        description="Publish a simulated Franka cell on `image` and `joint_states`. Once a monitor watches, "
        "someone reaches in, the arm jams and the lens is covered. The arm obeys `guard/speed_scale`. "
        "Keep it off a real robot's ROS domain.",
        epilog="--ros-args and what follows go to ROS.",
    )
    parser.add_argument("--once", action="store_true", help="end after one round of faults")
    options, ros_arguments = parse(parser, argv)

    def make_node() -> Any:
        from dense_armor_ros.nodes.demo.cell import CellNode

        return CellNode(options.once)

    return run(make_node, ros_arguments)
