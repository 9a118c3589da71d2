"""Gives an included launch file a scope, which `launch` does not.

A launch has one table of configurations, and an include only writes its arguments into it. So a TurtleBot 4's
`model` would be taken for ours, and ours for the TurtleBot's.
"""

import inspect
from collections.abc import Collection, Mapping, MutableMapping
from typing import Any, TypeVar

T = TypeVar("T")


def nearest_in_callers(kind: type[T]) -> T | None:
    """The innermost local variable of this type on the call stack.

    `launch` tells a file neither which include is loading it nor, while it loads, the context.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        for value in frame.f_locals.values():
            if isinstance(value, kind):
                return value
    return None


def take_arguments(
    configurations: MutableMapping[str, Any],
    passed: Collection[str],
    own: Collection[str],
    before: Mapping[str, Any],
) -> dict[str, str]:
    """The values that the include has `passed`. Our `own` names get back what they held `before` it.

    >>> configurations = {"model": "cell.npz", "rviz": "true"}
    >>> take_arguments(configurations, ["model"], ["model", "rviz"], before={"model": "lite", "rviz": "true"})
    {'model': 'cell.npz'}
    >>> configurations
    {'model': 'lite', 'rviz': 'true'}
    """
    given = {name: configurations[name] for name in passed}
    for name in given.keys() & set(own):
        if name in before:
            configurations[name] = before[name]
        else:
            del configurations[name]
    return given
