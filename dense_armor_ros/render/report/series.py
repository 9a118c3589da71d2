"""Values over time in fixed memory: a longer recording gets coarser steps, and keeps its peaks."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

import numpy as np

_STEPS = 16384


class Series:
    """The highest of each named value in each step of time."""

    def __init__(self) -> None:
        self._step_seconds = 0.01
        self._times = _empty()
        self._columns: dict[Hashable, np.ndarray] = defaultdict(_empty)
        self._latest: set[Hashable] = set()

    def add(self, t: float, values: Mapping[Hashable, float]) -> None:
        """Take the values at `t`, in seconds from the start."""
        while t >= _STEPS * self._step_seconds:
            self._step_seconds *= 2
            for name, column in ((None, self._times), *self._columns.items()):
                first, second = column[::2], column[1::2]
                later = np.where(np.isnan(second), first, second)
                column[: _STEPS // 2] = later if name in self._latest else np.fmax(first, second)
                column[_STEPS // 2 :] = np.nan
        step = int(t / self._step_seconds)
        self._times[step] = t
        for name, value in values.items():
            column = self._columns[name]
            if value == value and not column[step] >= value:  # NaN never wins, and always loses
                column[step] = value

    def set_latest(self, t: float, name: Hashable, value: float) -> None:
        """After `add`, for a value whose highs mean no more than its lows."""
        self._columns[name][int(t / self._step_seconds)] = value
        self._latest.add(name)

    def times(self) -> np.ndarray:
        """The last time in each step that has values."""
        return self._times[~np.isnan(self._times)]

    def column(self, name: Hashable) -> np.ndarray:
        """One value for each of `times`; NaN where there was none."""
        return self._columns[name][~np.isnan(self._times)]


def _empty() -> np.ndarray:
    return np.full(_STEPS, np.nan)
