"""Video through PyAV, for what OpenCV cannot do: bare packets, AV1 in every build, and exact seeks."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.extras import import_extra
from dense_armor_ros.frames.encodings import check_size
from dense_armor_ros.frames.limits import MAX_PIXELS

_CONTAINERS = "mov,matroska,avi"  # no playlists, which name other files and URLs


class RgbConverter:
    """Keeps FFmpeg's conversion tables from frame to frame."""

    def __init__(self) -> None:
        self._reformatter = import_extra("av.video.reformatter", "video").VideoReformatter()

    def __call__(self, frame: Any) -> np.ndarray:
        check_size(frame.width, frame.height)
        return np.ascontiguousarray(self._reformatter.reformat(frame, format="rgb24").to_ndarray())


def limit_decoder(context: Any, threads: int, **options: str) -> None:
    context.thread_count = threads
    context.options = {"max_pixels": str(MAX_PIXELS), **options}


def read_stretch(path: Path, start: float, stop: float) -> Generator[tuple[float, np.ndarray], None, None]:
    """The time and RGB pixels of each frame from `start` to `stop` seconds. Damage ends it early."""
    av, to_rgb = import_extra("av", "video"), RgbConverter()
    decoded = False
    try:
        with av.open(str(path.absolute()), container_options={"format_whitelist": _CONTAINERS}) as container:
            for stream in container.streams.video[:1]:
                limit_decoder(stream.codec_context, cv2.getNumThreads())
                if start > 0:
                    container.seek(int(start / stream.time_base), stream=stream)
                for frame in container.decode(stream):
                    if frame.time is None or frame.time >= stop:
                        return
                    if frame.time >= start:
                        decoded = True
                        yield frame.time, to_rgb(frame)
    except av.error.FFmpegError as error:
        if not decoded:
            raise InputError(f"{path} is no readable video ({error.strerror}). Copy it again.") from None
