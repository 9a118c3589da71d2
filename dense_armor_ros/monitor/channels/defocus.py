"""A lens that is slightly out of focus, which only the finest detail shows."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_PLAIN_FACTOR = 2.5  # a loss of this many thresholds need not outlast motion blur
_SMEAR_S = 0.35  # quick motion blurs the picture for no longer than this


@dataclass(eq=False)
class Defocus(Channel):
    """Reads the log of how far the sharpness is below the lowest of normal work."""

    name = "defocus"
    cause = "camera_blurred"
    floor = 0.3

    least: float

    def __post_init__(self) -> None:
        self._sustained = SustainedMinimum(_SMEAR_S)

    @classmethod
    def fit(cls, training: TrainingSet) -> "Defocus":
        held_out = training.held_out
        return cls(float(np.quantile([each.measurements.sharpness for each in held_out], 0.03)))

    def read(self, evidence: Evidence) -> Reading:
        loss = math.log((self.least + 0.01) / (evidence.measurements.sharpness + 0.01))
        if math.isnan(loss):
            return unavailable("the images are smaller than those of learning")
        return Reading(max(self._sustained(evidence.t, max(loss, 0.0)), loss / _PLAIN_FACTOR))
