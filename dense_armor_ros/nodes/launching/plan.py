"""A launch file as plain data: its arguments, and the nodes that their values call for."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.definition import Parameter, describe

PACKAGE = "dense_armor_ros"
Values = Mapping[str, str]


class Argument(NamedTuple):
    default: str
    about: str


@dataclass(frozen=True)
class NodePlan:
    """One process. Later parameter files override earlier ones, and `parameters` override them all."""

    executable: str
    name: str
    namespace: str
    files: Sequence[Path] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    package: str = PACKAGE
    ends_launch: bool = False


@dataclass
class LaunchPlan:
    nodes: list[NodePlan]
    warnings: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)  # also for what the launch starts later


class Installation(NamedTuple):
    config: Path  # our folder of parameter files
    has_rviz: bool


class LaunchFile(NamedTuple):
    arguments: Mapping[str, Argument]
    build: Callable[[Values, Installation], LaunchPlan]

    def plan(self, given: Values, installation: Installation) -> LaunchPlan:
        """`given` holds what was passed to this very file. Raises InputError for a bad value."""
        values = {name: given.get(name, argument.default) for name, argument in self.arguments.items()}
        plan = self.build(values, installation)
        for name in given.keys() - values.keys():
            for near in difflib.get_close_matches(name, values, n=1, cutoff=0.8):
                plan.warnings.append(f"ignoring the argument {name!r}: did you mean {near}?")
        return plan


NAMESPACE_ARGUMENTS = {
    "namespace": Argument("", "The robot's namespace. It holds the nodes and every relative topic."),
    "params_file": Argument("", "Your parameter file, which the arguments override."),
    "use_sim_time": Argument("", "Whether ROS time comes from /clock."),
}


def camera_node(executable: str, *settings: type) -> LaunchFile:
    """The launch file of one node that reads `image`, with an argument for each of its settings."""
    parameters = {name: parameter for cls in settings for name, parameter in describe(cls).items()}

    def build(values: Values, _installation: Installation) -> LaunchPlan:
        files, given = parameter_files(values["params_file"]), given_parameters(values, parameters)
        remappings = {"image": values["image"] or "image"}
        name = values["name"] or executable
        return LaunchPlan([NodePlan(executable, name, values["namespace"], files, given, remappings)])

    own = {
        "image": Argument("image", "The camera's topic."),
        "name": Argument(executable, "The node's name."),
    }
    return LaunchFile(own | NAMESPACE_ARGUMENTS | as_arguments(parameters), build)


def add_rviz(
    plan: LaunchPlan, installation: Installation, layout: str, namespace: str, remappings: Mapping[str, str]
) -> None:
    """Start rviz with one of our layouts. Its absence must not end the launch."""
    if not installation.has_rviz:
        plan.warnings.append("going on without rviz, since the package rviz2 is not installed")
        return
    arguments = ["-d", str(installation.config / f"{layout}.rviz")]
    plan.nodes.append(
        NodePlan("rviz2", "", namespace, remappings=remappings, arguments=arguments, package="rviz2")
    )


def as_arguments(parameters: Mapping[str, Parameter]) -> dict[str, Argument]:
    """They are empty by default, which leaves the value to the parameter files and the node."""
    return {name: Argument("", parameter.about) for name, parameter in parameters.items()}


def given_parameters(values: Values, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """A node's parameters from the arguments that were given. The node reads and checks the text."""
    given: dict[str, Any] = {
        name: listed(values[name]) or [""] if parameter.kind is tuple else values[name]
        for name, parameter in parameters.items()
        if values[name]
    }
    return given | ({"use_sim_time": is_true(values, "use_sim_time")} if values["use_sim_time"] else {})


def listed(text: str) -> list[str]:
    """`a,b`, and also `[a, b]` as it is typed after --ros-args."""
    return [item for part in text.strip("[]").split(",") if (item := part.strip(" '\""))]


def is_true(values: Values, name: str) -> bool:
    if values[name].lower() not in ("true", "1", "false", "0"):
        raise InputError(f"{name} must be true or false, not {values[name]!r}")
    return values[name].lower() in ("true", "1")


def parameter_files(*names: str | Path) -> list[Path]:
    """The files that are named. launch_ros would only warn of a missing one, and run with the defaults."""
    paths = [Path(name).expanduser() for name in names if name]
    for path in paths:
        if not path.is_file():
            raise InputError(f"the parameter file {path} does not exist")
    return paths
