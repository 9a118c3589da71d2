"""The user's marks on one recording: which of its frames are normal work, and which events are real."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.events.labelled import LabelledEvent, read_labelled
from dense_armor_ros.monitor.events import NORMAL
from dense_armor_ros.monitor.verdict import BLIND_CAUSES
from dense_armor_ros.recordings.recording import Step

LEAD_SECONDS = 0.5  # the frames that raised an alarm come this long before it, at most
GUARD_SECONDS = 2.0  # a fault may be in view this long before and after its alarm
_LOOP_SECONDS = 2.0  # stamps that come back to a stretch after this long have looped
_SUFFIXES = (".csv", ".tsv", ".txt")


def is_marks_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.is_dir()


def read_marks(paths: Sequence[Path]) -> dict[Path, "RecordingMarks"]:
    """For each recording that has a marked event."""
    by_recording: dict[Path, list[LabelledEvent]] = {}
    for event in read_labelled(paths, for_learning=True):
        by_recording.setdefault(event.recording, []).append(event)
    marked = {path: events for path, events in by_recording.items() if any(e.label for e in events)}
    return {path: RecordingMarks(events) for path, events in marked.items()}


class Stretches:
    """Spans of stamps, each widened by `before` and `after` seconds."""

    def __init__(self, events: Sequence[LabelledEvent], before: float = 0.0, after: float = 0.0) -> None:
        self._events = events
        self._starts = np.array([event.start - before for event in events])
        self._ends = np.array([event.end + after for event in events])

    def at(self, stamp: float) -> list[LabelledEvent]:
        rows = np.flatnonzero((self._starts <= stamp) & (stamp <= self._ends))
        return [self._events[row] for row in rows.tolist()]


class RecordingMarks:
    """An event of a named class is real too. One without a mark is neither learned nor tested."""

    def __init__(self, events: Sequence[LabelledEvent]) -> None:
        self.normal = [event for event in events if event.label == NORMAL]
        self.real = [event for event in events if event.label not in ("", NORMAL)]
        self._timed = [event for event in events if event.label and math.isfinite(event.start)]
        self._marked = Stretches([event for event in self.normal if math.isfinite(event.start)])
        self._implied = Stretches(self.normal, before=LEAD_SECONDS)
        self._near_real = Stretches(self.real, GUARD_SECONDS, GUARD_SECONDS)
        self._near_unmarked = Stretches([e for e in events if not e.label], GUARD_SECONDS, GUARD_SECONDS)

    def normal_at(self, stamp: float) -> list[LabelledEvent]:
        """The marks by which the frame with this stamp is normal work."""
        if self._near_real.at(stamp):
            return []
        return (self._marked if self._near_unmarked.at(stamp) else self._implied).at(stamp)

    def loop_check(self) -> "LoopCheck":
        return LoopCheck(self._timed)

    def alarming(self, steps: Iterable[Step]) -> set[LabelledEvent]:
        """The marked events during which a replay raises an alarm."""
        stretches, loops, found = Stretches([*self.real, *self.normal]), self.loop_check(), set()
        for verdict, _, arrival in steps:
            loops.add(verdict.stamp, arrival)
            for event in stretches.at(verdict.stamp) if verdict.alarm else ():
                # A model that is blind has caught nothing.
                if (verdict.state == "blind") == (event.cause in BLIND_CAUSES):
                    found.add(event)
        return found


class LoopCheck:
    """Refuses a mark whose stamps the recording holds twice, since the other stretch may hold anything."""

    def __init__(self, events: Sequence[LabelledEvent]) -> None:
        self._stretches = Stretches(events)
        self._inside: set[LabelledEvent] = set()
        self._left_at: dict[LabelledEvent, float] = {}

    def add(self, stamp: float, arrival: float) -> None:
        inside = set(self._stretches.at(stamp))
        self._left_at |= dict.fromkeys(self._inside - inside, arrival)
        for event in inside - self._inside:
            if arrival - self._left_at.get(event, arrival) > _LOOP_SECONDS:
                raise InputError(
                    f"{event.where} fits two stretches, since the stamps loop. Cut the recording there."
                )
        self._inside = inside
