"""Finds a pipeline file, which may be one of the examples that come with the package."""

import os
from pathlib import Path

from dense_armor_ros.errors import InputError


def examples(config: Path | None = None) -> dict[str, Path]:
    """By name. They lie beside the package in its source, and under `share/` of its prefix once installed."""
    package = Path(__file__).parents[1]
    places = [package.resolve().parent, *(prefix / "share" / package.name for prefix in package.parents)]
    folders = [config] if config else [place / "config" for place in places]
    found = (sorted((folder / "pipelines").glob("*.yaml")) for folder in folders)
    return {file.stem: file for file in next(filter(None, found), [])}


def find_pipeline(name: str | Path, config: Path | None = None) -> Path:
    """The file of this path, or else the example of this name."""
    path, known = Path(os.path.expanduser(name)), examples(config)  # noqa: PTH111 (Path's may raise)
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises on a folder that may not be read)
        return path
    if (example := str(name).removesuffix(".yaml")) in known:
        return known[example]
    cause = f"there is no pipeline file {name}" if name else "the parameter 'pipeline' is not set"
    raise InputError(f"{cause}. Give a file, or one of the examples: {', '.join(known)}.")
