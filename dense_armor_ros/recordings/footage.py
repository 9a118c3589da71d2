"""Frames with a table of joints: what videos, image folders and LeRobot episodes have in common."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.folder import ImageFolderStream
from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.frames.video_file import VideoFileStream
from dense_armor_ros.messages.standard import Header, joint_state_message
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.recordings.image_series import one_camera, stamps_in_names
from dense_armor_ros.recordings.joint_table import JointTable, read_joint_table, table_path

_SLACK_S, _SLACK_SHARE = 1.0, 0.1  # by this much a table and its pictures may differ in length
_MOST_OVERRUN = 10.0  # a table that is more times as long as its video has another unit
_SLOWEST_PERIOD_S = 2.0  # rows further apart are likelier in milliseconds
_UNIT_ADVICE = "If its time is not in seconds, name the column t_ms, t_us or t_ns"


class JointRow(NamedTuple):
    t: float
    names: tuple[str, ...]
    positions: list[float]

    def message(self, origin: float = 0.0) -> bytes:
        return joint_state_message(Header.at(origin + self.t), self.names, self.positions)


@dataclass
class Footage:
    """`frames()` starts anew at each call, on the table's clock. `count` is their number, if it is known."""

    frames: Callable[[], Iterable[Frame]]
    count: int | None = None
    table: JointTable | None = None
    sources: str = "images only"
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why it may be partial; complete once it is read

    def in_order(self) -> Iterator[Frame | JointRow]:
        """Each frame, after the rows up to its time."""
        table, passed, row = self.table, 0, 0
        for frame in self.frames():
            if table is not None:
                if not passed:
                    row = max(int(np.searchsorted(table.times, frame.t - _SLACK_S)) - 1, 0)
                # A row that differs from the frame's time only by rounding belongs to it.
                while row < len(table.times) and (t := float(table.times[row])) < frame.t + 1e-3:
                    yield JointRow(min(t, frame.t), table.names, table.positions[row].tolist())
                    row += 1
            passed += 1 + frame.dropped
            yield frame
        # Some containers state only a duration, so the count is an estimate.
        if self.count and 0 < passed < 0.95 * self.count - 2:
            self.problems.append(f"it ends after {passed} of {self.count} frames")


def open_footage(path: Path, choice: TopicChoice, fps: float) -> Footage:
    """A video, or an image folder taken at `fps`, as colour frames."""
    notes: list[str] = []
    files = one_camera(path, choice.image, notes.append) if path.is_dir() else []
    if files:
        images = ImageFolderStream(files, fps=fps, gray=False, dtype=None)
        footage = Footage(lambda: _of_one_type(images), len(files), notes=notes)
    else:
        count, fps = _stated_length(path)
        footage = Footage(VideoFileStream(path, gray=False, dtype="uint8").__iter__, count)
    csv = table_path(path)
    if choice.joint_csv:
        if not csv.is_file():
            raise InputError(f"--joint-csv finds no {csv}. Give the table of joints that name.")
        _join(footage, read_joint_table(csv, footage.notes.append), csv.name, fps, files)
    elif choice.find_joints and csv.is_file():
        footage.notes.append(f"if {csv.name} holds the joints, read them with --joint-csv")
    return footage


def _join(footage: Footage, table: JointTable, name: str, fps: float, files: list[Path]) -> None:
    """Put the frames and the table on one clock, which starts at the first frame."""
    times, count = table.times, footage.count or 0
    span, duration = times[-1] - times[0], (count - 1) / fps if count and fps else math.nan
    origin, stamps = 0.0, stamps_in_names(files, times[0], times[-1]) if files else None
    if stamps is None and count == len(times) and span > 0:
        plausible = span / (count - 1) <= _SLOWEST_PERIOD_S if files else 0.4 < span / duration < 2.5
        stamps = times if plausible else None
    slack = max(_SLACK_S, _SLACK_SHARE * duration)
    if stamps is not None:
        origin, duration, frames = stamps[0], stamps[-1] - stamps[0], footage.frames
        footage.frames = lambda: _restamped(frames(), stamps - origin)
    elif not files and times[0] <= _SLACK_S and duration + slack < span < _MOST_OVERRUN * duration:
        footage.notes.append(f"{name} is longer than the video: its time 0 is taken as the first frame")
    elif span > duration + slack or (span < duration - slack and (files or span < 0.1 * duration)):
        advice = "Set --fps" if files else "Cut both to the same stretch"
        raise InputError(
            f"{name} covers {span:.1f} s, and the pictures {duration:.1f} s at {fps:g} a second. "
            f"{advice}. {_UNIT_ADVICE}."
        )
    elif abs(times[0]) > _SLACK_S and not -slack < times[0] < times[-1] < duration + slack:
        origin = times[0]
        footage.notes.append(f"{name} starts at {origin:.3f} s: its first row is taken as the first frame")
    footage.table = table._replace(times=times - origin)
    footage.sources = f"joints {name} ({len(table.names)} columns)"
    first, last = times[0] - origin, times[-1] - origin
    if first > _SLACK_S or last < duration - _SLACK_S:
        footage.problems.append(f"{name} covers only {first:.1f} to {last:.1f} s of its {duration:.1f} s")


def _restamped(frames: Iterable[Frame], stamps: np.ndarray) -> Iterator[Frame]:
    period = stamps[-1] / max(len(stamps) - 1, 1)
    times = itertools.chain(stamps.tolist(), itertools.count(float(stamps[-1] + period), float(period)))
    return (Frame(frame.array, t) for frame, t in zip(frames, times, strict=False))


def _of_one_type(images: ImageFolderStream) -> Iterator[Frame]:
    """Colour and depth files whose names are alike show only in their samples."""
    first: tuple[Path, np.dtype] | None = None
    for file, frame in zip(images.files, images, strict=True):
        if frame.array.size:
            first = first or (file, frame.array.dtype)
            if frame.array.dtype != first[1]:
                raise InputError(
                    f"{first[0].name} is {first[1]} and {file.name} is {frame.array.dtype}, as colour and "
                    "depth are. Give each kind its own folder."
                )
        yield frame


def _stated_length(video: Path) -> tuple[int | None, float]:
    """The number of frames and their rate, as the container states them."""
    capture = cv2.VideoCapture(str(video.absolute()), cv2.CAP_FFMPEG)
    count, fps = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
    codec = int(capture.get(cv2.CAP_PROP_FOURCC))
    opened = capture.isOpened()
    capture.release()
    # FFmpeg plays a text file as a film of its letters.
    if not opened or codec == int.from_bytes(b"ansi", "little"):
        raise InputError("it is not a readable recording. Give a bag, a whole video or a folder of images.")
    return int(count) if count > 0 else None, fps
