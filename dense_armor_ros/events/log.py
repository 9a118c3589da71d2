"""The CSV of events, in which users fill in the labels that `teach` reads."""

import codecs
import csv
import io
import itertools
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dense_armor_ros.files.sheet import as_text
from dense_armor_ros.monitor.events import Event

COLUMNS = ("label", "recording", "start", "end", "cause", "peak", "predicted", "time", "snapshot")
_TAIL_BYTES = 1 << 16  # an event under way has its line this near the end of the log


def event_row(event: Event, recording: str, time: str = "", snapshot: str = "") -> list[str]:
    """The cells under `COLUMNS`. `recording` is absolute, or relative to the CSV's folder.

    >>> from collections import Counter
    >>> event = Event("alarm", 1.0, 2.5, 3.0, "=x", Counter(["intrusion"]), {"intrusion": 3.0})
    >>> event_row(event, "-run")[:7]
    ['', './-run', '1.000', '2.500', 'intrusion', '3.00', "'=x"]
    """
    recording, snapshot = (path if as_text(path) == path else f"./{path}" for path in (recording, snapshot))
    label = as_text(event.label)
    peak = "" if math.isnan(score := event.peaks[event.cause]) else f"{score:.2f}"
    return ["", recording, f"{event.start:.3f}", f"{event.end:.3f}", event.cause, peak, label, time, snapshot]


class LogLine:
    """One event's line in a folder's log. The first `write` adds it, and the others update it.

    A log that the user has saved in another form, say from a spreadsheet, is left alone, and the lines go
    to `events-2.csv`. A line that the user has changed stays as it is, but for a label typed before it.
    """

    def __init__(self, folder: Path) -> None:
        names = itertools.chain(["events.csv"], (f"events-{number}.csv" for number in itertools.count(2)))
        self._log = next(folder / name for name in names if _is_in_our_form(folder / name))
        self._written = b""

    def write(self, row: Sequence[str]) -> None:
        line = _encoded(row)
        if not self._written:
            self._append(line)
        elif line != self._written:
            self._replace(line)
        self._written = line

    def _append(self, line: bytes) -> None:
        with self._log.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            last = file.read(1)
            file.write({b"": _encoded(COLUMNS), b"\n": b""}.get(last, b"\r\n") + line)

    def _replace(self, line: bytes) -> None:
        with suppress(FileNotFoundError), self._log.open("r+b") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            before, found, after = file.read().rpartition(self._written)
            if found:
                file.seek(start + len(before))
                file.write(line + after)
                file.truncate()


def _encoded(row: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(row)
    return text.getvalue().encode(errors="replace")


def _is_in_our_form(log: Path) -> bool:
    try:
        with log.open("rb") as file:
            header = file.readline(_TAIL_BYTES)
    except FileNotFoundError:
        return True
    return header.removeprefix(codecs.BOM_UTF8).strip() in (b"", _encoded(COLUMNS).strip())
