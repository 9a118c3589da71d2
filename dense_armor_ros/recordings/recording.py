"""Any recording, played into a monitor or a learner as if it were live."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages.decoder import ImageSample, MessageDecoder, Sink
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, TopicChoice
from dense_armor_ros.messages.video import VideoFrame
from dense_armor_ros.monitor.training.normal_work import Topics
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.bags.playout import NO_TIME_NS, play_out
from dense_armor_ros.recordings.bags.reader import Bag, is_bag, open_bag
from dense_armor_ros.recordings.footage import Footage, JointRow
from dense_armor_ros.recordings.sources import check_exists, footages, in_sequence, naming

if TYPE_CHECKING:
    from dense_armor_ros.monitor.monitor import Monitor

FOLDER_FPS = 30.0
_TICK = 0.1  # seconds between checks for silence, as a live node's timer makes them
_DISCOVERY = 5.0  # seconds in which a recorder that has just started may not yet hear a topic
_LATE_JOINTS = 1.0  # seconds; joints that start later than this get a note
_EVEN_TICKS = 600  # later ones in a gap spread out: a clock that jumps by years must not take years
OTHER_CLOCK_S = 86400.0  # an unread topic's message this far from the rest does not extend the bag


class Step(NamedTuple):
    """One verdict on a recording."""

    verdict: Verdict
    image: ImageSample | None  # None where the verdict is on the camera's silence
    arrival: float  # seconds on the recorder's clock


class Recording(ABC):
    """`frames` is the number to expect, if known. `notes` grows while it is read."""

    frames: int | None = None
    late_start = 0.0  # seconds that were recorded before the first image
    topics = Topics()  # those that are read
    _joints_pending = False  # whether the recorder may still be looking for a joint topic that it has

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

    def images(self, sink: Sink) -> Iterator[tuple[ImageSample, float]]:
        """Each image with its arrival time. The joints before it have gone to `sink`."""
        return ((image, arrival) for image, arrival in self.moments(sink) if image is not None)

    def judge(self, monitor: "Monitor") -> Iterator[Step]:
        """One step for each image, and more while the camera is silent."""
        for image, arrival in self.moments(monitor):
            monitor.await_joints(self._joints_pending)
            verdict = monitor.silence(arrival) if image is None else image.show_to(monitor, arrival)
            if verdict is not None:
                yield Step(verdict, image, arrival)

    def moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        """Each image with its arrival, and None as time passes. Raises InputError if none can be decoded."""
        decoded = False
        for image, arrival in self._moments(sink):
            decoded |= image is not None and image.picture is not None
            yield image, arrival
        if not decoded:
            reason = "; ".join(self.notes + self.problems) or "check that it is whole"
            raise InputError(f"none of its images can be decoded: {reason}")


class _BagRecording(Recording):
    def __init__(self, bag: Bag, choice: TopicChoice) -> None:
        super().__init__()
        self._bag = bag
        self._choice = choice.resolved(bag.topics)
        self.topics = Topics(self._choice.image, self._choice.joints, self._choice.odometry)
        self.frames = bag.topics[self._choice.image].messages
        if choice.joint_csv and not self._choice.joints:
            self.notes.append(
                "--joint-csv is for videos and image folders: a bag's joints must be in a topic"
            )

    @property
    def sources(self) -> str:
        choice = self._choice
        odometry = f", odometry {choice.odometry}" if choice.odometry else ""
        return f"images {choice.image}, joints {' '.join(choice.joints) or 'none'}{odometry}"

    @property
    def problems(self) -> list[str]:
        return self._bag.problems

    def _moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        decoder, image, odometry = MessageDecoder(sink), self._choice.image, self._choice.odometry
        compressed = self._bag.topics[image].type == COMPRESSED_IMAGE
        # Topics that are not read also tell for how long the camera should have been heard.
        start, end = self._bag.span()
        tick, arrival, seen = None, end, False
        unheard = set(self._choice.names) - {image}
        for nanoseconds, topic, data in play_out(self._bag, self._choice, self.notes.append):
            arrival = nanoseconds * 1e-9
            if tick is None:
                start = (
                    start if start > NO_TIME_NS * 1e-9 and 0 <= arrival - start < OTHER_CLOCK_S else arrival
                )
                tick = start + _DISCOVERY
            if topic in unheard and arrival - start > _LATE_JOINTS:
                self.notes.append(
                    f"{topic} starts after {arrival - start:.1f} s, so its joints are unchecked until then"
                )
            unheard.discard(topic)
            self._joints_pending = bool(unheard) and arrival - start < _DISCOVERY
            if tick <= arrival:
                tick = yield from _ticks(tick, arrival)
            if topic == image or isinstance(data, VideoFrame):
                if not seen:
                    seen, self.late_start = True, arrival - start
                tick = arrival + _TICK
                yield decoder.decode(data, compressed), arrival
                self.notes += decoder.take_notes()
            elif topic == odometry:
                decoder.odometry(data, arrival, topic)
            else:
                decoder.joints(data, arrival, topic)
        if tick is not None and end - arrival < OTHER_CLOCK_S:
            yield from _ticks(tick, end)
        self.notes += decoder.take_notes()
        if decoder.unusable:
            self.notes.append(f"unusable messages: {decoder.unusable}")


class _FootageRecording(Recording):
    def __init__(self, parts: Iterator[Footage]) -> None:
        super().__init__()
        self._first = next(parts)
        self._parts = itertools.chain([self._first], parts)
        self._problems: list[str] = []
        self.frames = self._first.count

    @property
    def sources(self) -> str:
        return self._first.sources

    @property
    def problems(self) -> list[str]:
        return self._problems

    def _moments(self, sink: Sink) -> Iterator[tuple[ImageSample | None, float]]:
        decoder, unreadable, tick = MessageDecoder(sink), 0, math.inf
        for item in in_sequence(self._parts, self.notes, self._problems):
            if isinstance(item, JointRow):
                decoder.joints(item.message(), item.t)
                continue
            if item.dropped:
                yield from _ticks(tick, item.t)
            tick = item.t + _TICK
            height, width = item.array.shape[:2]
            unreadable += not item.array.size
            picture = Picture(item.array, (width, height)) if item.array.size else None
            yield ImageSample(Header.at(item.t, "camera"), picture), item.t
        self.notes += decoder.take_notes()
        if unreadable:
            self.notes.append(f"unreadable images: {unreadable}")


def _ticks(first: float, last: float) -> Generator[tuple[None, float], None, float]:
    """Times from `first` to within a tick of `last` at which to look for silence. Returns the next one."""
    tick = first
    while tick <= last:
        yield None, tick
        tick = max(tick + _TICK, min(tick + (tick - first) / _EVEN_TICKS, last))
    return tick


@contextmanager
def open_recording(
    path: str | Path, choice: TopicChoice | None = None, fps: float = FOLDER_FPS
) -> Iterator[Recording]:
    """Open a bag, a video, an image folder or LeRobot data. An InputError in the block comes to name it."""
    path, choice = Path(path).expanduser(), choice or TopicChoice()
    with naming(path):
        check_exists(path)
        if is_bag(path):
            with open_bag(path) as bag:
                yield _BagRecording(bag, choice)
        else:
            yield _FootageRecording(footages(path, choice, fps))
