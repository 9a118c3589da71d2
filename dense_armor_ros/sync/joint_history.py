"""The last seconds of some joints' positions, readable at any time."""

import numpy as np

LEAST_SPACING_S = 0.0045
_KEPT = 1200  # samples: over five seconds at the least spacing
_SPEED_SPAN_S = 0.02
_COAST_S = (0.12, 1.25)  # least and most: a late or lost message must not look like a stop


class JointHistory:
    """Interpolates between samples, holds before the first, and coasts for a moment after the last.

    >>> history = JointHistory(1)
    >>> for t in (0.0, 0.1, 0.2):
    ...     history.add(t, np.array([10 * t]))
    >>> history.at(np.array([-1.0, 0.15, 0.25, 9.0])).ravel().round(2).tolist()
    [0.0, 1.5, 2.5, 4.5]
    """

    def __init__(self, width: int) -> None:
        # Two spare rows: the coasting point, and one that interpolation reads with weight zero.
        self._times = np.zeros(2 * _KEPT + 2)
        self._values = np.zeros((2 * _KEPT + 2, width))
        self._rows = np.arange(2 * _KEPT + 2, dtype=float)
        self._start = self._end = 0
        self._coasting = False
        self.newest = -np.inf

    def __len__(self) -> int:
        return self._end - self._start

    def add(self, t: float, values: np.ndarray) -> None:
        """Append a sample. One that follows the last too closely replaces its values."""
        if t - self.newest >= LEAST_SPACING_S:
            if self._end == 2 * _KEPT:
                self._times[:_KEPT] = self._times[_KEPT : self._end]
                self._values[:_KEPT] = self._values[_KEPT : self._end]
                self._start, self._end = max(self._start - _KEPT, 0), _KEPT
            self._times[self._end] = self.newest = t
            self._end += 1
        self._values[self._end - 1] = values
        self._coasting = False

    def shift(self, amounts: np.ndarray) -> None:
        """Move the past, so that it leads without a jump to positions that count from a new zero."""
        self._values[self._start : self._end] += amounts
        self._coasting = False

    def forget_before(self, t: float) -> None:
        """Drop older samples, but never the newest."""
        self._start = min(self._row(t), max(self._end - 1, 0))
        self._coasting = False

    def recent(self, seconds: float) -> np.ndarray:
        """The samples of the last seconds, at least two if there are two, as a view."""
        first = max(min(self._row(self.newest - seconds), self._end - 2), self._start)
        return self._values[first : self._end]

    def velocity(self) -> np.ndarray:
        """Units a second at the newest sample."""
        last = self._end - 1
        first = max(self._row(self.newest - _SPEED_SPAN_S) - 1, self._start)
        return (self._values[last] - self._values[first]) / max(self.newest - self._times[first], 1e-9)

    def at(self, times: np.ndarray) -> np.ndarray:
        """(len(times), width) positions. The history must not be empty."""
        start, end = self._start, self._end
        if not self._coasting:
            first = max(end - 4, start)
            spacing = (self.newest - self._times[first]) / max(end - 1 - first, 1)
            coast = min(max(2.5 * spacing, _COAST_S[0]), _COAST_S[1])
            self._times[end] = self.newest + coast
            self._values[end] = self._values[end - 1] + coast * self.velocity()
            self._coasting = True
        place = np.interp(times, self._times[start : end + 1], self._rows[start : end + 1])
        row = place.astype(np.intp)
        before, result = self._values.take(row, axis=0), self._values.take(row + 1, axis=0)
        result -= before
        result *= (place - row)[:, None]
        result += before
        return result

    def _row(self, t: float) -> int:
        return self._start + int(self._times[self._start : self._end].searchsorted(t))
