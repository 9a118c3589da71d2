"""Reads one node's values from a ROS 2 parameter file, without ROS."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.definition import check_names, is_misspelt, is_ros_parameter

MAX_BYTES = 1 << 20
MAX_KEYS = 10_000  # YAML aliases can unfold a small file without end
_MARKER = "ros__parameters"


Leaf = tuple[tuple[str, ...], Any]  # the keys that lead to a value, and the value


def read_params_file(
    path: str | Path,
    known: Collection[str],
    node: str = "dense_armor",
    foreign: Callable[[str], None] = lambda name: None,
) -> dict[str, Any]:
    """The `known` parameters that the file gives `node`, as text or lists of text, for `from_values`.

    The node may stand in any namespace, under a wildcard, or under another name if it is the only one
    that sets known parameters. As in ROS, the later of two sections wins. Other nodes are left alone, and
    `foreign` is told of their keys under a wildcard.
    """
    try:
        leaves = _load(Path(path))
        return _values(_sections(leaves), _repeated(leaves), known, node, foreign)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_sections(path: str | Path) -> dict[str, dict[str, Any]]:
    """Every heading of the file with its parameters, unchecked."""
    try:
        return _sections(_load(Path(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def check_given_once(path: str | Path, known: Collection[str], node: str) -> None:
    """Refuse a file that gives one of the node's parameters twice, of which ROS would take the last."""
    try:
        repeated = _repeated(_load(Path(path)))
    except InputError:
        return  # whether it is a parameter file at all is for ROS to say
    for section, key in repeated:
        if key in known and (section.endswith("*") or section.rpartition("/")[2] == node):
            raise InputError(f"{path}: {_given_twice(key)}")


def _given_twice(key: str) -> str:
    return f"the parameter {key!r} is given twice. Keep one, and write several values as one list."


def _load(path: Path) -> list[Leaf]:
    import yaml

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError("over 1 MB, so not a parameter file")
        # Values stay text: the setting knows its type, and YAML would read a label `no` as False.
        tree = yaml.compose(data, yaml.BaseLoader)
        leaves = list(itertools.islice(_leaves(tree, ()), MAX_KEYS + 1)) if tree else []
    except OSError as error:
        raise InputError(f"cannot read the parameter file: {error.strerror}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("not valid YAML: " + " ".join(str(error).split())[:300]) from None
    if len(leaves) > MAX_KEYS:
        raise InputError(f"over {MAX_KEYS} keys, so not a parameter file")
    return leaves


def _leaves(tree: Any, keys: tuple[str, ...]) -> Iterator[Leaf]:
    """From YAML's own nodes, since a dict would keep only the last of two equal keys."""
    if tree.id == "mapping" and tree.value:
        for key, value in tree.value:
            yield from _leaves(value, (*keys, key.value if key.id == "scalar" else "?"))
    elif tree.id == "sequence":
        yield keys, [item.value if item.id == "scalar" else [...] for item in tree.value]
    else:
        yield keys, tree.value


def _section_and_key(keys: tuple[str, ...]) -> tuple[str, str]:
    split = keys.index(_MARKER, 1)
    return "/".join(keys[:split]).strip("/"), ".".join(keys[split + 1 :])


def _repeated(leaves: list[Leaf]) -> list[tuple[str, str]]:
    counts = Counter(_section_and_key(keys) for keys, _ in leaves if _MARKER in keys[1:-1])
    return [place for place, count in counts.items() if count > 1]


def _sections(leaves: list[Leaf]) -> dict[str, dict[str, Any]]:
    """Each node's parameters, by the node's full name."""
    sections: dict[str, dict[str, Any]] = {}
    for keys, value in leaves:
        if not value and keys[-1:] in ((), (_MARKER,)):
            continue
        if _MARKER not in keys[1:-1]:
            what = repr(": ".join(keys)[:80]) if keys else "the text"
            raise InputError(f"{what} must be 'key: value' lines indented under '/**:' and then '{_MARKER}:'")
        section, key = _section_and_key(keys)
        sections.setdefault(section, {})[key] = value
    return sections


def _values(
    sections: dict[str, dict[str, Any]],
    repeated: list[tuple[str, str]],
    known: Collection[str],
    node: str,
    foreign: Callable[[str], None],
) -> dict[str, Any]:
    def resembles_ours(key: str) -> bool:
        return key in known or is_misspelt(key, known)

    shared = [name for name in sections if name.endswith("*")]
    named = [name for name in sections if name not in shared]
    ours = [name for name in named if name.rpartition("/")[2] == node]
    ours = ours or [name for name in named if any(map(resembles_ours, sections[name]))]
    if any(sections[name] != sections[ours[0]] for name in ours):
        raise InputError(f"sets up several nodes ({', '.join(ours)}): give a file with one of them")
    if named and not ours and not shared:
        raise InputError(f"has parameters for {', '.join(named)} but none for '{node}' or '/**'")
    values: dict[str, Any] = {}
    for name, section in sections.items():
        if name in ours or name in shared:
            check_names([key for key in section if name in ours or resembles_ours(key)], known)
            for key in section:
                if key in known and (name, key) in repeated:
                    raise InputError(_given_twice(key))
                if key not in known and not is_ros_parameter(key):
                    foreign(key)
            values |= {key: value for key, value in section.items() if key in known}
    return values
