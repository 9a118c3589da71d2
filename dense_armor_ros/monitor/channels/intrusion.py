"""Something in view that normal work does not account for."""

from dataclasses import dataclass, replace

import numpy as np

from dense_armor_ros.monitor.channels.base import Reading
from dense_armor_ros.monitor.channels.classified import ClassifiedChannel, softplus
from dense_armor_ros.monitor.channels.outline import region_peaks
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT, Cascade
from dense_armor_ros.monitor.model.appearance.log_colour import GRID_SIZE, PICTURE_SIZE
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_OUTLINE_LOGIT = 1.0
_NEAR_SHARE = 0.4  # of the threshold: a lower reading seldom shows a mask, so its outline may stay coarse
_TAIL_LOGITS = 3.3  # above the upper quartile of the peaks
_LEAST_MOVING_LOGIT = 4.0  # however quiet learning was, a moving camera will meet new scenery
# A moving camera brings unseen scenery in at the border, and above all at the corners.
_BORDER_LOGITS, _BORDER_CELLS = 2.5, 4.0
_X, _Y = (np.exp(-np.minimum(np.arange(n), np.arange(n)[::-1]) / _BORDER_CELLS) for n in GRID_SIZE)
_BORDER_DOUBT = (_BORDER_LOGITS * (_X + _Y[:, None])).astype(np.float32).reshape(-1, 1)
_ROAMING_PX = 0.5  # between two pictures, as a rule: a camera that moves less only sways
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]) * np.array([*PICTURE_SIZE, 1])[:, None]
# At a pose never seen the robot itself looks new, though its colours are known.
_KNOWN_RARITY, _KNOWN_COLOUR_LOGITS, _NEW_COLOUR_LOGITS = 230, 12.0, 4.5
_NEW_POSE_DOUBT = np.where(np.arange(256) < _KNOWN_RARITY, _KNOWN_COLOUR_LOGITS, _NEW_COLOUR_LOGITS)


@dataclass(eq=False)
class Intrusion(ClassifiedChannel):
    """Reads the odds that some cells show an intruder, from a network fitted to made-up ones."""

    name = "intrusion"
    cause = "intrusion"
    floor = 2.0
    window = 2

    network: Cascade
    roaming: float = 1.0  # 0..1: the share of the border's doubt that this camera earns by its motion

    @classmethod
    def fit(cls, training: TrainingSet) -> "Intrusion":
        shifts = [np.abs(each @ _CORNERS - _CORNERS).mean() for each in training.motions if each is not None]
        roaming = min(float(np.median(shifts)) / _ROAMING_PX, 1.0) if shifts else 0.0
        return replace(cls.calibrated(training.classifiers.cells, training), roaming=roaming)

    @staticmethod
    def _level(peaks: np.ndarray, fixed: bool) -> float:
        # The tail is about as long on every site, and a few minutes measure it only to a factor of two.
        often, seldom = np.quantile(peaks, [0.75, 0.95]).tolist()
        return max(often + _TAIL_LOGITS, seldom, 0.0 if fixed else _LEAST_MOVING_LOGIT)

    def read(self, evidence: Evidence) -> Reading:
        outputs, judged = self.network(evidence.appearance.cells), evidence.appearance.judged
        doubt = _BORDER_DOUBT * np.float32(self.roaming)
        if evidence.fixed and (strangeness := 1 - evidence.pose_familiarity):
            doubt = (strangeness * _NEW_POSE_DOUBT[evidence.appearance.rarity]).astype(np.float32)
        logits = self._logits(outputs - doubt, judged)
        value = softplus(self._peak(logits, evidence.t))
        guide = evidence.measurements.picture if value > _NEAR_SHARE * self.threshold else None
        return Reading(value, region_peaks(logits, self._logits(outputs, judged), _OUTLINE_LOGIT, guide))

    def _logits(self, outputs: np.ndarray, judged: np.ndarray) -> np.ndarray:
        return np.where(
            judged, np.maximum(outputs.reshape(judged.shape), LEAST_LOGIT), np.float32(LEAST_LOGIT)
        )
