"""The command line that the nodes share: their own arguments, then `--ros-args`."""

import argparse

from dense_armor_ros.cli.main import Parser
from dense_armor_ros.parameters.definition import describe


def node_parser(command: str, about: str, *settings: type) -> Parser:
    """A parser whose help lists the node's parameters."""
    lines = ["parameters, set with --ros-args -p NAME:=VALUE or --ros-args --params-file YAML:"]
    for name, parameter in (item for cls in settings for item in describe(cls).items()):
        default = list(parameter.default) if parameter.kind is tuple else parameter.default
        lines += [f"  {name} (default {default!r})", f"      {parameter.about}"]
    return Parser(
        prog=f"dense-armor-ros {command}",
        description=about,
        epilog="\n".join(lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def parse(parser: Parser, argv: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """The command's own options, and what goes to ROS."""
    split = [*argv, "--ros-args"].index("--ros-args")
    return parser.parse_args(argv[:split]), argv[split:]
