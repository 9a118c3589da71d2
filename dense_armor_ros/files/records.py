"""Dataclasses to named arrays and back, for the model file."""

import dataclasses
from collections.abc import Mapping
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

_DTYPE_KINDS = {bool: "b", int: "iu", float: "iuf", str: "U", np.ndarray: "biuf"}


def to_arrays(value: Any, name: str) -> dict[str, np.ndarray]:
    if value is None:
        return {}
    if hasattr(value, "to_arrays"):
        parts = value.to_arrays()
    elif dataclasses.is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, Mapping):
        parts = value
    else:
        return {name: np.asarray(value)}
    return {
        key: array
        for part, inner in parts.items()
        for key, array in to_arrays(inner, f"{name}.{part}").items()
    }


def from_arrays(kind: Any, arrays: Mapping[str, np.ndarray], name: str) -> Any:
    """Raises KeyError, TypeError or ValueError where the arrays do not fit `kind`."""
    inner = {key[len(name) + 1 :]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
    if type(None) in get_args(kind):
        return from_arrays(get_args(kind)[0], arrays, name) if inner else None
    if hasattr(kind, "from_arrays"):
        return kind.from_arrays(inner)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(
            **{
                f.name: from_arrays(hints[f.name], arrays, f"{name}.{f.name}")
                for f in dataclasses.fields(kind)
            }
        )
    if get_origin(kind) is Mapping:
        return inner
    if get_origin(kind) is tuple:
        return tuple(map(str, arrays[name]))
    if arrays[name].dtype.kind not in _DTYPE_KINDS[kind]:
        raise TypeError(f"{name} has the wrong type")
    return arrays[name] if kind is np.ndarray else kind(arrays[name].item())
