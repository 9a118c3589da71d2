"""Typed values out of a YAML document. Nothing in it is constructed, and every error names its line."""

import difflib
import math
import reprlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml

from dense_armor_ros.errors import InputError

MAX_BYTES = 1 << 16
MAX_ITEMS = 256  # of one list or mapping
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WORDS = {bool: "true or false", str: "text", float: "a number"}


def read_yaml(path: Path) -> yaml.Node:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"over {MAX_BYTES >> 10} kB, so not a pipeline file")
        root = yaml.compose(data, yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"cannot read the pipeline file: {error.strerror}") from None
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"not valid YAML: {reason[:300]}") from None
    if root is None:
        raise InputError("it is empty: give it steps and publish")
    return root


def refusal(node: yaml.Node, message: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {message}")


def unknown(node: yaml.Node, what: str, name: str, known: Collection[str]) -> InputError:
    """Lists the right names, and the nearest first."""
    spellings = {each.lower(): each for each in known}
    near = "".join(
        f"did you mean {spellings[each]}? " for each in difflib.get_close_matches(name.lower(), spellings, 1)
    )
    choices = f"The choices are {', '.join(known)}." if known else "There is none to choose."
    return refusal(node, f"unknown {what} {name[:80]!r}: {near}{choices if near else 't' + choices[1:]}")


def entries(node: yaml.Node, what: str) -> dict[str, yaml.Node]:
    """A mapping's values by key. YAML itself would let a repeated key replace the first."""
    if not isinstance(node, yaml.MappingNode) or len(node.value) > MAX_ITEMS:
        raise refusal(node, f"{what} must be 'name: value' lines, at most {MAX_ITEMS}")
    found = {}
    for key, value in node.value:
        name = typed(key, str, "a key")
        if name in found:
            raise refusal(key, f"{name[:80]!r} stands twice in {what}: rename or remove one")
        found[name] = value
    return found


def typed(node: yaml.Node, hint: Any, name: str, most: int = 2**31) -> Any:
    """The value as the type `hint`. Whole numbers run from 0 to `most`."""
    options = get_args(hint)
    if type(None) in options:
        return None if node.tag.endswith(":null") else typed(node, options[0], name, most)
    if get_origin(hint) in (tuple, Sequence):
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if get_origin(hint) is tuple and len(items) != len(options):
            raise refusal(node, f"{name} must be a list of {len(options)} numbers, in square brackets")
        if len(items) > MAX_ITEMS:
            raise refusal(node, f"{name} has over {MAX_ITEMS} items")
        return tuple(typed(item, options[0], name, most) for item in items)
    text = node.value.strip() if isinstance(node, yaml.ScalarNode) else None
    value = None if text is None else text if hint is str else _scalar(text.lower(), hint, most)
    if value is None:
        given = "a list or a mapping" if text is None else reprlib.repr(text)
        raise refusal(
            node, f"{name} must be {_WORDS.get(hint, f'a whole number from 0 to {most}')}, not {given}"
        )
    return value


def _scalar(text: str, hint: type, most: int) -> Any:
    if hint is bool:
        return _TRUTH.get(text)
    try:
        number = float(text.replace(".inf", "inf"))
    except ValueError:
        return None
    if hint is int:
        return int(number) if 0 <= number <= most and number.is_integer() else None
    return None if math.isnan(number) else number
