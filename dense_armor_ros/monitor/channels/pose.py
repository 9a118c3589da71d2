"""A familiar picture at the wrong pose."""

import math
from dataclasses import dataclass

from dense_armor_ros.monitor.channels.base import Channel, Reading, unavailable
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.sync.joint_window import ages_between

_LEEWAY_S, _LEEWAY_ON_TRIAL_S = 0.08, 1.0


@dataclass(eq=False)
class WrongPose(Channel):
    """Reads how far the joints are from the poses of the most similar pictures, in their tolerances."""

    name = "pose"
    cause = "joint_mismatch"
    floor = 3.2
    margin = 1.6

    def __post_init__(self) -> None:
        self._last = 0.0

    @classmethod
    def fit(cls, training: TrainingSet) -> "WrongPose | None":
        return cls() if training.mount.joints and training.mount.joints.has_pose else None

    def read(self, evidence: Evidence) -> Reading:
        timing = evidence.timing
        leeway = _LEEWAY_ON_TRIAL_S if timing.on_trial else _LEEWAY_S
        error = float(evidence.pose_errors[ages_between(timing.lag - leeway, timing.lag + leeway)].min())
        if math.isnan(error) or timing.known_s < leeway:
            self._last = 0.0
            return unavailable(timing.trouble or "the joints come late or with gaps")
        # For a single frame, another pose can look the more alike by chance.
        held, self._last = min(error, self._last), error
        return Reading(held)
