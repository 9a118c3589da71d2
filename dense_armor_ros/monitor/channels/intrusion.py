"""Something in view that normal work does not account for."""

from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Reading
from dense_armor_ros.monitor.channels.classified import ClassifiedChannel, region_peaks, softplus
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_OUTLINE_LOGIT = 1.0


@dataclass(eq=False)
class Intrusion(ClassifiedChannel):
    """Reads the odds that some cells show an intruder, from a network fitted to made-up ones."""

    name = "intrusion"
    cause = "intrusion"
    floor = 3.5
    window = 2

    @classmethod
    def fit(cls, training: TrainingSet) -> "Intrusion":
        return cls.calibrated(training.classifiers.cells, training, training.observation.appearance.watched)

    def read(self, evidence: Evidence) -> Reading:
        logits = self._logits(self.network(evidence.appearance.cells), evidence.appearance.judged)
        return Reading(softplus(self._peak(logits, evidence.t)), region_peaks(logits, _OUTLINE_LOGIT))

    def _logits(self, outputs: np.ndarray, judged: np.ndarray) -> np.ndarray:
        return np.where(
            judged, np.maximum(outputs.reshape(judged.shape), LEAST_LOGIT), np.float32(LEAST_LOGIT)
        )
