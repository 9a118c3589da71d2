"""Spikes and short gaps, taken out of landmarks as they arrive."""

from typing import Any, NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.vision.landmarks.stream import Landmarks, as_landmarks

_LEAST_SPREAD = 0.005  # of the figure's extent, so that noise-free points may start to move


class _History(NamedTuple):
    points: np.ndarray  # (window, n, d): as reported, with gaps bridged
    times: np.ndarray  # (window,)
    known: np.ndarray  # (n,): frames for which each point has been followed
    gap: np.ndarray  # (n,): frames since each point was reported


class LandmarkCleaner(Transformer):
    """`Landmarks` with spikes and gaps replaced by where the last `window` frames lead; others unchanged.

    A causal Hampel filter about each point's trend. A point is a spike beyond `deviations`, and missing
    below `min_confidence`. Replaced points have `min_confidence`; after `max_gap` frames they are NaN.
    A true jump passes after half a window, and nothing is a spike in a point's first window.

    >>> cleaner = LandmarkCleaner()
    >>> xs = [0, 1, 2, 3, 4, 5, 6, 7, 90, np.nan, 10]
    >>> [float(cleaner.update([[x, 0]]).points[0, 0]) for x in xs][-3:]
    [8.0, 9.0, 10.0]
    """

    def __init__(
        self, window: int = 7, deviations: float = 3.0, min_confidence: float = 0.3, max_gap: int = 5
    ) -> None:
        if window < 3 or not deviations > 0 or not 0 < min_confidence <= 1 or max_gap < 0:
            raise InputError("give window >= 3, deviations > 0, 0 < min_confidence <= 1 and max_gap >= 0")
        self.window, self.deviations, self.min_confidence, self.max_gap = (
            window,
            deviations,
            min_confidence,
            max_gap,
        )
        self._history: _History | None = None

    def transform_one(self, x: Any, t: float | None = None) -> Landmarks:
        return self._clean(x, t, learning=False)

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "LandmarkCleaner":
        self._clean(x, t, learning=True)
        return self

    def update(self, x: Any, t: float | None = None) -> Landmarks:
        return self._clean(x, t, learning=True)

    def _clean(self, x: Any, t: float | None, learning: bool) -> Landmarks:
        seen, past = as_landmarks(x, t), self._history
        if seen is None:
            self._skip(x, t, learning)
            shape = (0, 2) if past is None else past.points.shape[1:]
            return Landmarks(np.zeros(shape), np.zeros(shape[0]), t)
        self.skipped_ = False
        points, confidence, t = seen
        if past is None or past.points.shape[1:] != points.shape:
            none = np.zeros(len(points), int)
            past = _History(
                np.zeros((self.window, *points.shape)), np.arange(-self.window, 0) + (t or 0.0), none, none
            )
        # Without a time that advances, frames are taken as evenly spaced.
        now = t if t is not None and t > past.times[-1] else None
        times = np.append(past.times, now) if now is not None else np.arange(-self.window, 1) + (t or 0.0)
        expected, spread = _trend(past.points, times)
        missing = confidence < self.min_confidence
        gap = (past.gap + 1) * missing
        lost = missing & ((gap > self.max_gap) | (past.known == 0))
        spike = (past.known >= self.window) & (
            np.abs(points - expected).max(axis=1) > self.deviations * spread
        )
        if learning:
            history = np.concatenate([past.points[1:], np.where(missing[:, None], expected, points)[None]])
            fresh = (past.known == 0) | lost
            history[:, fresh] = history[-1, fresh]
            self._history = _History(history, times[1:], (past.known + 1) * ~lost, gap)
        replaced = missing | spike
        points[replaced], confidence[replaced] = expected[replaced], self.min_confidence
        points[lost], confidence[lost] = np.nan, 0
        return Landmarks(points, confidence, t)


def _median(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)  # np.median takes several times as long on so few values
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _trend(points: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each point is expected at the last of `times`, and the usual error of that."""
    intervals = (times[1:] - times[:-1])[:, None, None]
    steps = points[1:] - points[:-1]
    guesses = points + _median(steps / intervals[:-1]) * (times[-1] - times[:-1])[:, None, None]
    expected = _median(guesses)
    scatter = 1.4826 * _median(np.abs(guesses - expected).max(axis=2))
    floor = _LEAST_SPREAD * float((expected.max(axis=0) - expected.min(axis=0)).max())
    return expected, np.maximum(scatter, _median(np.abs(steps).max(axis=2))) + floor
