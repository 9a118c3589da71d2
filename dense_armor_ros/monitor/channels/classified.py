"""What the channels that read a fitted network have in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import cv2
import numpy as np

from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT
from dense_armor_ros.monitor.training.classifiers import Classifier
from dense_armor_ros.monitor.training.training_set import FoldNetworks, TrainingSet

Self = TypeVar("Self", bound="ClassifiedChannel")

_MOST_LOGIT = 15.0  # beyond this a network only extrapolates
_SMOOTH_S = 0.15


@dataclass(eq=False)
class ClassifiedChannel(Channel):
    """Reads ln(1 + e^z), where z is the highest mean logit in a window, smoothed over time."""

    window: ClassVar[int]  # cells or tiles along a side

    network: Any  # a subclass gives its type
    threshold: float

    def __post_init__(self) -> None:
        self._t, self._smooth = -math.inf, LEAST_LOGIT

    @property
    def own_threshold(self) -> float:
        return self.threshold

    @classmethod
    def calibrated(cls: type[Self], classifier: Classifier, training: TrainingSet) -> Self:
        """With the threshold that the held-out logits call for."""
        trial, timed = (
            cls(classifier.network, cls.floor),
            zip(classifier.held_out, training.clock, strict=True),
        )
        watched = training.observation.appearance.watched
        peaks = [trial._peak(trial._logits(outputs, watched), t) for outputs, t in timed]
        level = cls._level(training.peaks(np.array(peaks)), training.mount.fixed)
        training.by_fold[cls.name] = FoldNetworks(classifier.by_fold, np.logaddexp(0, peaks))
        return cls(classifier.network, max(softplus(level), cls.floor))

    @staticmethod
    @abstractmethod
    def _level(peaks: np.ndarray, fixed: bool) -> float:
        """The logit to alarm at, from the peaks of held-out normal work."""

    @abstractmethod
    def _logits(self, outputs: np.ndarray, judged: np.ndarray) -> np.ndarray:
        """The map of this channel's logits from the network's outputs, LEAST_LOGIT where not `judged`."""

    def _peak(self, logits: np.ndarray, t: float) -> float:
        peak = min(cv2.minMaxLoc(cv2.blur(logits, (self.window, self.window)))[1], _MOST_LOGIT)
        self._smooth -= math.expm1(-abs(t - self._t) / _SMOOTH_S) * (peak - self._smooth)
        self._t = t
        return min(self._smooth, peak)  # smoothing must not stretch one bad frame into several


def softplus(logit: float) -> float:
    return float(np.logaddexp(0, logit))
