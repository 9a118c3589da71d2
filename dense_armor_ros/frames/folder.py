"""Image files as frames."""

import os
import re
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.jpeg import jpeg_header, lacks_data
from dense_armor_ros.frames.limits import MAX_PIXELS, PICTURE_LIMIT, past_limit
from dense_armor_ros.frames.stream import Capture, VideoStream, frame_rate

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
PathLike = str | os.PathLike[str]
_MAX_FILE_BYTES = 13 * MAX_PIXELS  # three uncompressed floats a pixel, and headers


def natural_order(path: PathLike) -> tuple[list[Any], str]:
    """A sort key that puts 2.png before 10.png, and the stamp 7.25.png before 7.5.png."""
    name = os.fspath(path)
    parts: list[Any] = re.split(r"(\d+(?:\.\d+)?)" if _is_stamp(name) else r"(\d+)", name.casefold())
    parts[1::2] = [(int(whole), rest) for whole, _, rest in (n.partition(".") for n in parts[1::2])]
    return parts, name


def _is_stamp(name: str) -> bool:
    return re.fullmatch(r"\d+\.\d+", Path(name).stem) is not None


def image_files(folder: PathLike) -> list[Path]:
    """The folder's own images in natural order, without hidden files."""
    try:
        files = [p for p in Path(folder).iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and p.name[0] != "."]
    except OSError as error:
        raise InputError(f"cannot list {folder} ({error.strerror}): give a folder of images") from None
    return sorted(files, key=natural_order)


class PictureTooLarge(InputError):
    """A picture file is past the limit."""


def decode_file(path: PathLike, flags: int) -> np.ndarray:
    """`cv2.imread`, within the picture limit, and with an InputError that says why it failed."""
    too_large = PictureTooLarge(f"{path} is past the limit of {PICTURE_LIMIT}: scale it down")
    try:
        if (size := Path(path).stat().st_size) > _MAX_FILE_BYTES:
            raise too_large
        with Path(path).open("rb") as file:
            data = file.read(size)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}): check the path") from None
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise too_large from None
        image = None
    if image is None:
        raise InputError(f"{path} is not a readable image: replace or remove it")
    if past_limit(*image.shape[:2]):
        raise too_large
    if (jpeg := jpeg_header(data)) and lacks_data(data, jpeg, image):
        raise InputError(f"{path} is cut off or damaged: replace or remove it")
    return image


def read_image(path: PathLike, gray: bool = False) -> np.ndarray:
    """Grey or RGB at the file's own depth, turned upright as its EXIF says. `gray` never gives RGB."""
    image = decode_file(path, cv2.IMREAD_ANYDEPTH | (cv2.IMREAD_GRAYSCALE if gray else cv2.IMREAD_ANYCOLOR))
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if image.ndim == 3 else image


class ImageFolderStream(VideoStream):
    """A folder's images in natural name order, or listed files in the order given. 16 bits are kept.

    t = i / fps, or i without `fps`. The options are `VideoStream`'s.

    >>> folder = getfixture("tmp_path")
    >>> for n in (10, 9):
    ...     _ = cv2.imwrite(str(folder / f"{n}.png"), np.full((4, 6), 1000 * n, np.uint16))
    >>> [(frame.t, frame.array.item(0)) for frame in ImageFolderStream(folder, dtype="uint16")]
    [(0.0, 9000), (1.0, 10000)]
    """

    def __init__(
        self, path_or_files: PathLike | Iterable[PathLike], fps: float | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.fps = None if fps is None else frame_rate(fps)
        if isinstance(path_or_files, str | os.PathLike):
            self.files = image_files(path_or_files)
        else:
            self.files = [Path(file) for file in path_or_files]
        if not self.files:
            raise InputError(
                f"{path_or_files} holds no images: give files ending in {' '.join(IMAGE_SUFFIXES)}"
            )
        for file in self.files:
            if not file.exists():
                raise InputError(f"{file} does not exist: check the path")

    def __len__(self) -> int:
        return len(self._chosen(len(self.files)))

    def _captures(self) -> Generator[Capture, None, None]:
        for i, file in enumerate(self.files):
            # A JPEG stores its grey, with our weights, apart from its colour.
            gray = self.gray and file.suffix.lower() in (".jpg", ".jpeg")
            yield Capture(partial(_read_or_none, file, gray), i / (self.fps or 1))


def _read_or_none(path: Path, gray: bool) -> np.ndarray | None:
    try:
        return read_image(path, gray)
    except PictureTooLarge:
        raise
    except InputError:
        return None
