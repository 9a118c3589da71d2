"""One saved stretch of alarms: its bag, and each alarm's snapshot and line in the log."""

import contextlib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.events.folder import snapshot_path
from dense_armor_ros.events.log import append_event
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.messages.standard import read_picture
from dense_armor_ros.monitor.events import Event
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.bags.writer import writing_bag
from dense_armor_ros.render.verdict_overlay import VerdictOverlay

MARGIN_SECONDS = 5.0  # saved before and after each alarm
LONGEST_ALARM_SECONDS = 30.0  # of a longer one, only the start is saved
LOG_NAME = "events.csv"


class Record(NamedTuple):
    """A message as it goes into the bag."""

    topic: str
    type: str
    arrival: float
    data: bytes


@dataclass
class Alarm:
    """An event, the arrival of its first and last verdict, and its worst moment."""

    event: Event
    first: float
    last: float
    worst: Verdict
    image: bytes  # a CompressedImage
    time: datetime = field(default_factory=lambda: datetime.now().astimezone())


class Clip:
    """Streams messages into a bag. Nothing appears under its name until `finish`."""

    def __init__(self, path: Path) -> None:
        self.alarms: list[Alarm] = []
        self.size = 0
        self._path = path
        self._stack = contextlib.ExitStack()
        self._write = self._stack.enter_context(writing_bag(path))

    @property
    def until(self) -> float:
        """The arrival time at which the clip is complete, unless its alarm goes on."""
        return min(self.alarms[-1].last, self.alarms[-1].first + LONGEST_ALARM_SECONDS) + MARGIN_SECONDS

    def write(self, record: Record) -> None:
        self._write(record.topic, record.type, round(record.arrival * 1e9), record.data)
        self.size += len(record.data) * 11 // 10 + 50  # with the database's own share

    def finish(self) -> None:
        self._stack.close()
        for number, alarm in enumerate(self.alarms, 1):
            snapshot = snapshot_path(self._path, number)
            picture = VerdictOverlay().draw(_pixels(alarm.image), alarm.worst)
            with replacing(snapshot) as fresh:
                fresh.write_bytes(cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())
            when = alarm.time.isoformat(timespec="seconds")
            append_event(self._path.with_name(LOG_NAME), alarm.event, self._path.name, when, snapshot.name)

    def abandon(self, error: Exception) -> None:
        with contextlib.suppress(Exception):
            self._stack.__exit__(type(error), error, error.__traceback__)


def _pixels(image: bytes) -> np.ndarray:
    return read_picture(image, compressed=True).pixels
