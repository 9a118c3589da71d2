"""An event camera's events as a picture."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer

_FIELDS = ("x", "y", "polarity", "t")


class EventFrame(Transformer):
    """A float32 picture of `size` to which each event adds +1 or -1, fading by 1/e every `decay_s` seconds.

    Events come as rows of x, y, polarity and t, or as a mapping of those columns. A polarity of 0 counts
    as -1. The picture stands at `t`, or at the newest event. Events outside it are counted in `n_outside_`.

    >>> events = EventFrame((3, 1), decay_s=0.1).learn_one([(0, 0, 1, 0.0)])
    >>> events.transform_one([(2, 0, 0, 0.1)]).round(2)
    array([[ 0.37,  0.  , -1.  ]], dtype=float32)
    """

    def __init__(self, size: tuple[int, int], decay_s: float = 0.03) -> None:
        if min(size) < 1 or not decay_s > 0:
            raise InputError(
                f"size is {size} and decay_s {decay_s}: give the sensor's size, and a time above 0"
            )
        self.size, self.decay_s = size, decay_s
        self.n_outside_ = 0
        self._picture = np.zeros(size[::-1], np.float32)
        self._t = -math.inf

    def transform_one(self, x: Any, t: float | None = None) -> np.ndarray:
        return self._advance(x, t, learning=False)

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "EventFrame":
        self._advance(x, t, learning=True)
        return self

    def update(self, x: Any, t: float | None = None) -> np.ndarray:
        return self._advance(x, t, learning=True).copy()

    def _advance(self, events: Any, t: float | None, learning: bool) -> np.ndarray:
        columns = _columns(events)
        if columns is None:
            self._skip(events, t, learning)
            return np.zeros_like(self._picture)
        self.skipped_ = False
        x, y, polarity, times = columns
        now = max(times.max(initial=-math.inf), -math.inf if t is None else t)
        if now == -math.inf:
            return self._picture.copy()
        # A clock that runs backwards, as in a looped recording, starts a new picture.
        picture = self._picture * np.float32(
            math.exp((self._t - now) / self.decay_s) if now >= self._t else 0
        )
        picture[np.abs(picture) < 1e-9] = 0  # subnormal numbers would slow every later step
        width, height = self.size
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        weights = np.exp((times - now) / self.decay_s) * np.where(polarity > 0, 1, -1)
        places = y[inside].astype(np.intp) * width + x[inside].astype(np.intp)
        np.add.at(picture.ravel(), places, weights[inside].astype(np.float32))
        if learning:
            self._picture, self._t = picture, now
            self.n_outside_ += len(x) - len(places)
        return picture


def _columns(events: Any) -> np.ndarray | None:
    """(4, n) float64, or None unless `events` is whole and finite."""
    try:
        if isinstance(events, Mapping) or getattr(getattr(events, "dtype", None), "names", None):
            columns = np.array([events[name] for name in _FIELDS], np.float64)
        else:
            columns = np.asarray(events, np.float64).T
    except (KeyError, TypeError, ValueError):
        return None
    if columns.shape == (0,):
        return np.empty((4, 0))
    return columns if columns.ndim == 2 and len(columns) == 4 and np.isfinite(columns).all() else None
