"""A fixed camera that no longer looks where it did."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.inputs.cell_motion import levelled
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.motion.alignment import Alignment, register

_MOST_VIEWS, _FRAMES_PER_VIEW, _CHECKS_PER_VIEW = 32, 21, 3
_PARTS = 8  # into which learning is cut, besides at the ends of its segments
_REACH_WIDTHS = 0.35  # how far a typical pixel lies from the centre
_LEAST_CONFIDENCE = 0.25
_CALM_PERIOD_S, _SHIFTED_PERIOD_S, _JOLTED_PERIOD_S = 1.0, 0.25, 0.06  # between registrations, which are dear
_JOLT_SHARE = 0.3  # of the cells, whose flow is as large as a knock's
_AGREEING = 3  # registrations in a row


@dataclass(eq=False)
class Moved(Channel):
    """Reads how far the whole view has shifted, turned or zoomed, in picture widths.

    The scatter of the last three registrations is taken off, so that vibration reads as nothing.
    """

    name = "moved"
    cause = "camera_moved"
    floor = 0.009
    margin = 1.6

    views: np.ndarray  # levelled median pictures, each of one stretch of learning
    threshold: float = floor

    def __post_init__(self) -> None:
        self._read_at, self._value, self._failures = -math.inf, 0.0, 0
        self._shifts: deque[np.ndarray] = deque(maxlen=_AGREEING)

    @classmethod
    def fit(cls, training: TrainingSet) -> "Moved | None":
        if not training.mount.fixed:
            return None
        rows, segments = training.rows, training.keyframes["segment"][training.rows]
        ends = np.flatnonzero(np.diff(segments) | np.diff(np.arange(len(rows)) * _PARTS // len(rows))) + 1
        stretches = sorted(np.split(rows, ends), key=len)[-_MOST_VIEWS:]
        pictures = [
            [
                _levelled(each)
                for each in training.keyframes["picture"][rows[:: len(rows) // _FRAMES_PER_VIEW + 1]]
            ]
            for rows in stretches
        ]
        views = np.array([np.median(each, axis=0) for each in pictures], np.uint8)
        sizes = []
        for index, own in enumerate(pictures):
            others = cls(np.delete(views, index, axis=0))
            found = [others._register(each) for each in own[:: len(own) // _CHECKS_PER_VIEW + 1]]
            if shifts := [_shift(each, views.shape[2]) for each in found if each.confidence]:
                sizes.append(np.linalg.norm(np.median(shifts, axis=0)))
        if len(sizes) < len(views) / 2:  # too little texture to tell by
            return None
        return cls(views, max(cls.floor, cls.margin * float(np.quantile(sizes, 0.9))))

    @property
    def own_threshold(self) -> float:
        return self.threshold

    def displacement(self, picture: np.ndarray) -> Alignment:
        """How a small RGB picture lies against the most similar view; without confidence if unknown."""
        return self._register(_levelled(picture))

    def read(self, evidence: Evidence) -> Reading:
        measurements = evidence.measurements
        travel = np.abs(measurements.flow.view(np.complex64)) * measurements.span
        starting = len(self._shifts) < _AGREEING
        unsettled = starting or self._value < self.threshold / 2 < np.linalg.norm(self._shifts[-1])
        period = _SHIFTED_PERIOD_S if self._value > self.threshold / 2 or self._failures else _CALM_PERIOD_S
        if (unsettled and not self._failures) or np.count_nonzero(
            travel > self.floor
        ) > _JOLT_SHARE * travel.size:
            period = _JOLTED_PERIOD_S
        if evidence.t - self._read_at >= period:
            self._read_at, found = evidence.t, self.displacement(measurements.picture)
            self._failures = 0 if found.confidence else self._failures + 1
            if found.confidence:
                self._shifts.append(_shift(found, self.views.shape[2]))
                mean = np.mean(self._shifts, axis=0)
                scatter = np.linalg.norm(self._shifts - mean, axis=1).max()
                self._value = max(float(np.linalg.norm(mean) - scatter), 0.0)
        if self._failures >= _AGREEING:
            return unavailable("the learned view cannot be found in the picture")
        return Reading(self._value)

    def _register(self, grey: np.ndarray) -> Alignment:
        found = register(min(self.views, key=lambda view: cv2.norm(view, grey, cv2.NORM_L1)), grey)
        return found if found.confidence >= _LEAST_CONFIDENCE else Alignment()


def _levelled(picture: np.ndarray) -> np.ndarray:
    return levelled(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)).grey


def _shift(found: Alignment, width: int) -> np.ndarray:
    turn, zoom = math.radians(found.angle), found.scale - 1
    return np.array([found.dx / width, found.dy / width, _REACH_WIDTHS * turn, _REACH_WIDTHS * zoom])
