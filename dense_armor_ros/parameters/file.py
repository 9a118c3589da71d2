"""Reads one node's values from a ROS 2 parameter file, without ROS."""

import difflib
import itertools
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.definition import check_names

MAX_BYTES = 1 << 20
MAX_KEYS = 10_000  # YAML aliases can unfold a small file without end
_MARKER = "ros__parameters"


def read_params_file(path: str | Path, known: Collection[str], node: str = "dense_armor") -> dict[str, Any]:
    """The `known` parameters that the file gives `node`, as text or lists of text, for `from_values`.

    The node may stand in any namespace, under a wildcard, or under another name if it is the only one
    that sets known parameters. As in ROS, the later of two values wins. Other nodes are left alone.
    """
    try:
        return _values(_sections(_load(Path(path))), known, node)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _load(path: Path) -> list[tuple[tuple[str, ...], Any]]:
    import yaml

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError("over 1 MB, so not a parameter file")
        # Values stay text: the setting knows its type, and YAML would read a label `no` as False.
        leaves = list(itertools.islice(_leaves(yaml.load(data, yaml.BaseLoader) or {}, ()), MAX_KEYS + 1))
    except OSError as error:
        raise InputError(f"cannot read the parameter file: {error.strerror}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("not valid YAML: " + " ".join(str(error).split())[:300]) from None
    if len(leaves) > MAX_KEYS:
        raise InputError(f"over {MAX_KEYS} keys, so not a parameter file")
    return leaves


def _leaves(tree: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(tree, dict) and tree:
        for key, value in tree.items():
            yield from _leaves(value, (*keys, key))
    else:
        yield keys, tree


def _sections(leaves: list[tuple[tuple[str, ...], Any]]) -> dict[str, dict[str, Any]]:
    """Each node's parameters, by the node's full name."""
    sections: dict[str, dict[str, Any]] = {}
    for keys, value in leaves:
        if not value and keys[-1:] in ((), (_MARKER,)):
            continue
        if _MARKER not in keys[1:-1]:
            what = repr(": ".join(keys)[:80]) if keys else "the text"
            raise InputError(f"{what} must be 'key: value' lines indented under '/**:' and then '{_MARKER}:'")
        split = keys.index(_MARKER, 1)
        sections.setdefault("/".join(keys[:split]).strip("/"), {})[".".join(keys[split + 1 :])] = value
    return sections


def _values(sections: dict[str, dict[str, Any]], known: Collection[str], node: str) -> dict[str, Any]:
    def resembles_ours(key: str) -> bool:
        return bool(difflib.get_close_matches(key.lower(), known, cutoff=0.8))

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
            # Where the file has other nodes too, a wildcard's foreign keys are theirs.
            strict = name in ours or named == ours
            check_names([key for key in section if strict or resembles_ours(key)], known)
            values |= {key: value for key, value in section.items() if key in known}
    return values
