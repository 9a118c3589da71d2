"""Folders of pictures of parts, with the pose of each from a CSV."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import Line, read_sheet
from dense_armor_ros.frames.folder import image_files
from dense_armor_ros.recordings.sources import check_exists

POSES_NAME = "poses.csv"


class PartPicture(NamedTuple):
    path: Path
    joints: dict[str, float] | None  # None where no CSV of poses goes with the picture


def part_pictures(sources: Sequence[Path], poses: Path | None, joints: Sequence[str]) -> list[PartPicture]:
    """The pictures of folders, or single ones. Without `poses`, each takes a `poses.csv` beside it."""
    files = [file for source in sources for file in _files(source)]
    sheets = {file: poses or file.with_name(POSES_NAME) for file in files}
    known = {sheet: _read_poses(sheet, joints) for sheet in set(sheets.values()) if poses or sheet.exists()}
    names = Counter(file.name for file in sheets)
    pictures = []
    for file, sheet in sheets.items():
        if sheet not in known:
            pictures.append(PartPicture(file, None))
            continue
        # A CSV names a picture by its path from the CSV, or by its bare name.
        pose = known[sheet].get(file.resolve(), {})
        if (
            not pose
            and (pose := known[sheet].get(sheet.with_name(file.name).resolve(), {}))
            and names[file.name] > 1
        ):
            raise InputError(f"several pictures are named {file.name}. Give their paths in {sheet}.")
        pictures.append(PartPicture(file, pose))
    return pictures


def _files(source: Path) -> list[Path]:
    check_exists(source)
    files = image_files(source) if source.is_dir() else [source]
    if not files:
        raise InputError(f"{source} holds no pictures. Give the folder that they are in.")
    return files


def _read_poses(path: Path, joints: Sequence[str]) -> dict[Path, dict[str, float]]:
    header, lines = read_sheet(path, ["image"])
    if lacking := [name for name in joints if name.casefold() not in map(str.casefold, header)]:
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are {', '.join(header)}.")
    names = joints or [name for name in header if name.casefold() != "image" and _has_numbers(lines, name)]
    if not names:
        raise InputError(f"{path} gives no joint positions. Add a column of numbers for each joint.")
    poses: dict[Path, dict[str, float]] = {}
    for line in lines:
        if line.text("image"):
            pose = {name: float(line.number(name)) for name in names if line.text(name)}
            pose = dict.fromkeys(names, float("nan")) | pose
            if str(poses.setdefault(line.path("image"), pose)) != str(pose):
                raise InputError(f"{line.where} gives {line.text('image')} a second pose. Keep one.")
    return poses


def _has_numbers(lines: list[Line], column: str) -> bool:
    """False for a column of remarks."""
    return any(re.fullmatch(r"\W*\d[\d\W]*(e[+-]?\d+)?", line.text(column), re.IGNORECASE) for line in lines)
