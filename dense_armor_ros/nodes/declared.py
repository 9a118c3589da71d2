"""Declares a node's ROS parameters from dataclasses of `setting()` fields."""

import dataclasses
import itertools
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.definition import (
    Parameter,
    describe,
    from_values,
    is_misspelt,
    is_ros_parameter,
    unknown,
)
from dense_armor_ros.parameters.file import read_params_file

T = TypeVar("T")


class Declared:
    """The node's present settings: `declared[Settings]`. A change replaces that object by a new one.

    Raises InputError for a bad value given at the start, or a name that is nearly one of the node's.
    Names in `others` belong to a node that shares the parameter file, and are passed over.
    """

    def __init__(self, node: Node, *classes: type, others: Collection[str] = ()) -> None:
        # By parameter: told of a valid new value, which it refuses by raising InputError.
        self.before_change: dict[str, Callable[[Any], None]] = {}
        known = {name for cls in classes for name in describe(cls)}
        # ROS keeps undeclared overrides to itself, so a misspelt key would be ignored. `[]` arrives as None.
        given = {name: _value(override) for name, override in node._parameter_overrides.items()}
        given = {name: value for name, value in given.items() if name in known or name not in others}
        # A robot's `/**` section and launch's global parameters reach every node, ours too.
        for name in [name for name in given if name not in known and not is_misspelt(name, known)]:
            del given[name]
            if not is_ros_parameter(name):
                node.get_logger().warning(f"ignoring the {unknown(name, known)}")
        self._settings: dict[type, Any] = {
            cls: from_values(cls, given, known - set(describe(cls))) for cls in classes
        }
        for settings in self._settings.values():
            for name, parameter in describe(settings).items():
                value = getattr(settings, name)
                if parameter.kind is tuple:
                    value = list(value) or [""]  # ROS cannot type an empty list
                node.declare_parameter(name, value, _descriptor(parameter), ignore_override=True)
        node.add_on_set_parameters_callback(self._change)

    def __getitem__(self, cls: type[T]) -> T:
        return self._settings[cls]

    def _change(self, changes: list[Any]) -> SetParametersResult:
        changed, new_values = {}, dict[str, Any]()
        try:
            for cls, settings in self._settings.items():
                own = describe(cls)
                values = {new.name: own[new.name].coerce(_value(new)) for new in changes if new.name in own}
                if values:
                    changed[cls] = dataclasses.replace(settings, **values)
                    new_values |= values
            for name in new_values.keys() & self.before_change.keys():
                self.before_change[name](new_values[name])
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._settings.update(changed)
        return SetParametersResult(successful=True)


def check_files_apply(
    node: Node,
    argv: list[str],
    *classes: type,
    default_name: str = "dense_armor",
    others: Collection[str] = (),
) -> None:
    """Refuse a --params-file that is meant for this node, but that ROS passes over for its heading."""
    known = [name for cls in classes for name in describe(cls)]
    for option, file in itertools.pairwise(argv):
        if option != "--params-file":
            continue
        try:
            meant = read_params_file(file, [*known, *others], default_name)
        except InputError:
            continue  # ROS has read it, so it sets up other nodes, or several monitors
        ignored = [name for name in known if meant.get(name) and name not in node._parameter_overrides]
        # Under a renamed node, a file for `dense_armor` may well be another camera's.
        if ignored and node.get_name() == default_name:
            full_name = node.get_fully_qualified_name()
            raise InputError(f"{file} sets {ignored[0]}, but not for {full_name}. Make its heading '/**:'.")


def _value(parameter: Any) -> Any:
    value = parameter.value
    if value is None:
        return ""
    return value if isinstance(value, str | int | float) else list(value)


def _descriptor(parameter: Parameter) -> ParameterDescriptor:
    # Dynamic typing lets `30` stand for `30.0`; `_change` checks the kind instead.
    descriptor = ParameterDescriptor(
        description=parameter.about, read_only=not parameter.live, dynamic_typing=True
    )
    if parameter.choices:
        descriptor.additional_constraints = "One of: " + ", ".join(parameter.choices)
    if parameter.limits:
        low, high = map(parameter.kind, parameter.limits)
        if parameter.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
