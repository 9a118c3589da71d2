"""One saved stretch of alarms: its bag, and each alarm's snapshot and line in the log."""

import math
import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dense_armor_ros.events.folder import snapshot_path
from dense_armor_ros.events.log import LogLine, event_row
from dense_armor_ros.events.snapshot import snapshot_jpeg
from dense_armor_ros.files.atomic import MANIFEST, replacing
from dense_armor_ros.messages.standard import read_picture
from dense_armor_ros.monitor.events import Event
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.bags.writer import GrowingBag

MARGIN_SECONDS = 5.0  # saved before and after each alarm
LONGEST_ALARM_SECONDS = 30.0  # of a longer one, only the start is saved
_CHECKPOINT_SECONDS = 0.5  # the most that a killed node loses of an event


class Record(NamedTuple):
    """A message as it goes into the bag."""

    topic: str
    type: str
    arrival: float
    data: bytes


@dataclass
class SavedAlarm:
    """An event, the arrival of its first and last verdict, and its worst moment."""

    event: Event
    first: float
    last: float
    worst: Verdict
    image: bytes  # a CompressedImage
    time: datetime = field(default_factory=lambda: datetime.now().astimezone())
    line: LogLine | None = None
    pictured: Verdict | None = None  # what the snapshot on disk shows


class Clip:
    """Streams messages into a bag. The bag, the snapshots and the log are kept readable meanwhile."""

    def __init__(self, path: Path) -> None:
        self.alarms: list[SavedAlarm] = []
        self.size = 0
        self.path = path
        self._bag = GrowingBag(path)
        self._checkpoint_due = -math.inf
        files = (f"{path.name}.db3", f"{path.name}.db3-journal", "metadata.yaml")
        (path / MANIFEST).write_bytes(b"\0".join(map(os.fsencode, files)))

    @property
    def until(self) -> float:
        """The arrival time at which the clip is complete, unless its alarm goes on."""
        return min(self.alarms[-1].last, self.alarms[-1].first + LONGEST_ALARM_SECONDS) + MARGIN_SECONDS

    def write(self, record: Record) -> None:
        self._bag.write(record.topic, record.type, round(record.arrival * 1e9), record.data)
        self.size += len(record.data) * 11 // 10 + 50  # with the database's own share

    def checkpoint(self, arrival: float) -> None:
        """Put what there is on disk: at once for a new alarm, else every `_CHECKPOINT_SECONDS`."""
        if arrival >= self._checkpoint_due or self.alarms[-1].line is None:
            self._checkpoint_due = arrival + _CHECKPOINT_SECONDS
            self._bag.commit()
            self._describe_alarms()

    def finish(self) -> None:
        self._bag.close()
        self._describe_alarms()

    def abandon(self) -> None:
        self._bag.abort()

    def _describe_alarms(self) -> None:
        for number, alarm in enumerate(self.alarms, 1):
            snapshot = snapshot_path(self.path, number)
            if alarm.pictured is not alarm.worst:
                alarm.pictured = alarm.worst
                with replacing(snapshot) as fresh:
                    pixels = read_picture(alarm.image, compressed=True).pixels
                    fresh.write_bytes(snapshot_jpeg(pixels, alarm.worst))
            when = alarm.time.isoformat(timespec="seconds")
            alarm.line = alarm.line or LogLine(self.path.parent)
            alarm.line.write(event_row(alarm.event, self.path.name, when, snapshot.name))
