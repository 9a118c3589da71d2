"""Serialized messages in, calls on a monitor or learner out: the path that live and replay share."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes, Picture
from dense_armor_ros.messages import standard
from dense_armor_ros.messages.odometry import BaseSpeed, read_odometry
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.video import VideoFrame
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE
from dense_armor_ros.notes import Notes

SAMPLE_PERIOD = 0.01  # seconds; joints faster than this add nothing to a camera's view of them
_BURST = 3  # samples that may come at once, so that two slow publishers of one joint are both heard
_NAMES_START = 12  # bytes of preamble and stamp
_MAX_PUBLISHERS = 64
_MAX_NOTES = 20
_RIVAL_WINDOW, _RIVAL_RETURNS = 64, 3  # within this many images, a frame_id comes back this often


class Sink(Protocol):
    """A `Monitor` or a `Learner`."""

    def add_joints(
        self,
        names: tuple[str, ...],
        positions: Sequence[float],
        velocities: Sequence[float],
        stamp: float,
        arrival: float,
        source: str = "",
    ) -> None: ...

    def add_odometry(
        self, forward: float, sideways: float, turn: float, stamp: float, arrival: float, source: str = ""
    ) -> None: ...

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> Any: ...


class ImageSample(NamedTuple):
    """One image as it came in."""

    header: Header
    picture: Picture | None  # None if it could not be decoded
    jpeg: Bytes | None = None  # the message, where `picture` was decoded at a reduced size

    def show_to(self, sink: Sink, arrival: float) -> Any:
        """Have a monitor judge it, or a learner learn it."""
        if self.picture is None:
            return sink.process(None, self.header.stamp, arrival)
        return sink.process(self.picture.pixels, self.header.stamp, arrival, depth=self.picture.depth)

    def full_pixels(self) -> np.ndarray | None:
        """The image at its own size, for display."""
        if self.jpeg is not None:
            return standard.read_picture(self.jpeg, compressed=True).pixels
        return None if self.picture is None else self.picture.pixels


@dataclass
class _Pace:
    """Lets through one publisher's messages at `SAMPLE_PERIOD` on average."""

    stamp: float = 0.0
    arrival: float = 0.0
    credit: float = _BURST

    def admits(self, stamp: float, arrival: float) -> bool:
        # Stamps come first: a live node takes many messages at one arrival time.
        elapsed = abs(stamp - self.stamp) or abs(arrival - self.arrival)
        self.stamp, self.arrival = stamp, arrival
        self.credit += elapsed / SAMPLE_PERIOD
        if self.credit < 1:
            return False
        self.credit = min(self.credit, _BURST) - 1
        return True


class _JointLayout(NamedTuple):
    """How one publisher's `JointState` starts. Comparing bytes spares parsing the names each time."""

    head: bytes
    names: tuple[str, ...]
    pace: _Pace


class _RivalCameras:
    """Notices two cameras on one topic, by frame_ids that take turns."""

    def __init__(self) -> None:
        self._count = 0
        self._last = self._before = ""
        self._returns = deque([-_RIVAL_WINDOW], maxlen=_RIVAL_RETURNS)

    def check(self, frame_id: str) -> None:
        self._count += 1
        if frame_id != self._last:
            if frame_id == self._before:
                self._returns.append(self._count)
            self._last, self._before = frame_id, self._last
        if self._count - self._returns[0] < _RIVAL_WINDOW:
            names = " and ".join(sorted(repr(name[:60]) for name in (self._last, self._before)))
            raise InputError(f"two cameras publish on one topic, as {names}. Give each its own topic.")


class MessageDecoder:
    """Parses messages for `sink`. One that cannot be used is counted and noted, and raises nothing."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        # A pipeline asks for more than a monitor does.
        self._least_size = getattr(sink, "least_size", LEAST_SIZE)
        self._add_efforts = getattr(sink, "add_efforts", None)
        self.unusable = 0
        self._layouts: dict[tuple[str, int], _JointLayout] = {}  # by topic and message length
        self._paces: dict[tuple[str, frozenset[str]], _Pace] = {}
        self._bases: dict[str, BaseSpeed] = defaultdict(BaseSpeed)
        self._cameras = _RivalCameras()
        self._notes = Notes(_MAX_NOTES)

    def joints(self, data: Bytes, arrival: float, source: str = "") -> None:
        """Take a `JointState` from the topic `source`."""
        try:
            head, names, pace = self._layout(data, source)
            stamp = standard.read_stamp(data)
            if not names or not pace.admits(stamp, arrival):
                return
            positions, velocities = standard.read_joint_values(data, _NAMES_START + len(head), len(names))
            if self._add_efforts:
                self._add_efforts(standard.read_efforts(data, _NAMES_START + len(head), len(names)))
            self.sink.add_joints(names, positions, velocities, stamp, arrival, source)
        except InputError as error:
            self._refuse(error)

    def odometry(self, data: Bytes, arrival: float, source: str = "") -> None:
        """Take an `Odometry` from the topic `source`."""
        try:
            stamp = standard.read_stamp(data)
            if self._pace(source, ()).admits(stamp, arrival):
                base = self._bases[source]
                self.sink.add_odometry(
                    *base.twist(*read_odometry(data), stamp, arrival), stamp, arrival, source
                )
                if base.from_pose:
                    self._note(f"the twist on {source or 'odom'} is not filled in: speeds come from its pose")
        except InputError as error:
            self._refuse(error)

    def decode(self, data: Bytes | VideoFrame, compressed: bool) -> ImageSample:
        """Decode an `Image`, a `CompressedImage` or a video's frame, no larger than the monitor needs it."""
        header = Header()
        try:
            header = data.header if isinstance(data, VideoFrame) else standard.read_header(data)
            self._cameras.check(header.frame_id)
            if isinstance(data, VideoFrame):
                return ImageSample(header, data.picture())
            picture = standard.read_picture(data, compressed, self._least_size)
        except InputError as error:
            self._refuse(error)
            return ImageSample(header, None)
        return ImageSample(header, picture, data if picture.pixels.shape[1] < picture.size[0] else None)

    def take_notes(self) -> list[str]:
        """What to tell the user of unusable messages; each reason once."""
        return self._notes.take()

    def _layout(self, data: Bytes, source: str) -> _JointLayout:
        layout = self._layouts.get((source, len(data)))
        if layout is None or bytes(data[_NAMES_START : _NAMES_START + len(layout.head)]) != layout.head:
            names, end = standard.read_joint_names(data)
            if len(self._layouts) >= _MAX_PUBLISHERS:
                self._layouts.clear()
            layout = _JointLayout(bytes(data[_NAMES_START:end]), names, self._pace(source, names))
            self._layouts[source, len(data)] = layout
        return layout

    def _pace(self, source: str, names: tuple[str, ...]) -> _Pace:
        key = (source, frozenset(names))
        if key not in self._paces:
            if len(self._paces) >= _MAX_PUBLISHERS:
                self._paces.clear()
            self._paces[key] = _Pace()
        return self._paces[key]

    def _refuse(self, error: InputError) -> None:
        self.unusable += 1
        self._note(f"skipping messages: {error}")

    def _note(self, text: str) -> None:
        self._notes.add(text, key="".join(letter for letter in text if not letter.isdigit()))
