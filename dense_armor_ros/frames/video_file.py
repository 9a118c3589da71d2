"""Video files and network streams as a source of frames."""

import glob
import os
import re
import time
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.capture import Cadence, retrieve_rgb, stated_period
from dense_armor_ros.frames.folder import PathLike, natural_order
from dense_armor_ros.frames.limits import PICTURE_LIMIT, past_limit
from dense_armor_ros.frames.stream import Capture, VideoStream

_TURNS: dict[Any, int] = {
    90: cv2.ROTATE_90_COUNTERCLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_CLOCKWISE,
}
_TURNS_THE_WRONG_WAY = cv2.__version__.startswith("4.6.")  # that release alone, which Jazzy has
_MOST_FAILURES = 30  # in a row; fewer are damaged frames, not the end of the file


class VideoFileStream(VideoStream):
    """A file, a URL (RTSP too), a glob or a list of them, joined in time. t is the container's own clock.

    `rotate` is "auto", which follows the metadata, or 0, 90, 180 or 270 degrees counter-clockwise.
    With `follow`, the last file is read as it grows, until it has not grown in `max_waits` pauses of
    `wait_s`; its format must be readable unfinished (.ts, .mkv, .avi; not plain .mp4).
    `dropped` counts the frames missing from a gap in the clock. The options are `VideoStream`'s.

    >>> path = str(getfixture("tmp_path") / "clip.avi")
    >>> writer = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*"MJPG"), 10, (64, 48))
    >>> _ = [writer.write(np.zeros((48, 64, 3), np.uint8)) for _ in range(2)], writer.release()
    >>> [(round(frame.t, 3), frame.array.shape) for frame in VideoFileStream([path, path], rotate=90)]
    [(0.0, (64, 48)), (0.1, (64, 48)), (0.2, (64, 48)), (0.3, (64, 48))]
    """

    def __init__(
        self,
        source: PathLike | Iterable[PathLike],
        rotate: int | str | None = "auto",
        follow: bool = False,
        wait_s: float = 0.05,
        max_waits: int = 200,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if rotate not in ("auto", None, 0, *_TURNS):
            raise InputError(f"rotate is {rotate!r}: choose 'auto', 0, 90, 180 or 270")
        names = [source] if isinstance(source, str | os.PathLike) else source
        self.sources = [found for name in names for found in _find(os.fspath(name))]
        if not self.sources:
            raise InputError("the list of videos is empty: name at least one")
        self.rotate, self.follow, self.wait_s, self.max_waits = rotate, follow, wait_s, max_waits

    def _captures(self) -> Generator[Capture, None, None]:
        offset = 0.0
        for i, source in enumerate(self.sources):
            following = self.follow and i == len(self.sources) - 1 and not _is_url(source)
            clip = _Clip(source, self.rotate, offset)
            yield from self._follow(clip) if following else clip.read()
            if not clip.count:
                shown = re.sub(r"//[^/]*@", "//", source) if _is_url(source) else source  # without a password
                raise InputError(f"{shown} gives no frames: check that it is a video that ffmpeg can play")
            offset = clip.end

    def _follow(self, clip: "_Clip") -> Generator[Capture, None, None]:
        file, size, waits = Path(clip.source), -1, 0
        while waits <= self.max_waits:
            if file.exists() and (grown := file.stat().st_size) != size:
                size, waits = grown, 0
                yield from clip.read(whole=False)
            waits += 1
            time.sleep(self.wait_s)
        yield from clip.read()


class _Clip:
    """One source. Each `read` opens it anew and goes on after the last frame given."""

    def __init__(self, source: str, rotate: int | str | None, offset: float) -> None:
        self.source, self._rotate, self._offset = source, rotate, offset
        self.count, self.end = 0, offset
        self._given = -np.inf
        self._cadence = Cadence(1 / 30)

    def read(self, whole: bool = True) -> Generator[Capture, None, None]:
        """Unless the file is `whole`, its last frame is held back, as it may be half written."""
        video = self._open()
        try:
            if not self.count:
                self._cadence = Cadence(stated_period(video))
            elif not self._seek(video):
                video.release()
                video = self._open()
            held = None
            for t in self._times(video):
                if t <= self._given:
                    continue
                if whole:
                    yield self._give(partial(self._retrieve, video), t)
                    continue
                if held is not None:
                    yield self._give(partial(np.asarray, held[0]), held[1])
                held = self._retrieve(video), t
        finally:
            video.release()

    def _open(self) -> cv2.VideoCapture:
        # An absolute path keeps FFmpeg from reading "12:30.mp4" as a protocol.
        name = self.source if _is_url(self.source) else str(Path(self.source).absolute())
        # Left alone, the decoder starts a thread for each core. OpenCV 4.6 cannot be told otherwise.
        threads = [cv2.CAP_PROP_N_THREADS, cv2.getNumThreads()] if hasattr(cv2, "CAP_PROP_N_THREADS") else []
        video = cv2.VideoCapture(name, cv2.CAP_FFMPEG, threads)
        if past_limit(video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)):
            raise InputError(f"the video is past the limit of {PICTURE_LIMIT}: scale it down")
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, float(self._rotate == "auto"))
        return video

    def _seek(self, video: cv2.VideoCapture) -> bool:
        """Skip most of what was given before. False if the file has no index good enough."""
        video.set(cv2.CAP_PROP_POS_MSEC, max(0.0, self._given - 1) * 1000)
        return video.grab() and 0 < video.get(cv2.CAP_PROP_POS_MSEC) / 1000 <= self._given

    def _times(self, video: cv2.VideoCapture) -> Generator[float, None, None]:
        """Grab each frame and give its time, which rises even where the container's does not."""
        t = last_stamp = None
        attempts = 1 if _is_url(self.source) else _MOST_FAILURES
        while any(video.grab() for _ in range(attempts)):
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if t is None or last_stamp is None:
                t = max(stamp, 0.0)
            elif stamp > t:
                t = stamp
            else:
                t += stamp - last_stamp if 0 < last_stamp < stamp else self._cadence.period
            last_stamp = stamp
            yield t

    def _give(self, load: Any, t: float) -> Capture:
        lost = self._cadence.lost(t - self._given) if self.count else 0
        self.count, self._given, self.end = self.count + 1, t, self._offset + t + self._cadence.period
        return Capture(load, self._offset + t, lost)

    def _retrieve(self, video: cv2.VideoCapture) -> Any:
        image = retrieve_rgb(video)
        turn = self._rotate
        if turn == "auto" and _TURNS_THE_WRONG_WAY and video.get(cv2.CAP_PROP_ORIENTATION_META) % 180:
            turn = 180
        return cv2.rotate(image, _TURNS[turn]) if image is not None and turn in _TURNS else image


def _is_url(name: str) -> bool:
    return re.match(r"[a-zA-Z][\w+.-]*://", name) is not None


def _find(name: str) -> list[str]:
    if _is_url(name) or Path(name).exists():
        return [name]
    if found := glob.glob(name):  # noqa: PTH207 (Path.glob refuses absolute patterns)
        return sorted(found, key=natural_order)
    raise InputError(f"no file matches {name}: check the path")
