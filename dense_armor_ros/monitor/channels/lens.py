"""A lens that is covered or out of focus."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.frames.frame import resize, to_gray
from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.quality.frame_quality import flat_cells

_FAINT, _STRONG = 6, 20  # residuals
_SMEAR_S = 0.35  # quick motion blurs the picture for no longer than this


@dataclass(eq=False)
class Covered(Channel):
    """Reads the log of how far the contrast is below the lowest of normal work."""

    name = "covered"
    cause = "camera_covered"
    floor = 0.8

    least: float

    @classmethod
    def fit(cls, training: TrainingSet) -> "Covered":
        held_out = training.held_out
        return cls(float(np.quantile([each.measurements.contrast for each in held_out], 0.01)))

    def read(self, evidence: Evidence) -> Reading:
        loss = max(math.log(self.least / evidence.measurements.contrast), 0.0)
        return Reading(loss, evidence.watched * np.float32(loss) if loss else None)


@dataclass(eq=False)
class PartlyCovered(Channel):
    """Reads the share of the view that is both blank and unexplained."""

    name = "partly_covered"
    cause = "camera_covered"
    floor = 0.25
    margin = 2.0

    def read(self, evidence: Evidence) -> Reading:
        residual = evidence.recall.residual * evidence.watched
        if np.count_nonzero(residual > _FAINT) < self.floor / 2 * residual.size:
            return Reading(0.0)
        flat, was_flat = (
            flat_cells(to_gray(each), 0.0)
            for each in (evidence.measurements.picture, evidence.recall.similar)
        )
        # A surface that was blank already may just have caught another light.
        blank = flat & (resize(residual, flat.shape[::-1]) > np.where(was_flat, _STRONG, _FAINT))
        return Reading(float(blank.mean()) * evidence.pose_familiarity)


@dataclass(eq=False)
class Blurred(Channel):
    """Reads the log of how far the sharpness is below the lowest of normal work."""

    name = "blurred"
    cause = "camera_blurred"
    floor = 0.3

    least: float

    def __post_init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque([(-math.inf, 0.0)])

    @classmethod
    def fit(cls, training: TrainingSet) -> "Blurred":
        held_out = training.held_out
        return cls(float(np.quantile([each.measurements.sharpness for each in held_out], 0.03)))

    def read(self, evidence: Evidence) -> Reading:
        loss = math.log((self.least + 0.01) / (evidence.measurements.sharpness + 0.01))
        if math.isnan(loss):
            return unavailable("the images are smaller than those of learning")
        self._recent.append((evidence.t, max(loss, 0.0)))
        while self._recent[1][0] <= evidence.t - _SMEAR_S:
            self._recent.popleft()
        return Reading(max(min(value for _, value in self._recent), loss / 2.5))
