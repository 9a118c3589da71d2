"""A picture that shows next to nothing."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet


@dataclass(eq=False)
class Blank(Channel):
    """Reads the log of how far the contrast is below the lowest of normal work.

    A black or white picture lies outside all that the networks have learned from, so it needs a plain rule.
    """

    name = "blank"
    cause = "camera_covered"
    floor = 0.8

    least: float

    @classmethod
    def fit(cls, training: TrainingSet) -> "Blank":
        return cls(float(np.quantile(training.keyframes["contrast"][training.rows], 0.01)))

    def read(self, evidence: Evidence) -> Reading:
        loss = max(math.log(self.least / evidence.measurements.contrast), 0.0)
        return Reading(loss, evidence.watched * np.float32(loss) if loss else None)
