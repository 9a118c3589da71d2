"""Follows running events with the labeller."""

from collections import deque

import numpy as np

from dense_armor_ros.monitor.labels import RECENT_FRAMES, EventLabeller, describe
from dense_armor_ros.monitor.verdict import Verdict


class EventNamer:
    """Gives the taught class of one running event."""

    def __init__(self, labeller: EventLabeller | None) -> None:
        self._labeller = labeller
        self._frames: deque[np.ndarray] = deque(maxlen=4 * RECENT_FRAMES)

    def update(self, verdict: Verdict | None) -> str:
        """Take the event's next frame, or None between events. Empty while the class is not sure."""
        if verdict is None or self._labeller is None:
            self._frames.clear()
            return ""
        self._frames.append(describe(verdict))
        return self._labeller.label(self._frames)
