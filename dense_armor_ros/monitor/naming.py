"""Follows running events with the labeller."""

from collections import deque

import cv2
import numpy as np

from dense_armor_ros.monitor.event_features import describe
from dense_armor_ros.monitor.labels import RECENT_FRAMES, EventLabeller
from dense_armor_ros.monitor.verdict import Verdict

_DOUBTFUL_FRAMES = 3  # in a row that show something else too, after which the label is withdrawn
_WAKE_S = 0.4  # for which the flow still shows where a thing has been
_REACH = np.ones((9, 9), np.uint8)  # how far a thing's flow reaches beyond its last mask


class EventNamer:
    """Gives the taught class of one running event, as long as that class explains all of it."""

    def __init__(self, labeller: EventLabeller | None) -> None:
        self._labeller = labeller
        self._frames: deque[np.ndarray] = deque(maxlen=RECENT_FRAMES)
        self._label, self._doubts = "", 0

    def update(self, verdict: Verdict | None, running: bool = False) -> str:
        """Take a frame that shows the event, or None. It is forgotten then, unless it is still `running`."""
        if verdict and self._labeller and np.isfinite(vector := describe(verdict)).all():
            self._frames.append(vector)
            self._label = self._labeller.label(self._frames)
            if not self._label and len(self._frames) < _DOUBTFUL_FRAMES:
                # A thing's first frames show neither its shape nor its speed, so its colour must do.
                alike = [name for name in self._labeller.classes if self._labeller.explains(name, verdict)]
                self._label = alike[0] if len(alike) == 1 and verdict.mask is not None else ""
            doubtful = self._label and not self._labeller.explains(self._label, verdict)
            self._doubts = self._doubts + 1 if doubtful else 0
        elif not (verdict or running):
            self._frames.clear()
            self._label, self._doubts = "", 0
        return self._label if self._doubts < _DOUBTFUL_FRAMES else ""


class MutedArea:
    """The pixels whose motion is that of a muted intruder."""

    def __init__(self) -> None:
        self._until: np.ndarray | None = None

    def add(self, t: float, mask: np.ndarray) -> None:
        earlier = -np.inf if self._until is None else self._until
        self._until = np.where(cv2.dilate(mask, _REACH), t + _WAKE_S, earlier)

    def at(self, t: float) -> np.ndarray | None:
        if self._until is not None and self._until.max() < t:
            self._until = None
        return None if self._until is None else self._until >= t
