"""Finds a pipeline file, which may be one of the examples that come with the package."""

import os
from pathlib import Path

from dense_armor_ros.errors import InputError


def examples() -> dict[str, Path]:
    """By name. They lie beside the package in its source, and under `share/` of its prefix once installed."""
    package = Path(__file__).parents[1]
    places = [package.resolve().parent, *(prefix / "share" / package.name for prefix in package.parents)]
    found = (sorted((place / "config" / "pipelines").glob("*.yaml")) for place in places)
    return {file.stem: file for file in next(filter(None, found), [])}


def find_pipeline(name: str | Path) -> Path:
    """The file of this path, or else the example of this name."""
    path, known = Path(os.path.expanduser(name)), examples()  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises on a folder that may not be read)
        return path
    if (example := str(name).removesuffix(".yaml")) in known:
        return known[example]
    cause = f"there is no pipeline file {name}" if name else "the parameter 'pipeline' is not set"
    raise InputError(f"{cause}. Give a file, or one of the examples: {', '.join(known)}.")
