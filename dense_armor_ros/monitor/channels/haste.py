"""Without joints to explain motion: something that moves faster than anything did in normal work."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.model.observation import NO_FLOW, Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_SMOOTH_S = 0.35
_SLOWEST = 0.03  # picture widths a second


@dataclass(eq=False)
class Haste(Channel):
    """Reads the speed of the fastest thing, over the usual one."""

    name = "haste"
    cause = "unusual_scene"
    floor = 1.3
    margin = 1.1

    usual: float  # picture widths a second

    def __post_init__(self) -> None:
        if self.usual <= 0:
            raise ValueError("the usual speed is not positive")
        self._t, self._smooth = -math.inf, 0.0

    @classmethod
    def fit(cls, training: TrainingSet) -> "Haste | None":
        held_out = training.held_out
        if not training.mount.fixed or training.mount.joints:
            return None
        return cls(max(float(np.quantile([_speed(each) for each in held_out], 0.95)), _SLOWEST))

    def read(self, evidence: Evidence) -> Reading:
        if not evidence.measurements.span:
            return unavailable(NO_FLOW)
        share = -math.expm1(-abs(evidence.t - self._t) / _SMOOTH_S)
        self._t = evidence.t
        self._smooth += share * (min(_speed(evidence) / self.usual, 3.0) - self._smooth)
        return Reading(self._smooth)


def _speed(evidence: Evidence) -> float:
    """That of the third fastest watched point: one or two may be mistakes."""
    x, y, speeds = evidence.measurements.fastest.T
    watched = evidence.watched if evidence.muted is None else evidence.watched & ~evidence.muted
    height, width = watched.shape
    speeds = speeds[watched[(y * height).astype(int), (x * width).astype(int)]]
    return float(speeds[2]) if len(speeds) > 2 else 0.0
