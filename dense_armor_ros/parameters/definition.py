"""Describes and checks dataclasses of `setting()` fields, whoever supplies the values."""

import dataclasses
import difflib
import math
import numbers
import os
import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from dense_armor_ros.errors import InputError

T = TypeVar("T")

# Every ROS node has these, so any parameter file may set them.
ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_SLIP_SIMILARITY = 0.85  # difflib's ratio; one wrong letter in seven
_OTHER_WORDS = ("mode",)  # as near to a name of ours as a slip, and common in other nodes
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def setting(
    default: Any,
    about: str,
    *,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> Any:
    """Define one setting. `live` ones may change while a node runs."""
    return dataclasses.field(
        default=default, metadata={"about": about, "limits": limits, "choices": choices, "live": live}
    )


class Parameter(NamedTuple):
    """One setting. The type of its default is its kind: bool, int, float, str, or a tuple of text."""

    name: str
    default: Any
    about: str
    limits: tuple[float, float] | None
    choices: tuple[str, ...]
    live: bool

    @property
    def kind(self) -> type:
        return type(self.default)

    def coerce(self, value: Any) -> Any:
        """The value in this setting's own type. Text is read as a person would mean it."""
        if self.kind is tuple:
            items = value if isinstance(value, list | tuple) else [value]
            # ROS cannot type an empty list, so people write [""].
            return tuple(text for text in map(self._text, items) if text)
        if self.kind is bool:
            truth = _TRUTH.get(self._text(value).lower())
            if truth is None:
                raise self._refusal("true or false", value)
            return truth
        return self._text(value) if self.kind is str else self._number(value)

    def _text(self, value: Any) -> str:
        if not isinstance(value, str | numbers.Real | os.PathLike):
            wanted = {tuple: "a list of text", bool: "true or false"}.get(self.kind, "text")
            raise self._refusal(wanted, value)
        text = str(value).strip()
        if self.choices and text not in self.choices:
            raise self._refusal("one of " + ", ".join(map(repr, self.choices)), value)
        return text

    def _number(self, value: Any) -> float:
        low, high = self.limits or (-math.inf, math.inf)
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not (math.isfinite(number) and low <= number <= high and self.kind(number) == number):
            wanted = "a whole number" if self.kind is int else "a number"
            raise self._refusal(wanted + (f" from {low:g} to {high:g}" if self.limits else ""), value)
        return self.kind(number)

    def _refusal(self, wanted: str, value: Any) -> InputError:
        return InputError(f"parameter '{self.name}' must be {wanted}, not {reprlib.repr(value)}")


def describe(settings: Any) -> dict[str, Parameter]:
    """The settings of a dataclass or its instance, by name, in their order of definition."""
    return {
        field.name: Parameter(field.name, field.default, **field.metadata)
        for field in dataclasses.fields(settings)
    }


def validate(settings: Any) -> None:
    """Coerce every field of a frozen dataclass in place. Call it from `__post_init__`."""
    for name, parameter in describe(settings).items():
        object.__setattr__(settings, name, parameter.coerce(getattr(settings, name)))


def is_ros_parameter(name: str) -> bool:
    return name.split(".")[0] in ROS_PARAMETERS


def is_misspelt(name: str, known: Collection[str]) -> bool:
    """Whether this is a slip of the fingers, unlike another node's parameter that shares a word with ours.

    >>> known = ["model", "input_timeout"]
    >>> [is_misspelt(name, known) for name in ("modle", "robot_model", "timeout", "mode")]
    [True, False, False, False]
    """
    typed = name.lower()
    if name in known or typed in _OTHER_WORDS:
        return False
    alike = [own for own in known if own[:1] == typed[:1]]
    swapped = any(sorted(own) == sorted(typed) for own in alike)
    return swapped or bool(difflib.get_close_matches(typed, alike, cutoff=_SLIP_SIMILARITY))


def unknown(name: str, known: Iterable[str]) -> str:
    """Words for a name that is not known, with what may have been meant."""
    near = difflib.get_close_matches(name.lower(), sorted(known))
    return f"unknown parameter {name[:80]!r}" + (f": did you mean {' or '.join(near)}?" if near else "")


def check_names(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a name that is neither known nor one of ROS's own, and say what may have been meant."""
    known = sorted(known)
    for name in names:
        if name not in known and not is_ros_parameter(name):
            words = unknown(name, known)
            raise InputError(
                words if words.endswith("?") else f"{words}: the parameters are {', '.join(known)}"
            )


def from_values(cls: type[T], values: Mapping[str, Any], others: Iterable[str] = ()) -> T:
    """Build settings from typed or textual values. Names in `others` belong elsewhere and are skipped.

    >>> from dense_armor_ros.monitor.settings import Settings
    >>> settings = from_values(Settings, {"learn_seconds": 30, "mute": "operator"})
    >>> settings.learn_seconds, settings.mute
    (30.0, ('operator',))
    >>> from_values(Settings, {"sensitivty": 2})
    Traceback (most recent call last):
    dense_armor_ros.errors.InputError: unknown parameter 'sensitivty': did you mean sensitivity?
    """
    own = describe(cls)
    check_names(values, [*own, *others])
    return cls(**{name: own[name].coerce(value) for name, value in values.items() if name in own})
