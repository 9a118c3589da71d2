"""A fixed camera that no longer looks where it did."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.motion.alignment import Alignment, register

_REACH = 0.35 * SIZE[0]  # how far a typical pixel lies from the centre
_LEAST_UNEXPLAINED = 0.04  # share of the pixels that differ, below which the view cannot have shifted
_PERIOD_S = 2.0  # registering is dear, so between jolts it is done this rarely
_JOLT = 0.02  # picture widths a second, in four cells out of ten


def displacement(evidence: Evidence) -> Alignment:
    """How the picture lies against the most similar remembered one; without confidence if unknown."""
    pictures = (evidence.recall.similar, evidence.measurements.picture)
    similar, seen = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in pictures)
    differing = np.count_nonzero((cv2.absdiff(similar, seen) > 6) & evidence.watched)
    if differing < _LEAST_UNEXPLAINED * seen.size:
        return Alignment(confidence=1.0)
    found = register(similar, seen)
    return found if found.confidence >= 0.55 else Alignment()


@dataclass(eq=False)
class Moved(Channel):
    """Reads how far the whole view has shifted, turned or zoomed, in pixels of the small picture."""

    name = "moved"
    cause = "camera_moved"
    floor = 0.6
    margin = 1.6

    def __post_init__(self) -> None:
        self._read_at, self._sizes = -math.inf, deque([0.0] * 3, maxlen=3)

    @classmethod
    def fit(cls, training: TrainingSet) -> "Moved | None":
        return cls() if training.mount.fixed else None

    def read(self, evidence: Evidence) -> Reading:
        speeds = np.abs(evidence.measurements.flow.view(np.complex64))
        jolted = np.count_nonzero(speeds > _JOLT) > 0.4 * speeds.size
        shifted = max(self._sizes) > self.floor
        period = 0.0 if jolted else 0.25 if shifted else _PERIOD_S
        if abs(evidence.t - self._read_at) >= period:
            found = displacement(evidence)
            turn, zoom = _REACH * math.radians(found.angle), _REACH * (found.scale - 1)
            self._read_at = evidence.t
            if found.confidence:
                self._sizes.append(math.hypot(found.dx, found.dy, turn, zoom))
        return Reading(sorted(self._sizes)[1])  # one registration in three may be wrong
