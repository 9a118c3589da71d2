"""A lens that is covered or smudged, wholly or in part."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.channels.base import Reading
from dense_armor_ros.monitor.channels.classified import ClassifiedChannel, softplus
from dense_armor_ros.monitor.channels.outline import region_peaks
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.appearance.appearance_model import TILES
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.tail import tail_threshold
from dense_armor_ros.monitor.training.training_set import TrainingSet

Self = TypeVar("Self", bound="Smudged")

_FALSE_ALARM_S = 7200.0
_PASSING_S = 0.4  # for which a moving camera may sweep over a blank wall
_PLAIN_FACTOR = 2.75  # a reading of this many thresholds need not outlast that


@dataclass(eq=False)
class Smudged(ClassifiedChannel):
    """Reads the odds that a part of the lens has lost its detail, from a network fitted to made-up faults."""

    name = "smudged"
    cause = "camera_blurred"
    floor = 2.2
    window = 3

    network: MLP

    def __post_init__(self) -> None:
        super().__post_init__()
        self._sustained = SustainedMinimum(_PASSING_S)

    @classmethod
    def fit(cls: type[Self], training: TrainingSet) -> Self:
        return cls.calibrated(training.classifiers.tiles, training)

    @staticmethod
    def _level(peaks: np.ndarray, fixed: bool) -> float:
        return tail_threshold(peaks, _FALSE_ALARM_S)

    def read(self, evidence: Evidence) -> Reading:
        appearance = evidence.appearance
        logits = self._logits(appearance.tile_logits(self.network), appearance.model.watched)
        value = softplus(self._peak(logits, evidence.t))
        if not evidence.fixed:
            value = max(self._sustained(evidence.t, value), value / _PLAIN_FACTOR)
        return Reading(value, region_peaks(logits, logits, 0.0))

    def _logits(self, outputs: np.ndarray, judged: np.ndarray) -> np.ndarray:
        logits = np.maximum(outputs[:, 0], LEAST_LOGIT).reshape(TILES[::-1])
        if np.count_nonzero(judged) == judged.size:
            return logits
        # With their neighbours, so that even a small watched region fills a window.
        watched = cv2.resize(judged * np.uint8(255), TILES, interpolation=cv2.INTER_AREA)
        logits[cv2.dilate(watched, np.ones((self.window,) * 2, np.uint8)) == 0] = LEAST_LOGIT
        return logits


@dataclass(eq=False)
class Covered(Smudged):
    """The same, while the faulty tiles look more like a cover than like a blur."""

    name = "covered"
    cause = "camera_covered"
    floor = 4.0

    def _logits(self, outputs: np.ndarray, judged: np.ndarray) -> np.ndarray:
        logits = super()._logits(outputs, judged)
        covers = (logits.ravel() - LEAST_LOGIT) ** 2 @ (outputs[:, 1] - outputs[:, 2]) > 0
        return logits if covers else np.full_like(logits, LEAST_LOGIT)
