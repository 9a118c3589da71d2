"""Any recording or camera as a run of serialized messages, for the player."""

import re
import time
from collections.abc import Callable, Generator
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
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE, TopicChoice
from dense_armor_ros.recordings.bags.reader import is_bag, open_bag
from dense_armor_ros.recordings.recording import check_exists, frame_stream


class Played(NamedTuple):
    """A message, and when it is due in seconds on the recording's clock."""

    t: float
    type: str
    data: bytes


class Playback:
    """`source` is a recording, a camera's index or /dev path, or a URL. A `live` one sets its own pace."""

    def __init__(self, source: str, choice: TopicChoice, fps: float, warn: Callable[[str], None]) -> None:
        self._path, self._choice, self._warn = Path(source).expanduser(), choice, warn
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
            if not is_bag(self._path):
                self._stream = frame_stream(self._path, fps)

    def messages(self) -> Generator[Played, None, None]:
        """One pass. A bag keeps its stamps; other frames are stamped from when this object was made."""
        if self._stream is None:
            yield from self._from_bag()
            return
        played = False
        for frame in self._stream:
            if frame.array.size:
                header = Header.at(time.time() if self.live else self._origin + frame.t, "camera")
                yield Played(frame.t, IMAGE, image_message(header, _publishable(frame.array)))
                played = True
        if not played:
            raise InputError(f"none of the images in {self._path} can be decoded. Check the files.")

    def _from_bag(self) -> Generator[Played, None, None]:
        with open_bag(self._path) as bag:
            try:
                choice = self._choice.resolved(bag.topics)
            except InputError as error:
                raise InputError(f"{self._path}: {_in_parameters(str(error))}") from None
            for nanoseconds, topic, data in bag.messages(choice.names):
                if data:
                    yield Played(nanoseconds * 1e-9, bag.topics[topic].type, bytes(data))
            for problem in bag.problems:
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
    """`replay`'s advice on options, in the player's words."""
    advice = advice.replace(", once for each to merge, or --no-joints", "").replace(
        "--joint-topic", "joint_topics"
    )
    return advice.replace("--image-topic", "image_topic").replace("--odom-topic", "odom_topic")
