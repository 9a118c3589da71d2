"""Any recording, played into a monitor or a learner as if it were live."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages.decoder import ImageSample, MessageDecoder, Sink
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, TopicChoice
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.bags.reader import Bag, is_bag, open_bag

if TYPE_CHECKING:
    from dense_armor_ros.frames.stream import VideoStream
    from dense_armor_ros.monitor.monitor import Monitor

FOLDER_FPS = 30.0
_TICK = 0.1  # seconds between checks for silence, as a live node's timer makes them
_DISCOVERY = 5.0  # seconds in which a recorder that has just started may not yet hear the camera
_EVEN_TICKS = 600  # later ones in a gap spread out: a clock that jumps by years must not take years
_OTHER_CLOCK = 86400.0  # seconds; an unread topic's message this far from the rest does not extend the bag


class Step(NamedTuple):
    """One verdict on a recording."""

    verdict: Verdict
    shot: ImageSample | None  # None where the verdict is on the camera's silence
    arrival: float  # seconds on the recorder's clock


class Recording(ABC):
    """`frames` is the number to expect, if known. `notes` grows while it is read."""

    frames: int | None = None
    late_start = 0.0  # seconds that were recorded before the first image

    def __init__(self) -> None:
        self.notes: list[str] = []

    @property
    @abstractmethod
    def sources(self) -> str:
        """What is read, in words."""

    @property
    @abstractmethod
    def problems(self) -> list[str]:
        """Why the recording may be partial. Complete once it is read."""

    @abstractmethod
    def _moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        """Each image with its arrival, and None as time passes. Joints go to `sink` meanwhile."""

    def shots(self, sink: Sink) -> Iterator[tuple[ImageSample, float]]:
        """Each image with its arrival time. The joints before it have gone to `sink`."""
        return ((shot, arrival) for shot, arrival in self._checked(sink) if shot is not None)

    def judge(self, monitor: "Monitor") -> Iterator[Step]:
        """One step for each image, and more while the camera is silent."""
        for shot, arrival in self._checked(monitor):
            verdict = monitor.silence(arrival) if shot is None else shot.show_to(monitor, arrival)
            if verdict is not None:
                yield Step(verdict, shot, arrival)

    def _checked(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        decoded = False
        for shot, arrival in self._moments(sink):
            decoded |= shot is not None and shot.picture is not None
            yield shot, arrival
        if not decoded:
            reason = "; ".join(self.notes + self.problems) or "check that it is whole"
            raise InputError(f"none of its images can be decoded: {reason}")


class _BagRecording(Recording):
    def __init__(self, bag: Bag, choice: TopicChoice) -> None:
        super().__init__()
        self._bag = bag
        self._choice = choice.resolved(bag.topics)
        self.frames = bag.topics[self._choice.image].messages

    @property
    def sources(self) -> str:
        choice = self._choice
        odometry = f", odometry {choice.odometry}" if choice.odometry else ""
        return f"images {choice.image}, joints {' '.join(choice.joints) or 'none'}{odometry}"

    @property
    def problems(self) -> list[str]:
        return self._bag.problems

    def _moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        intake, image, odometry = MessageDecoder(sink), self._choice.image, self._choice.odometry
        compressed = self._bag.topics[image].type == COMPRESSED_IMAGE
        # Topics that are not read also tell for how long the camera should have been heard.
        start, end = self._bag.span()
        tick, arrival, seen = None, end, False
        for nanoseconds, topic, data in self._bag.messages(self._choice.names):
            arrival = nanoseconds * 1e-9
            if tick is None:
                start = start if 0 <= arrival - start < _OTHER_CLOCK else arrival
                tick = start + _DISCOVERY
            if tick <= arrival:
                tick = yield from _ticks(tick, arrival)
            if topic == image:
                if not seen:
                    seen, self.late_start = True, arrival - start
                tick = arrival + _TICK
                yield intake.decode(data, compressed), arrival
                self.notes += intake.take_notes()
            elif topic == odometry:
                intake.odometry(data, arrival, topic)
            else:
                intake.joints(data, arrival, topic)
        if tick is not None and end - arrival < _OTHER_CLOCK:
            yield from _ticks(tick, end)
        self.notes += intake.take_notes()
        if intake.unusable:
            self.notes.append(f"unusable messages: {intake.unusable}")


class _FrameRecording(Recording):
    def __init__(self, path: Path, fps: float) -> None:
        super().__init__()
        self._stream = frame_stream(path, fps)
        self.frames = len(self._stream) if isinstance(self._stream, Sized) else _stated_frames(path)
        self._passed = 0

    @property
    def sources(self) -> str:
        return "images only"

    @property
    def problems(self) -> list[str]:
        # Some containers state only a duration, so the count is an estimate.
        short = self.frames and 0 < self._passed < 0.95 * self.frames - 2
        return [f"it ends after {self._passed} of {self.frames} frames"] if short else []

    def _moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        unreadable, tick = 0, math.inf
        for frame in self._stream:
            if frame.dropped:
                yield from _ticks(tick, frame.t)
            tick = frame.t + _TICK
            height, width = frame.array.shape[:2]
            self._passed += 1 + frame.dropped
            unreadable += not frame.array.size
            picture = Picture(frame.array, (width, height)) if frame.array.size else None
            yield ImageSample(Header.at(frame.t, "camera"), picture), frame.t
        if unreadable:
            self.notes.append(f"unreadable images: {unreadable}")


def _ticks(first: float, last: float) -> Generator[tuple[None, float], None, float]:
    """Times from `first` to within a tick of `last` at which to look for silence. Returns the next one."""
    tick = first
    while tick <= last:
        yield None, tick
        tick = max(tick + _TICK, min(tick + (tick - first) / _EVEN_TICKS, last))
    return tick


def _stated_frames(video: Path) -> int | None:
    capture = cv2.VideoCapture(str(video.absolute()), cv2.CAP_FFMPEG)
    count = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    codec = int(capture.get(cv2.CAP_PROP_FOURCC))
    opened = capture.isOpened()
    capture.release()
    # FFmpeg plays a text file as a film of its letters.
    if not opened or codec == int.from_bytes(b"ansi", "little"):
        raise InputError("it is not a readable recording. Give a bag, a whole video or a folder of images.")
    return int(count) if count > 0 else None


def check_exists(path: Path) -> None:
    try:
        path.stat()
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}. Check the path.") from None


def frame_stream(path: Path, fps: float = FOLDER_FPS) -> "VideoStream":
    """A video, or an image folder taken at `fps`, as colour frames."""
    if path.is_dir():
        from dense_armor_ros.frames.folder import ImageFolderStream, image_files

        if not image_files(path):
            raise InputError(f"{path} holds neither a bag nor images. Name each recording, as in {path}/*")
        return ImageFolderStream(path, fps=fps, gray=False, dtype=None)
    from dense_armor_ros.frames.video_file import VideoFileStream

    return VideoFileStream(path, gray=False, dtype="uint8")


@contextmanager
def open_recording(
    path: str | Path, choice: TopicChoice | None = None, fps: float = FOLDER_FPS
) -> Iterator[Recording]:
    """Open a bag, a video or an image folder. An InputError in the block comes to name the recording."""
    path, choice = Path(path).expanduser(), choice or TopicChoice()
    try:
        check_exists(path)
        if is_bag(path):
            with open_bag(path) as bag:
                yield _BagRecording(bag, choice)
        else:
            yield _FrameRecording(path, fps)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check permissions and free space.") from error
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
