"""What the channels that read a fitted network have in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import cv2
import numpy as np

from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.training.classifiers import Classifier
from dense_armor_ros.monitor.training.training_set import FoldNetworks, TrainingSet

Self = TypeVar("Self", bound="ClassifiedChannel")

_MOST_LOGIT = 18.0  # beyond this a network only extrapolates
_SMOOTH_S = 0.15
_OUTLINE_SHARE = 0.3  # of a region's peak: the surer the network, the further its logits spill over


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


def region_peaks(logits: np.ndarray, shape: np.ndarray, outline: float) -> np.ndarray | None:
    """A heat map: each region in which `shape` exceeds `outline` has its highest logit's value throughout."""
    if not np.count_nonzero(logits > outline):
        return None
    fine = cv2.resize(shape, PICTURE_SIZE)
    count, found = cv2.connectedComponents((fine > outline).view(np.uint8))
    labels = found.astype(np.intp)
    peaks, inside = np.zeros(count, np.float32), labels > 0
    highest = cv2.resize(logits, PICTURE_SIZE, interpolation=cv2.INTER_NEAREST)
    np.maximum.at(peaks, labels[inside], highest[inside])
    inside &= fine > _OUTLINE_SHARE * peaks[labels]
    return np.logaddexp(np.float32(0), peaks)[labels] * inside
