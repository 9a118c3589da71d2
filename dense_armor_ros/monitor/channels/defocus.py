"""A lens that is slightly out of focus, which only the finest detail shows."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_PLAIN_FACTOR = 2.5  # a loss of this many thresholds need not outlast motion blur
_SMEAR_S = 0.35  # quick motion blurs the picture for no longer than this


@dataclass(eq=False)
class Defocus(Channel):
    """Reads the log of how far the sharpness is below the lowest of normal work, and of similar keyframes."""

    name = "defocus"
    cause = "camera_blurred"
    floor = 0.5

    sharpness: np.ndarray  # of each keyframe, but no more than is rare

    def __post_init__(self) -> None:
        self._sustained = SustainedMinimum(_SMEAR_S)

    @classmethod
    def fit(cls, training: TrainingSet) -> "Defocus":
        sharpness = training.keyframes["sharpness"]
        return cls(np.minimum(sharpness, np.quantile(sharpness[training.rows], 0.03)))

    def read(self, evidence: Evidence) -> Reading:
        if math.isnan(sharpness := evidence.measurements.sharpness):
            return Reading(0.0)  # a small image has no fine detail to lose, and `smudged` judges the rest
        loss = math.log((self.sharpness[evidence.appearance.references].min() + 0.01) / (sharpness + 0.01))
        return Reading(max(self._sustained(evidence.t, max(loss, 0.0)), loss / _PLAIN_FACTOR))
