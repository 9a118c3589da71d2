"""Events that the user has labelled in a CSV, and what the monitor saw during each."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import Line, read_sheet
from dense_armor_ros.monitor.event_features import describe
from dense_armor_ros.monitor.events import MAX_CLASSES, MAX_LABEL_LETTERS, NORMAL, REAL
from dense_armor_ros.monitor.verdict import CAUSES, Verdict

_TEACHABLE = ("intrusion", "part_missing", "joint_mismatch", "unusual_scene")
_MAX_VECTORS = 2000  # of one event; a longer one is thinned


@dataclass(eq=False)
class LabelledEvent:
    """A stretch of a recording, in the stamps of its images. `label` is NORMAL, REAL, a class, or empty."""

    label: str
    recording: Path
    start: float
    end: float
    where: str
    cause: str = ""
    vectors: list[np.ndarray] = field(default_factory=list)
    _frames: int = 0
    _step: int = 1

    @property
    def names_class(self) -> bool:
        return self.label not in ("", NORMAL, REAL)

    def add(self, vector: np.ndarray) -> None:
        if self._frames % self._step == 0:
            self.vectors.append(vector)
        self._frames += 1
        if len(self.vectors) == _MAX_VECTORS:
            self.vectors, self._step = self.vectors[::2], self._step * 2


def read_labelled(paths: Sequence[Path], for_learning: bool = False) -> list[LabelledEvent]:
    """The rows that have a label. Labels that differ only in case or spacing are one class.

    `for_learning` adds the other rows, and needs `start` and `end`: without them all would be learned.
    """
    columns = ["label", "recording", *(("start", "end") if for_learning else ())]
    lines = [line for path in paths for line in read_sheet(path, columns)[1]]
    events: dict[tuple[Path, float, float], LabelledEvent] = {}
    for event in (_event(line) for line in lines if line.text("label")):
        # An event listed twice would be its own teacher in cross-validation.
        first = events.setdefault((event.recording, event.start, event.end), event)
        if first.label.casefold() != event.label.casefold():
            raise InputError(f"{event.where} gives the event of {first.where} another label. Keep one.")
    if not events:
        raise InputError(
            f"{paths[0]} has no labelled event. Type {NORMAL}, {REAL} or a class in its `label` column."
        )
    spellings: dict[str, str] = {}
    for label, _ in Counter(event.label for event in events.values()).most_common():
        spellings.setdefault(label.casefold(), label)
    spellings |= {NORMAL: NORMAL, REAL: REAL}
    if (classes := len(spellings) - 2) > MAX_CLASSES:
        raise InputError(f"there are {classes} labels, past the limit of {MAX_CLASSES}. Merge some.")
    for event in events.values():
        event.label = spellings[event.label.casefold()]
    for line in lines if for_learning else ():
        if line.text("recording") and line.text("start") and not line.text("label"):
            event = _stretch(line, "")
            events.setdefault((event.recording, event.start, event.end), event)
    return list(events.values())


def _event(line: Line) -> LabelledEvent:
    label = " ".join(line.text("label").removeprefix("'").split())
    if not 0 < len(label) <= MAX_LABEL_LETTERS or any(
        unicodedata.category(letter) == "Cc" for letter in label
    ):
        raise InputError(f"{line.where}: the label {label[:40]!r} is no short, printable name. Retype it.")
    if label.casefold() in (*CAUSES, "blind"):
        raise InputError(f"{line.where}: {label!r} is one of the monitor's own causes. Choose another label.")
    if not line.text("recording"):
        raise InputError(f"{line.where} has a label but no recording. Fill that in, or clear the label.")
    return _stretch(line, label)


def _stretch(line: Line, label: str) -> LabelledEvent:
    if bool(line.text("start")) != bool(line.text("end")):
        raise InputError(
            f"{line.where} has only one of start and end. Give both, or neither for the whole recording."
        )
    start, end = _bound(line, "start", -1), _bound(line, "end", 1)
    if start > end:
        raise InputError(f"{line.where}: start is after end. Swap them.")
    return LabelledEvent(label, line.path("recording"), start, end, line.where, line.text("cause"))


def _bound(line: Line, column: str, outward: int) -> float:
    """The stamp, widened by what rounding may have taken: spreadsheets save the digits that they show."""
    if not line.text(column):
        return outward * math.inf
    stamp = line.number(column)
    last_digit = 10.0 ** int(stamp.as_tuple().exponent)
    if last_digit > 1:
        raise InputError(
            f"{line.where}: {column} is {line.text(column)}, which has lost its seconds. "
            "Format that column as a number with three decimals, and save again."
        )
    return float(stamp) + outward * (last_digit / 2 + 1e-3)


def collect(verdicts: Iterable[Verdict], events: Sequence[LabelledEvent]) -> None:
    """Give each event of one recording the descriptions of its alarm frames, but for camera faults."""
    causes: dict[LabelledEvent, Counter[str]] = {event: Counter() for event in events}
    for verdict in verdicts:
        for event in events if verdict.state == "alarm" else ():
            if event.start <= verdict.stamp <= event.end:
                causes[event][verdict.cause] += 1
                if verdict.cause in _TEACHABLE and np.isfinite(vector := describe(verdict)).all():
                    event.add(vector)
    for event in events:
        # A cover that slides over the lens begins as an intrusion.
        if event.vectors and causes[event].most_common(1)[0][0] not in _TEACHABLE:
            event.vectors.clear()
