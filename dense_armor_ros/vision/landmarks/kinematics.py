"""Angles, distances and speeds of landmarks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.vision.landmarks.stream import Landmarks, as_landmarks


class Kinematics(Transformer):
    """`angle_a_b_c` (at b, 0 to 180 degrees), `distance_a_b` and each point's `speed_i`, by point index.

    Speed is since the last landmarks learned: a second, or a frame if they carry no time, and 0 at first.
    A value that needs an unknown point is NaN. Angles of 2-D points change with the camera's view.

    >>> arm = Kinematics(angles=[(0, 1, 2)], distances=[(0, 2)]).learn_one([(0, 0), (3, 0), (3, 3)], t=0.0)
    >>> arm.transform_one([(0, 0), (3, 0), (3, 4)], t=0.5)
    {'angle_0_1_2': 90.0, 'distance_0_2': 5.0, 'speed_0': 0.0, 'speed_1': 0.0, 'speed_2': 2.0}
    """

    def __init__(self, angles: Sequence[Sequence[int]] = (), distances: Sequence[Sequence[int]] = ()) -> None:
        for groups, length in ((angles, 3), (distances, 2)):
            if any(
                np.shape(each) != (length,) or np.asarray(each).dtype.kind not in "iu" or min(each) < 0
                for each in groups
            ):
                raise InputError(f"{list(groups)} is not a list of groups of {length} point indices")
        self.angles, self.distances = list(angles), list(distances)
        self._needed = 1 + max((index for each in (*angles, *distances) for index in each), default=0)
        self._names = tuple(f"angle_{a}_{b}_{c}" for a, b, c in angles)
        self._names += tuple(f"distance_{a}_{b}" for a, b in distances)
        self._last: Landmarks | None = None

    def transform_one(self, x: Any, t: float | None = None) -> Named:
        seen, last = self._usable(x, t, learning=False), self._last
        if seen is None:
            return Named.blank(self._names + numbered("speed_", 0 if last is None else len(last.points)))
        points = seen.points.tolist()
        values = [_angle(points[a], points[b], points[c]) for a, b, c in self.angles]
        values += [math.dist(points[a], points[b]) for a, b in self.distances]
        if last is None or last.points.shape != seen.points.shape:
            last = seen._replace(t=None)
        interval = 1.0 if seen.t is None or last.t is None else seen.t - last.t
        interval = interval if interval > 0 else math.nan
        values += [math.dist(a, b) / interval for a, b in zip(points, last.points.tolist(), strict=True)]
        return Named(self._names + numbered("speed_", len(points)), values)

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "Kinematics":
        self._last = self._usable(x, t, learning=True) or self._last
        return self

    def _usable(self, x: Any, t: float | None, learning: bool) -> Landmarks | None:
        seen = as_landmarks(x, t)
        if seen is None or len(seen.points) < self._needed:
            self._skip(x, t, learning)
            return None
        self.skipped_ = False
        return seen


def _angle(first: list[float], corner: list[float], last: list[float]) -> float:
    """Kahan's form, which stays exact for a straight or a folded limb."""
    near, far = math.dist(first, corner), math.dist(last, corner)
    if not (near > 0 and far > 0):
        return math.nan
    units = [((a - b) / near, (c - b) / far) for a, b, c in zip(first, corner, last, strict=True)]
    apart, along = math.hypot(*(u - v for u, v in units)), math.hypot(*(u + v for u, v in units))
    return math.degrees(2 * math.atan2(apart, along))
