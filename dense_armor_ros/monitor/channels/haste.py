"""Without joints to explain motion: something that moves faster than anything did in normal work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence

_SMOOTH_S = 0.35
_SLOWEST = 0.03  # picture widths a second


@dataclass(eq=False)
class Haste(Channel):
    """Reads the speed of the fastest thing, over the usual one."""

    name = "haste"
    cause = "unusual_scene"
    floor = 1.3
    margin = 1.1

    usual: float  # 0 where the joints explain motion, or the camera itself moves

    def __post_init__(self) -> None:
        self._t, self._smooth = -math.inf, 0.0

    @classmethod
    def fit(cls, lessons: Sequence[Evidence]) -> "Haste":
        if not lessons[0].fixed or any(lesson.motion for lesson in lessons):
            return cls(0.0)
        return cls(max(float(np.quantile([_speed(lesson) for lesson in lessons], 0.95)), _SLOWEST))

    def read(self, evidence: Evidence) -> Reading:
        if not self.usual or not evidence.view.span:
            return Reading(math.nan)
        share = -math.expm1(-abs(evidence.t - self._t) / _SMOOTH_S)
        self._t = evidence.t
        self._smooth += share * (min(_speed(evidence) / self.usual, 3.0) - self._smooth)
        return Reading(self._smooth)


def _speed(evidence: Evidence) -> float:
    """That of the third fastest watched point: one or two may be mistakes."""
    x, y, speeds = evidence.view.fastest.T
    height, width = evidence.watched.shape
    speeds = speeds[evidence.watched[(y * height).astype(int), (x * width).astype(int)]]
    return float(speeds[2]) if len(speeds) > 2 else 0.0
