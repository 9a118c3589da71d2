"""A reading that must last."""

import math
from collections import deque


class SustainedMinimum:
    """The least value of the last `seconds`; 0 until it has had values for that long."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._recent: deque[tuple[float, float]] = deque([(-math.inf, 0.0)], maxlen=256)

    def __call__(self, t: float, value: float) -> float:
        self._recent.append((t, value))
        while self._recent[1][0] <= t - self._seconds:
            self._recent.popleft()
        return min(each for _, each in self._recent)
