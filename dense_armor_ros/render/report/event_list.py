"""The report's events, each with its pictures and its place, in bounded memory."""

import math
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.monitor.events import Event, EventFinder
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.render.page import rounded
from dense_armor_ros.render.report.moments import Snapshot, SpacedSnapshots

MOST_EVENTS = {"alarm": 300, "blind": 100}  # apart, so that outages cannot push out alarms
_MOST_MOMENTS = 300  # of all events together, beside their peaks
_MOMENT_SECONDS = 0.2
_GRID = (40, 30)  # cells in which an event's masks are added up
_STRAY_SHARE = 0.01  # of an event's masks, which may lie beyond each side of its box


class _ListedEvent:
    def __init__(self, event: Event, t: float) -> None:
        self.event, self.start, self.end = event, t, t
        self.moments = SpacedSnapshots(_MOMENT_SECONDS)
        self._peaks: dict[str, Snapshot] = {}  # by cause
        self._compressed: list[dict[str, Any]] = []
        self._heat = np.zeros(_GRID[::-1], np.float32)
        self._masked_causes: set[str] = set()

    def add(self, t: float, verdict: Verdict, image: np.ndarray | None) -> None:
        self.end = t
        self.moments.offer(t, verdict, image)
        best = self._peaks.get(verdict.cause)
        if best is None or _rank(verdict) > _rank(best.verdict):
            self._peaks[verdict.cause] = Snapshot.of(t, verdict, image)
        if verdict.mask is not None and verdict.mask.any():
            self._heat += cv2.resize(verdict.mask, _GRID, interpolation=cv2.INTER_AREA)
            self._masked_causes.add(verdict.cause)

    def close(self, t: float) -> None:
        self.end, self._compressed, self._peaks = t, self.peaks, {}

    @property
    def peaks(self) -> list[dict[str, Any]]:
        """The moment at which each cause scored highest, the earliest cause first."""
        return self._compressed or [snapshot.for_page() for snapshot in self._peaks.values()]

    @property
    def severity(self) -> float:
        return self.end - self.start if math.isnan(self.event.peak) else self.event.peak

    def for_page(self) -> dict[str, Any]:
        event = self.event
        return {
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "stamps": [f"{event.start:.3f}", f"{event.end:.3f}"],
            "state": event.state,
            "cause": event.cause,
            "cause_text": event.cause_text,
            "label": event.label,
            "joints": event.joints,
            "peak": rounded(event.peak),
            "peaks": self.peaks,
            "box": _box(self._heat),
            # Whether ignoring its box could silence it.
            "local": all(c in self._masked_causes and not c.startswith("camera_") for c in event.causes),
        }


class EventList:
    """The most severe events of a stream of verdicts. `count` is that of all."""

    def __init__(self) -> None:
        self.count = 0
        self._finder = EventFinder()
        self._listed: list[_ListedEvent] = []

    def add(self, t: float, verdict: Verdict, image: np.ndarray | None) -> None:
        if self._finder.add(verdict):
            self._listed[-1].close(t)
            self._listed = self._most_severe()
        if (event := self._finder.current) is None:
            return
        if not self._listed or self._listed[-1].event is not event:
            self._listed.append(_ListedEvent(event, t))
            self.count += 1
        self._listed[-1].add(t, verdict, image)
        # The event that has the most pictures pays, so a long one takes none from the short ones.
        while sum(len(listed.moments.kept) for listed in self._listed) > _MOST_MOMENTS:
            max(self._listed, key=lambda listed: len(listed.moments.kept)).moments.thin()

    def for_page(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The events, and the moments during them."""
        chosen = self._most_severe()
        return [each.for_page() for each in chosen], [m for each in chosen for m in each.moments.kept]

    def _most_severe(self) -> list[_ListedEvent]:
        for state, most in MOST_EVENTS.items():
            alike = [listed for listed in self._listed if listed.event.state == state]
            if len(alike) > most:
                mildest = min(alike, key=lambda listed: listed.severity)
                return [listed for listed in self._listed if listed is not mildest]
        return self._listed


def _rank(verdict: Verdict) -> tuple[float, bool]:
    return -math.inf if math.isnan(verdict.score) else verdict.score, verdict.seen is not None


def _box(heat: np.ndarray) -> list[float] | None:
    """Left, top, right and bottom, in fractions of the picture."""
    if not heat.any():
        return None
    spans = []
    for profile in (heat.sum(axis=0), heat.sum(axis=1)):
        first, last = np.searchsorted(profile.cumsum() / profile.sum(), [_STRAY_SHARE, 1 - _STRAY_SHARE])
        spans.append(np.array([first, last + 1]) / len(profile))
    return np.transpose(spans).ravel().round(3).tolist()
