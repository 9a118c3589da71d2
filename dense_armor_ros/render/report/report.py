"""Collects a replay's verdicts, and writes the page."""

import itertools
import json
import math
from collections import defaultdict
from collections.abc import Hashable
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.monitor.events import Event, EventFinder
from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.render.report.moments import Moments, Snapshot, rounded
from dense_armor_ros.render.report.series import Series

MOST_EVENTS = 300
_MOST_NOTES = 50
_STATES = ("watching", "learning", "blind", "alarm")  # where several share a step, the last shows
_LONGEST_GAP = 1800.0  # seconds; more than this between stamps is a clock that jumped


class Report:
    """One HTML page on a recording. Its size and its memory are bounded, however long that is."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._t = 0.0
        self._origin = math.nan  # the stamp at which t is zero
        self._state = ""
        self._seconds: dict[str, float] = defaultdict(float)
        self._series = Series()
        self._channels: dict[str, None] = {}
        self._notes: list[str] = []
        self._moments = {False: Moments(500, 0.25), True: Moments(300, 0.2)}  # by `Verdict.alarm`
        self._finder = EventFinder()
        self._events: list[dict[str, Any]] = []
        self._event_count = 0
        self._event_start = 0.0
        self._peaks: dict[str, Snapshot] = {}  # of the event under way, by cause

    def add(self, verdict: Verdict, image: np.ndarray | None = None, arrival: float | None = None) -> None:
        """Take the next verdict.

        With the frame itself, the pictures are sharper than the monitor's own. With `arrival`, the
        timeline follows the recorder's clock instead of the stamps.
        """
        t = self._time_of(verdict.stamp if arrival is None else arrival)
        self._seconds[self._state] += t - self._t
        self._t, self._state = t, verdict.state
        if ended := self._finder.add(verdict):
            self._event_count += 1
            self._events = _most_severe([*self._events, self._describe(ended)])
            self._peaks = {}
        if verdict.alarm:
            if not self._peaks:
                self._event_start = t
            if verdict.cause not in self._peaks or verdict.score > self._peaks[verdict.cause].verdict.score:
                self._peaks[verdict.cause] = Snapshot.of(t, verdict, image)
        self._moments[verdict.alarm].offer(t, verdict, image)
        self._channels |= dict.fromkeys(verdict.channels)
        values: dict[Hashable, float] = {("channel", name): score for name, score in verdict.channels.items()}
        values["state"] = _STATES.index(verdict.state)
        values["score"] = verdict.score
        values["doubt"] = 1 - verdict.confidence
        values["joint_motion"] = verdict.joint_motion
        values["picture_motion"] = verdict.picture_motion
        self._series.add(t, values)
        for note in verdict.notes:
            self.note(note)

    def note(self, text: str) -> None:
        """Add a line to the top of the page, such as that the recording is cut off."""
        if len(self._notes) < _MOST_NOTES and text not in self._notes:
            self._notes.append(text)

    def write(self, path: str | Path) -> None:
        folder = resources.files(__package__)
        page, style, script = ((folder / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
        # Without "<", no text of the user's can end the script element that holds the data.
        data = json.dumps(self._data(), separators=(",", ":")).replace("<", r"\u003c")
        with replacing(path) as fresh:
            fresh.write_text(Template(page).substitute(style=style, script=script, data=data), "utf-8")

    def _time_of(self, stamp: float) -> float:
        """Seconds since the start. They never run backwards, and go on where stamps loop or jump."""
        if not -1 < stamp - self._origin - self._t < _LONGEST_GAP:
            self._origin = stamp - self._t
            return self._t
        return max(stamp - self._origin, self._t)

    def _describe(self, event: Event) -> dict[str, Any]:
        seconds = self._t - self._event_start
        return {
            "start": round(self._event_start, 3),
            "end": round(self._t, 3),
            "state": event.state,
            "cause": event.cause,
            "label": event.label,
            "peak": rounded(event.peak),
            "severity": rounded(1 + seconds if math.isnan(event.peak) else event.peak),
            "moment": self._peaks[event.cause].for_page(),
        }

    def _data(self) -> dict[str, Any]:
        unfinished = [self._describe(self._finder.current)] if self._finder.current else []
        events = _most_severe(self._events + unfinished)
        moments = [*self._moments[False].kept, *self._moments[True].kept, *(e["moment"] for e in events)]
        by_time = {moment["t"]: moment for moment in moments}
        places = {t: place for place, t in enumerate(sorted(by_time))}
        return {
            "title": self._title,
            "duration": self._t,
            "seconds": self._seconds,
            "notes": self._notes,
            "causes": CAUSES,
            "t": self._series.times().round(3).tolist(),
            "states": self._state_runs(),
            "confidence": [*map(rounded, 1 - self._series.column("doubt"))],
            **{name: self._column(name) for name in ("score", "joint_motion", "picture_motion")},
            "channels": {name: self._column(("channel", name)) for name in self._channels},
            "moments": [by_time[t] for t in places],
            "events": [event | {"moment": places[event["moment"]["t"]]} for event in events],
            "event_count": self._event_count + len(unfinished),
        }

    def _column(self, name: Hashable) -> list[float | None]:
        return [rounded(value) for value in self._series.column(name).tolist()]

    def _state_runs(self) -> list[tuple[float, float, str]]:
        times, states = self._series.times().round(3), self._series.column("state")
        edges = [*np.flatnonzero(np.diff(states, prepend=-1)), len(times) - 1]
        return [
            (times[start], times[end], _STATES[int(states[start])])
            for start, end in itertools.pairwise(edges)
        ]


def _most_severe(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(events) <= MOST_EVENTS:
        return events
    mildest = min(events, key=lambda event: event["severity"])
    return [event for event in events if event is not mildest]
