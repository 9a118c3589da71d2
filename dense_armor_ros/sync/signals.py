"""Turns what the camera sees into timestamped signals, which detectors read as they would joints."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.learning.vector import VectorEstimator, names_of
from dense_armor_ros.vision.tracking.track import Track

_TRACK_NAMES = ("count", "x", "y", "vx", "vy", "speed", "width", "height", "angle")


class Signal(Named):
    """Named values at the time `t`."""

    __slots__ = ("t",)

    def __init__(self, names: tuple[str, ...], vector: ArrayLike, t: float, missing: bool = False) -> None:
        super().__init__(names, vector, missing)
        self.t = t


def _time(t: float | None, last: float) -> float:
    """`t`, or without one, the count of inputs."""
    return max(last + 1, 0.0) if t is None else t


class FeatureToSignal(VectorEstimator, Transformer):
    """Named features in; those in `keys` (by default all) out, each with its `_rate` a second.

    Rates are plain differences, so they are as noisy as the features, and 0 where time does not advance.

    >>> to_signal = FeatureToSignal(["mean"]).learn_one({"mean": 0.5, "contrast": 0.1}, t=2.0)
    >>> signal = to_signal.transform_one({"mean": 0.75, "contrast": 0.1}, t=2.5)
    >>> signal, signal.t
    ({'mean': 0.75, 'mean_rate': 0.5}, 2.5)
    """

    def __init__(self, keys: Sequence[str] = ()) -> None:
        self.names_ = (keys,) if isinstance(keys, str) else tuple(keys)
        self._keys = self.names_
        self._last: np.ndarray | None = None
        self._t = -math.inf

    def transform_one(self, x: Any, t: float | None = None) -> Signal:
        vector, now = self._vector(x, t, learning=False), _time(t, self._t)
        if vector is None:
            names = _with_rates(self.names_ or numbered("x", self.dim_))
            return Signal(names, np.zeros(len(names)), now, missing=True)
        rates = np.zeros(len(vector))
        if self._last is not None and now - self._t > 1e-9:
            rates = (vector - self._last) / (now - self._t)
        names = self.names_ or names_of(x) or numbered("x", len(vector))
        return Signal(_with_rates(names), np.append(vector, rates), now)

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "FeatureToSignal":
        vector = self._vector(x, t, learning=True)
        if vector is not None:
            self.names_ = self._keys or self.names_
            self._last, self._t = vector.copy(), _time(t, self._t)
        return self

    def _coerce(self, x: Any) -> np.ndarray | None:
        return None if self._keys and not isinstance(x, Mapping) else super()._coerce(x)


@lru_cache(maxsize=64)
def _with_rates(names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names, *(f"{name}_rate" for name in names))


class TrackToSignal(Transformer):
    """A tracker's tracks in; their `count`, and one object's place, velocity, size and angle out.

    It follows `track_id`, or without one the largest object, for as long as that is tracked.
    While there is none to follow, all but `count` are 0.

    >>> signal = TrackToSignal().transform_one([Track(3, box=(10, 20, 8, 30), velocity=(3, 4))], t=0.5)
    >>> signal.t, signal["count"], signal["x"], signal["speed"]
    (0.5, 1.0, 14.0, 5.0)
    """

    def __init__(self, track_id: int | None = None) -> None:
        self.track_id = track_id
        self.followed_: int | None = None
        self._t = -math.inf

    def transform_one(self, x: Any, t: float | None = None) -> Signal:
        return self._read(x, t, learning=False)[0]

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "TrackToSignal":
        signal, followed = self._read(x, t, learning=True)
        if not self.skipped_:
            self.followed_, self._t = followed, signal.t
        return self

    def _read(self, x: Any, t: float | None, learning: bool) -> tuple[Signal, int | None]:
        values, now = np.zeros(len(_TRACK_NAMES)), _time(t, self._t)
        if isinstance(x, list | tuple) and all(isinstance(track, Track) for track in x):
            track = self._choose(x)
            values[0] = len(x)
            if track is not None:
                values[1:] = (*track.center, *track.velocity, track.speed, *track.box[2:], track.angle)
            if np.isfinite(values).all():
                self.skipped_ = False
                return Signal(_TRACK_NAMES, values, now), track.id if track else None
        self._skip(x, t, learning)
        return Signal(_TRACK_NAMES, np.zeros(len(_TRACK_NAMES)), now, missing=True), None

    def _choose(self, tracks: Sequence[Track]) -> Track | None:
        if self.track_id is not None:
            return next((track for track in tracks if track.id == self.track_id), None)
        return max(tracks, key=lambda t: (t.id == self.followed_, t.box[2] * t.box[3]), default=None)
