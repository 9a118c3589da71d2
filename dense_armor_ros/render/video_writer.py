"""Write pictures to a video file."""

import math
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.frames.frame import as_image, resize, to_dtype, to_rgb, unwrap

# Codecs that every build of OpenCV has.
_CODECS = {".mp4": b"mp4v", ".mov": b"mp4v", ".mkv": b"mp4v", ".avi": b"MJPG"}
_LONGEST_PAUSE = 10.0  # seconds; a longer gap between times is cut out
_BLOCK_BYTES = 1 << 16  # more than the slack in a file's last block


class VideoWriter:
    """Writes frames to `path`, which appears only once the video is closed and whole.

    The first frame sets the size, and later ones are fitted to it. Frames with a time are repeated
    or left out so that the video keeps that time. A bad frame is counted in `n_missing_`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder, VideoWriter(Path(folder, "a.mp4"), fps=10) as video:
    ...     for t in (0.0, 0.5, 1.0):
    ...         video.write(np.zeros((48, 64, 3), np.uint8), t)
    >>> video.n_written_
    11
    """

    def __init__(self, path: str | Path, fps: float = 30.0) -> None:
        self.path, self.fps = Path(path), fps
        if self.path.suffix.lower() not in _CODECS:
            raise InputError(f"cannot write a video named {path}. End the name in {', '.join(_CODECS)}.")
        if not 0.01 <= fps <= 1000:
            raise InputError(f"a video cannot have {fps} frames a second. Give 0.01 to 1000.")
        self.n_written_ = self.n_missing_ = 0
        self._last: np.ndarray | None = None
        self._origin = math.nan  # the time of the video's first frame
        self._writer = cv2.VideoWriter()
        self._output = ExitStack()
        self._file = self._output.enter_context(replacing(path))

    def write(self, x: Any, t: float | None = None) -> None:
        """Add a grey or RGB frame, taken at `t` seconds."""
        pixels, t = unwrap(x, t)
        image = as_image(pixels)
        if image is None:
            self.n_missing_ += 1
            return
        due = self.n_written_ if t is None else self._index_at(t)
        if due < self.n_written_:
            return
        while self._last is not None and self.n_written_ < due:
            self._put(self._last)
        size = self._open(image) if self._last is None else self._last.shape[1::-1]
        self._put(cv2.cvtColor(resize(to_rgb(to_dtype(image, np.uint8)), size), cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        """Finish the file. Leaving a `with` block does this, unless an error ends it."""
        with self._output:
            if self._last is None:
                raise InputError(f"no frame was given for {self.path}. Check that the source has images.")
            if self._writer.isOpened():
                self._writer.release()
                self._check_whole()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *error: Any) -> None:
        if error[0] is None:
            self.close()
        else:
            self._writer.release()
            self._output.__exit__(*error)

    def _index_at(self, t: float) -> int:
        ahead = t - self._origin - self.n_written_ / self.fps
        if not -1 - 1 / self.fps < ahead < _LONGEST_PAUSE + 1 / self.fps:  # the start, a loop or a jump
            self._origin = t - self.n_written_ / self.fps
            return self.n_written_
        return self.n_written_ + round(ahead * self.fps)

    def _open(self, image: np.ndarray) -> tuple[int, int]:
        size = (image.shape[1] // 2 * 2, image.shape[0] // 2 * 2)  # codecs need even sides
        codec = int.from_bytes(_CODECS[self.path.suffix.lower()], "little")
        if not self._writer.open(str(self._file), cv2.CAP_FFMPEG, codec, round(self.fps, 2), size):
            raise InputError(f"OpenCV cannot write {self.path} at {size[0]}x{size[1]}. Try a name in .avi.")
        return size

    def _put(self, bgr: np.ndarray) -> None:
        self._writer.write(bgr)
        self._last = bgr
        self.n_written_ += 1

    def _check_whole(self) -> None:
        """OpenCV reports no failed write, so a full disk shows only in the file."""
        video = cv2.VideoCapture(str(self._file), cv2.CAP_FFMPEG)
        video.set(cv2.CAP_PROP_FORMAT, -1)  # count packets without decoding them
        frames = sum(iter(video.grab, False))
        video.release()
        if frames != self.n_written_ or not _can_grow(self._file):
            raise InputError(f"cannot write all of {self.path}. Check the disk's free space.")


def _can_grow(path: Path) -> bool:
    """False where the end of the file may be missing, which takes no whole frame with it."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(bytes(_BLOCK_BYTES))
    except OSError:
        return False
    os.truncate(path, size)
    return True
