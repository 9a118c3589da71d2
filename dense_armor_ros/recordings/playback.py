"""Any recording or camera as a run of serialized messages, for the player."""

import re
import time
from collections.abc import Callable, Generator, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.camera import CameraStream
from dense_armor_ros.frames.frame import to_dtype
from dense_armor_ros.frames.stream import VideoStream
from dense_armor_ros.frames.video_file import VideoFileStream
from dense_armor_ros.messages.packing import compressed_message
from dense_armor_ros.messages.standard import Header, image_message, read_header, read_picture
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE, JOINT_STATE, TopicChoice
from dense_armor_ros.messages.video import VideoFrame
from dense_armor_ros.recordings.bags.playout import play_out
from dense_armor_ros.recordings.bags.reader import is_bag, open_bag
from dense_armor_ros.recordings.footage import Footage, JointRow
from dense_armor_ros.recordings.sources import check_exists, footages, in_sequence, naming, with_episodes

_MAX_NOTES = 100
# `replay`'s options, in the player's words
_PARAMETERS = {
    ", once for each to merge, or --no-joints": "",
    ", or --no-joints": "",
    "--joint-topic": "joint_topics",
    "--image-topic": "image_topic",
    "--camera": "image_topic",
    "--odom-topic": "odom_topic",
    "--joint-csv": "joint_csv",
    "--episodes": "episodes",
    "--fps": "fps",
}


class Played(NamedTuple):
    """A message, and when it is due in seconds on the recording's clock."""

    t: float
    type: str
    data: bytes


class Playback:
    """`source` is a recording, a camera's index or /dev path, or a URL. A `live` one sets its own pace."""

    def __init__(self, source: str, choice: TopicChoice, fps: float, warn: Callable[[str], None]) -> None:
        self._path, self._choice, self._fps = Path(source).expanduser(), choice, fps
        self._warn = lru_cache(_MAX_NOTES)(lambda note: warn(_in_parameters(note)))  # each is said once
        self._origin = time.time()
        self._stream: VideoStream | None = None
        self.live = False
        if re.match(r"\w+://", source):
            self._stream = VideoFileStream(source, gray=False, dtype="uint8")
            self.live = not source.startswith(("http", "file"))
        elif source.startswith("/dev/") or (source.isdecimal() and not self._path.exists()):
            device = int(source) if source.isdecimal() else source
            self._stream, self.live = CameraStream(device, fps, size=None, gray=False, dtype="uint8"), True
        else:
            check_exists(self._path)

    def messages(self) -> Generator[Played, None, None]:
        """One pass. A bag keeps its stamps; other frames are stamped from when this object was made."""
        try:
            if self._stream is not None:
                yield from self._from_footage([Footage(self._stream.__iter__)])
                return
            with naming(self._path):
                with_episodes([self._path], self._choice, self._warn)
                if is_bag(self._path):
                    yield from self._from_bag()
                else:
                    yield from self._from_footage(footages(self._path, self._choice, self._fps))
        except InputError as error:
            raise InputError(_in_parameters(str(error))) from None

    def _from_footage(self, parts: Iterable[Footage]) -> Generator[Played, None, None]:
        played, notes, problems = False, list[str](), list[str]()
        for item in in_sequence(parts, notes, problems):
            while notes:
                self._warn(notes.pop(0))
            if isinstance(item, JointRow):
                yield Played(item.t, JOINT_STATE, item.message(self._origin))
            elif item.array.size:
                header = Header.at(time.time() if self.live else self._origin + item.t, "camera")
                yield Played(item.t, IMAGE, image_message(header, _publishable(item.array)))
                played = True
        if not played:
            raise InputError(f"none of the images in {self._path} can be decoded. Check the files.")
        self._warn_of(problems)

    def _from_bag(self) -> Generator[Played, None, None]:
        with open_bag(self._path) as bag:
            for nanoseconds, topic, data in play_out(bag, self._choice.resolved(bag.topics), self._warn):
                if isinstance(data, VideoFrame):
                    try:
                        yield Played(
                            nanoseconds * 1e-9, IMAGE, image_message(data.header, data.picture().pixels)
                        )
                    except InputError as error:
                        self._warn(f"skipping images: {error}")
                elif data:
                    yield Played(nanoseconds * 1e-9, bag.topics[topic].type, bytes(data))
            self._warn_of(bag.problems)

    def _warn_of(self, problems: list[str]) -> None:
        for problem in problems:
            self._warn(f"the recording is partial: {problem}")


def as_type(message: Played, wanted: str) -> bytes:
    """An image raw or compressed, whichever way it was recorded. Raises InputError if it is damaged."""
    if message.type == wanted:
        return message.data
    header, picture = read_header(message.data), read_picture(message.data, message.type == COMPRESSED_IMAGE)
    return image_message(header, picture.pixels) if wanted == IMAGE else compressed_message(header, picture)


def _publishable(rgb: np.ndarray) -> np.ndarray:
    """Thermal and depth files are read as colour, but are one channel on a topic."""
    if rgb.dtype == np.uint8:
        return rgb
    if np.array_equal(rgb[..., 1:], rgb[..., :2], equal_nan=True):
        return rgb[..., 0]
    return to_dtype(rgb, "uint16")


def _in_parameters(advice: str) -> str:
    for option, parameter in _PARAMETERS.items():
        advice = advice.replace(option, parameter)
    return advice
