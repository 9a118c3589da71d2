"""The CSV of events, in which users fill in the labels that `teach` reads."""

import csv
import math
from pathlib import Path

from dense_armor_ros.events.table import as_text
from dense_armor_ros.monitor.events import Event

COLUMNS = ("label", "recording", "start", "end", "cause", "peak", "predicted", "time", "snapshot")


def event_row(event: Event, recording: str, time: str = "", snapshot: str = "") -> list[str]:
    """The cells under `COLUMNS`. `recording` is absolute, or relative to the CSV's folder.

    >>> from collections import Counter
    >>> event_row(Event("alarm", 1.0, 2.5, 3.0, "=x", Counter(["intrusion"])), "-run")[:7]
    ['', './-run', '1.000', '2.500', 'intrusion', '3.00', "'=x"]
    """
    recording = (
        recording if as_text(recording) == recording else f"./{recording}"
    )  # still a path, but no formula
    label = as_text(event.label)
    peak = "" if math.isnan(event.peak) else f"{event.peak:.2f}"
    return ["", recording, f"{event.start:.3f}", f"{event.end:.3f}", event.cause, peak, label, time, snapshot]


def append_event(log: Path, event: Event, recording: str, time: str, snapshot: str) -> None:
    """Add a line, and the header if the file is new."""
    with log.open("a", newline="", encoding="utf-8") as file:
        row = event_row(event, recording, time, snapshot)
        csv.writer(file).writerows([row] if file.tell() else [COLUMNS, row])
