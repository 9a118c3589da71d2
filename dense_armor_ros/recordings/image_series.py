"""Which of a folder's images belong to one camera."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.folder import image_files, read_image

_NUMBER = re.compile(r"\d+(?:\.\d+(?=\.))?")
_NOT_A_PICTURE = re.compile(r"depth|disp|mask|seg|label|conf|normal[s_.]|flow", re.IGNORECASE)
_LEAST_FILES = 3  # fewer of one name are stray files, not a camera
_MAX_SERIES = 16  # with more, the names are arbitrary
_MAX_TRIES = 5  # unreadable files at a series' start


def one_camera(folder: Path, camera: str, note: Callable[[str], None]) -> list[Path]:
    """The images in order. Of several series, such as colour and depth, the one whose name has `camera`."""
    files = image_files(folder)
    if not files:
        raise InputError(f"{folder} holds neither a bag nor images. Name each recording, as in {folder}/*")
    series = _series(files)
    if not 2 <= len(series) <= _MAX_SERIES:
        return files
    asked = [name for name in series if camera and camera.casefold() in name.casefold()]
    if len(asked) == 1:
        return series[asked[0]]
    kinds = {name: _kind(members) for name, members in series.items()}
    pictures = [name for name in series if not _NOT_A_PICTURE.search(name)]
    if (
        len(set(kinds.values())) == 1
        and len(pictures) in (0, len(series))
        and not _side_by_side(files, series)
    ):
        return files  # one camera's recordings, one after the other
    colour = [name for name in pictures if kinds[name][:2] == ("uint8", 3)]
    best = colour or [name for name in pictures if kinds[name][0] == "uint8"] or pictures
    if camera or len(best) != 1:
        raise InputError(
            f"it holds several series of images: {', '.join(series)}. "
            "Choose with --camera and a part of the name, or give each its own folder."
        )
    others = ", ".join(name for name in series if name != best[0])
    note(f"reading the images {best[0]}, and not {others}. --camera chooses another series.")
    return series[best[0]]


def stamps_in_names(files: list[Path], start: float, stop: float) -> np.ndarray | None:
    """The seconds that the files are named by, if most of them lie between `start` and `stop`."""
    found = [max(_NUMBER.findall(file.name), key=len, default="") for file in files]
    if not all(9 < len(number) < 30 for number in found):
        return None
    numbers = np.array([float(number) for number in found])
    for unit in (1.0, 1e-3, 1e-6, 1e-9):
        if start < np.median(numbers) * unit < stop and (np.diff(numbers) > 0).all():
            return numbers * unit
    return None


def _series(files: list[Path]) -> dict[str, list[Path]]:
    """The files by their names, with # for the number that counts the frames."""
    alike = defaultdict(list)
    for file in files:
        alike[_NUMBER.sub("#", file.name)].append(file)
    series: dict[str, list[Path]] = {}
    for pattern, members in alike.items():
        # The number after "cam" tells cameras apart, where the others count frames or recordings.
        for file in members if len(members) >= _LEAST_FILES else ():
            named = re.search(r"(cam(?:era)?[_-]?)(\d)(?!\d)", file.name, re.IGNORECASE)
            numbered = named and pattern.count("#") > 1
            name = pattern.replace(f"{named[1]}#", named[0], 1) if named and numbered else pattern
            series.setdefault(name, []).append(file)
    return series


def _kind(files: list[Path]) -> tuple[str, int, float]:
    """Sample type, dimensions and aspect ratio."""
    for file in files[:_MAX_TRIES]:
        with suppress(InputError):
            image = read_image(file)
            return image.dtype.name, image.ndim, round(image.shape[1] / image.shape[0], 1)
    return "", 0, 0.0


def _side_by_side(files: list[Path], series: dict[str, list[Path]]) -> bool:
    """Whether the series show the same moments, as several cameras do."""
    if all(re.search(r"left|right|cam|wrist|top|front|side", name, re.IGNORECASE) for name in series):
        return len({Path(name).stem for name in series}) > 1
    if len({Path(name).stem for name in series}) == 1:  # one name, saved in several formats
        return len({file.stem for file in files}) < 0.75 * len(files)
    name_of = {file: name for name, members in series.items() for file in members}
    changes = sum(name_of.get(a) != name_of.get(b) for a, b in itertools.pairwise(files))
    return changes > len(files) / 2
