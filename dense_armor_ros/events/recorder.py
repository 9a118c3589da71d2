"""Saves each alarm with the seconds around it, in a thread that detection never waits for."""

import dataclasses
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dense_armor_ros.events.clip import LONGEST_ALARM_SECONDS, MARGIN_SECONDS, Clip, Record, SavedAlarm
from dense_armor_ros.events.folder import EventFolder
from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.packing import compressed_message, shrunk
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, JOINT_STATE
from dense_armor_ros.monitor.events import EventFinder
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.bags.writer import check_rosbags

MAX_WAITING_BYTES = 32 << 20  # handed over but not yet packed
MAX_HISTORY_BYTES = 48 << 20
_MAX_WAITING_VERDICTS = 2000
_SMALL_IMAGE_BYTES = 200_000  # up to here, a compressed image is saved as it came
_ITEM_BYTES = 200  # what Python adds to a message
_SWITCH_SECONDS = 0.0002

Job = tuple[Callable[..., None], tuple[Any, ...]]


class EventRecorder:
    """Takes every message and verdict in order of arrival. Each call returns at once.

    When the disk is too slow, messages are left out of the bags, and a note says so.
    """

    def __init__(self, folder: str | Path, quota: int) -> None:
        self._notes: deque[str] = deque(maxlen=20)
        events = EventFolder(folder, quota)
        check_rosbags(events.path)  # fail now, not at the first alarm
        self._writer = _ClipWriter(events)
        self._batch: list[Job] = []
        self._batch_bytes = self._handed_bytes = self._done_bytes = 0  # each thread writes its own counts
        self._behind = False
        self._queue: queue.SimpleQueue[tuple[list[Job], int] | None] = queue.SimpleQueue()
        # Detection gives up the interpreter in every NumPy call, and would wait 5 ms to get it back.
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
        self._thread = threading.Thread(target=self._work, name="event recorder")
        self._thread.start()

    def add_motion(self, kind: str, data: bytes, arrival: float) -> None:
        """A serialized JointState or Odometry. All joint topics become one, so that no option is needed."""
        topic = "/joint_states" if kind == JOINT_STATE else "/odom"
        self._add(len(data), self._writer.add, Record(topic, kind, arrival, data))

    def add_image(self, image: ImageSample, compressed: bytes | None, arrival: float) -> None:
        """An image, with its message if that is a CompressedImage."""
        if image.picture is not None:
            size = image.picture.pixels.nbytes + len(compressed or b"")
            self._add(size, self._writer.add_image, image.header, image.picture, compressed, arrival)

    def add_verdict(self, verdict: Verdict, arrival: float) -> None:
        if self._queue.qsize() < _MAX_WAITING_VERDICTS:
            mask = None if self._behind else verdict.mask  # the one picture that a snapshot needs
            verdict = dataclasses.replace(verdict, seen=None, expected=None, flow=None, mask=mask)
            self._batch.append((self._writer.add_verdict, (verdict, arrival)))
            self._hand_over()

    def take_notes(self) -> list[str]:
        return [self._notes.popleft() for _ in range(len(self._notes))]

    def close(self) -> None:
        """Finish the event under way with what there is of it."""
        self._batch.append((self._writer.finish, ()))
        self._hand_over()
        self._queue.put(None)
        self._thread.join()

    def _add(self, size: int, action: Callable[..., None], *arguments: Any) -> None:
        waiting = self._handed_bytes - self._done_bytes + self._batch_bytes
        if waiting > MAX_WAITING_BYTES:
            if not self._behind:
                self._notes.append("the event recorder is behind, so saved events may have gaps")
            self._behind = True
            return
        self._behind = self._behind and waiting > MAX_WAITING_BYTES // 8
        self._batch.append((action, arguments))
        self._batch_bytes += size + _ITEM_BYTES

    def _hand_over(self) -> None:
        self._queue.put((self._batch, self._batch_bytes))
        self._handed_bytes += self._batch_bytes
        self._batch, self._batch_bytes = [], 0

    def _work(self) -> None:
        for batch, size in iter(self._queue.get, None):
            for action, arguments in batch:
                try:
                    action(*arguments)
                except Exception as error:  # a full disk, say; the next event gets a new try
                    self._writer.abandon()
                    self._notes.append(f"an event was not saved whole: {error}")
            self._done_bytes += size


class _ClipWriter:
    """The recorder thread's side: the last seconds of messages, and the clips being written."""

    def __init__(self, folder: EventFolder) -> None:
        self._folder = folder
        self._finder = EventFinder()
        self._history: deque[Record] = deque()
        self._history_bytes = 0
        self._image = Record("", "", 0.0, b"")
        self._clips: list[Clip] = []
        self._alarm: SavedAlarm | None = None

    def add_image(self, header: Header, picture: Picture, compressed: bytes | None, arrival: float) -> None:
        topic = "/image/compressedDepth" if picture.depth else "/image/compressed"
        if compressed is None or len(compressed) > _SMALL_IMAGE_BYTES:
            compressed = compressed_message(header, shrunk(picture))
        self._image = Record(topic, COMPRESSED_IMAGE, arrival, compressed)
        self.add(self._image)

    def add(self, record: Record) -> None:
        history = self._history
        history.append(record)
        self._history_bytes += len(record.data) + _ITEM_BYTES
        oldest = record.arrival - MARGIN_SECONDS - 0.2  # an alarm rises a moment after its cause
        while history and (history[0].arrival < oldest or self._history_bytes > MAX_HISTORY_BYTES):
            self._history_bytes -= len(history.popleft().data) + _ITEM_BYTES
        for clip in self._clips:
            clip.write(record)

    def add_verdict(self, verdict: Verdict, arrival: float) -> None:
        self._finder.add(verdict)
        event, alarm = self._finder.current, self._alarm
        if event and alarm and alarm.event is event:
            alarm.last = arrival
            if verdict.score > alarm.worst.score:
                alarm.worst, alarm.image = verdict, self._image.data
        elif event and self._image.data:  # before the first image there is nothing to show
            self._alarm = SavedAlarm(event, arrival, arrival, verdict, self._image.data)
            self._clip_for(self._alarm).alarms.append(self._alarm)
        for clip in self._clips:
            clip.checkpoint(arrival)
        if self._clips:
            self._folder.make_room(sum(clip.size for clip in self._clips))
            # A clip past half the quota ends early, or it would push out every other, and then itself.
            if arrival > self._clips[0].until or self._clips[0].size > self._folder.quota // 2:
                self._finish_oldest()

    def finish(self) -> None:
        while self._clips:
            self._finish_oldest()

    def abandon(self) -> None:
        while self._clips:
            self._clips.pop().abandon()

    def _clip_for(self, alarm: SavedAlarm) -> Clip:
        """Alarms in quick succession share a bag."""
        if not self._clips or alarm.first > self._clips[-1].alarms[0].first + LONGEST_ALARM_SECONDS:
            self._folder.survey([clip.path for clip in self._clips])  # one that failed takes room too
            self._clips.append(Clip(self._folder.new_bag(alarm.event.cause)))
            for record in self._newest(self._folder.quota // 4):
                self._clips[-1].write(record)
        return self._clips[-1]

    def _newest(self, budget: int) -> deque[Record]:
        records: deque[Record] = deque()
        for record in reversed(self._history):
            budget -= len(record.data)
            if budget < 0:
                break
            records.appendleft(record)
        return records

    def _finish_oldest(self) -> None:
        self._clips.pop(0).finish()
        self._folder.survey([clip.path for clip in self._clips])
        self._folder.make_room()
