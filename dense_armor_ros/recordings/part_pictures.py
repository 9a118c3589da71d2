"""Folders of pictures of parts, with the pose of each from a CSV."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import Line, read_sheet
from dense_armor_ros.frames.folder import natural_order
from dense_armor_ros.recordings.sources import check_exists

POSES_NAME = "poses.csv"
_REGION_COLUMNS = ("watch", "ignore")
# Any other file may be a part's picture in a format that cannot be read, which must not go unnoticed.
_DOCUMENTS = ".csv .tsv .txt .md .log .json .xml .yaml .yml .html .pdf .xlsx .ods .docx .npz .db .ini"


class PartPicture(NamedTuple):
    path: Path
    joints: dict[str, float] | None  # None where no CSV of poses goes with the picture
    watch: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class PartFiles(NamedTuple):
    """Every entry of the folders is one of these."""

    pictures: list[PartPicture]
    sheets: set[Path]
    skipped: dict[Path, str]  # with the reason


def part_files(
    sources: Sequence[Path],
    poses: Path | None,
    joints: Sequence[str],
    *,
    subfolders: bool = False,
    outputs: Sequence[Path] = (),
) -> PartFiles:
    """The pictures of folders, or single ones. Without `poses`, each takes the nearest `poses.csv`."""
    sheets: dict[Path, Path | None] = {}
    skipped: dict[Path, str] = {}
    for source in sources:
        check_exists(source)
        seen = {output.resolve() for output in outputs} - {source.resolve()}
        entries = dict(_entries(source, subfolders, seen)) if source.is_dir() else {source: ""}
        if all(entries.values()):
            raise InputError(f"{source} holds no pictures. Give the folder that they are in.")
        skipped |= {path: reason for path, reason in entries.items() if reason}
        sheets |= {path: poses or _sheet_of(path, source) for path, reason in entries.items() if not reason}
    known = {sheet: _read_poses(sheet, joints) for sheet in set(sheets.values()) if sheet}
    names = Counter(file.name for file in sheets)
    pictures = []
    for file, sheet in sheets.items():
        # A CSV names a picture by its path from the CSV, or by its bare name.
        row = known[sheet].get(file.resolve()) if sheet else PartPicture(file, None)
        if sheet and not row:
            row = known[sheet].get(sheet.with_name(file.name).resolve())
            if row and names[file.name] > 1:
                raise InputError(f"several pictures are named {file.name}. Give their paths in {sheet}.")
        pictures.append(row._replace(path=file) if row else PartPicture(file, {}))
    return PartFiles(pictures, set(known), {path: why for path, why in skipped.items() if path not in known})


def _entries(folder: Path, subfolders: bool, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    """Each entry, with why it is skipped, or with nothing."""
    seen.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir(), key=natural_order)
    except OSError as error:
        raise InputError(f"cannot list {folder}: {error.strerror}. Check its permissions.") from None
    for entry in entries:
        if entry.name.startswith("."):
            yield entry, "hidden"
        elif not entry.is_dir():
            yield entry, "not a picture" if entry.suffix.lower() in _DOCUMENTS.split() else ""
        elif not subfolders:
            yield entry, "a subfolder, which is taught only if it is named too"
        elif entry.resolve() in seen:
            yield entry, "an output, or a link to a folder that is read already"
        else:
            yield from _entries(entry, subfolders, seen)


def _sheet_of(file: Path, source: Path) -> Path | None:
    folders = file.parents[: max(len(file.parts) - len(source.parts), 1)]
    return next((folder / POSES_NAME for folder in folders if (folder / POSES_NAME).exists()), None)


def _read_poses(path: Path, joints: Sequence[str]) -> dict[Path, PartPicture]:
    header, lines = read_sheet(path, ["image"])
    if lacking := [name for name in joints if name.casefold() not in map(str.casefold, header)]:
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are {', '.join(header)}.")
    others = [name for name in header if name.casefold() not in ("image", *_REGION_COLUMNS)]
    names = joints or [name for name in others if _has_numbers(lines, name)]
    if not names:
        raise InputError(f"{path} gives no joint positions. Add a column of numbers for each joint.")
    rows: dict[Path, PartPicture] = {}
    for line in lines:
        if line.text("image"):
            pose = {name: float(line.number(name) if line.text(name) else "nan") for name in names}
            row = PartPicture(line.path("image"), pose, *(_regions(line, name) for name in _REGION_COLUMNS))
            if str(rows.setdefault(row.path, row)) != str(row):
                raise InputError(f"{line.where} gives {line.text('image')} a second pose. Keep one.")
    return rows


def _regions(line: Line, column: str) -> tuple[str, ...]:
    """A polygon as it is written, or the path of a mask image."""
    text = line.text(column)
    return (str(line.path(column)) if re.search("[A-Za-z]", text) else text,) if text else ()


def _has_numbers(lines: list[Line], column: str) -> bool:
    """False for a column of remarks."""
    return any(re.fullmatch(r"\W*\d[\d\W]*(e[+-]?\d+)?", line.text(column), re.IGNORECASE) for line in lines)
