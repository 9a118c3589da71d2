"""Collects a replay's verdicts, and writes the page."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dense_armor_ros.monitor.events import MAX_CLASSES, MAX_LABEL_LETTERS
from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.render.page import rounded, write_page
from dense_armor_ros.render.report.event_list import EventList
from dense_armor_ros.render.report.moments import SpacedSnapshots, shown_state
from dense_armor_ros.render.report.series import Series
from dense_armor_ros.render.report.setup import ReplaySetup

_SCRIPTS = (
    "words",
    "summary",
    "lanes",
    "timeline",
    "viewer",
    "marks",
    "events",
    "suggest",
    "regions",
    "files",
)
_PARTS = ("report.html", "report.css", *(f"{name}.js" for name in (*_SCRIPTS, "start")))
_MOST_NOTES = 50
_MOST_JOINTS = 32
_MOST_CALM_MOMENTS = 500
_CALM_MOMENT_SECONDS = 0.25
_STATES = ("watching", "learning", "unjudged", "blind", "alarm")  # where several share a step, the last shows
_LONGEST_GAP = 1800.0  # seconds; more than this between stamps is a clock that jumped
_LONGEST_OUTAGE = 7 * 86400.0  # seconds; the same, where the monitor was blind meanwhile


class Report:
    """One HTML page on a recording. Its size and its memory are bounded, however long that is."""

    def __init__(self, setup: ReplaySetup) -> None:
        self._setup = setup
        self._t = 0.0
        self._origin = math.nan  # the clock's reading at which t is zero
        self._state = ""
        self._aspect: float | None = None
        self._seconds: dict[str, float] = defaultdict(float)
        self._series = Series()
        self._channels: dict[str, None] = {}
        self._joints: dict[str, None] = {}
        self._notes: list[str] = []
        self._calm = SpacedSnapshots(_CALM_MOMENT_SECONDS)
        self._events = EventList()

    def add(
        self,
        verdict: Verdict,
        image: np.ndarray | None = None,
        arrival: float | None = None,
        joints: Mapping[str, float] | None = None,
    ) -> None:
        """Take the next verdict.

        The frame itself gives the pictures their shape, and is sharper than the monitor's own. With
        `arrival`, the timeline follows the recorder's clock instead of the stamps. `joints` are positions.
        """
        t = self._time_of(verdict.stamp if arrival is None else arrival)
        self._seconds[self._state] += t - self._t
        self._t, self._state = t, shown_state(verdict)
        if self._aspect is None and image is not None and image.size:
            self._aspect = image.shape[1] / image.shape[0]
        self._events.add(t, verdict, image)
        if not verdict.alarm:
            self._calm.offer(t, verdict, image)
            if len(self._calm.kept) > _MOST_CALM_MOMENTS:
                self._calm.thin()
        self._plot(verdict, joints or {})
        for note in verdict.notes:
            self.note(note)

    def note(self, text: str) -> None:
        """Add a line to the top of the page, such as that the recording is cut off."""
        if len(self._notes) < _MOST_NOTES and text not in self._notes:
            self._notes.append(text)

    def write(self, path: str | Path) -> None:
        write_page(path, __package__, _PARTS, self._data())

    def _time_of(self, stamp: float) -> float:
        """Seconds since the start. They never run backwards, and go on where stamps loop or jump."""
        longest = _LONGEST_OUTAGE if self._state == "blind" else _LONGEST_GAP
        if not -1 < stamp - self._origin - self._t < longest:
            self._origin = stamp - self._t
            return self._t
        return max(stamp - self._origin, self._t)

    def _plot(self, verdict: Verdict, joints: Mapping[str, float]) -> None:
        self._channels |= dict.fromkeys(verdict.channels)
        values: dict[Hashable, float] = {("channel", name): score for name, score in verdict.channels.items()}
        values["state"] = _STATES.index(self._state)
        values["score"] = verdict.score
        values["doubt"] = 1 - verdict.confidence
        values["joint_motion"] = verdict.joint_motion
        values["picture_motion"] = verdict.picture_motion
        self._series.add(self._t, values)
        self._series.set_latest(self._t, "origin", self._origin)
        for name, position in joints.items():
            if name in self._joints or len(self._joints) < _MOST_JOINTS:
                self._joints[name] = None
                self._series.set_latest(self._t, ("joint", name), position)

    def _data(self) -> dict[str, Any]:
        events, during = self._events.for_page()
        peaks = [peak for event in events for peak in event["peaks"]]
        by_key = {_key(moment): moment for moment in (*self._calm.kept, *during, *peaks)}
        places = {key: place for place, key in enumerate(sorted(by_key))}
        return {
            "title": self._setup.recording.absolute().name,
            "setup": self._setup.for_page(),
            "duration": self._t,
            "seconds": self._seconds,
            "notes": self._notes,
            "causes": CAUSES,
            "limits": {"classes": MAX_CLASSES, "letters": MAX_LABEL_LETTERS},
            "aspect": self._aspect or 4 / 3,
            "t": self._series.times().round(3).tolist(),
            "states": [(start, end, _STATES[int(state)]) for start, end, state in self._runs("state")],
            "origins": self._runs("origin"),
            "confidence": [*map(rounded, 1 - self._series.column("doubt"))],
            **{name: self._column(name) for name in ("score", "joint_motion", "picture_motion")},
            "channels": {name: self._column(("channel", name)) for name in self._channels},
            "joints": [(name, self._column(("joint", name))) for name in self._joints],
            "moments": [by_key[key] for key in places],
            "events": [each | {"peaks": [places[_key(peak)] for peak in each["peaks"]]} for each in events],
            "event_count": self._events.count,
        }

    def _column(self, name: Hashable) -> list[float | None]:
        return [rounded(value) for value in self._series.column(name).tolist()]

    def _runs(self, name: str) -> list[tuple[float, float, float]]:
        """Start, end and value of each stretch in which a column keeps its value."""
        times, values = self._series.times().round(3), self._series.column(name)
        edges = [*np.flatnonzero(np.diff(values, prepend=math.nan)), len(times) - 1]
        return [(times[start], times[end], values[start]) for start, end in itertools.pairwise(edges)]


def _key(moment: Mapping[str, Any]) -> tuple[float, str]:
    return moment["t"], moment["cause"]  # frames that came in a burst share their time
