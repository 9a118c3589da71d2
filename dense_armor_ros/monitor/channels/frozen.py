"""A camera that sends the same picture again and again."""

from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_CALM_FLOW = 1e-3  # picture widths a second
_GRAINY = 0.1


@dataclass(eq=False)
class Frozen(Channel):
    """Reads the seconds of exact repeats.

    A simulated or denoised camera repeats itself whenever the scene stands still. Unless learning saw
    grain in calm frames, repeats therefore count only once the joints call for motion.
    """

    name = "frozen"
    cause = "camera_frozen"
    floor = 0.06
    margin = 1.5

    grainy: bool

    def __post_init__(self) -> None:
        self._excused, self._called = 0.0, False

    @classmethod
    def fit(cls, training: TrainingSet) -> "Frozen":
        held_out = training.held_out
        views = [
            each.measurements
            for each in held_out
            if each.measurements.span and each.measurements.repeated < 1e-9
        ]
        calm = [view.grain for view in views if np.median(np.abs(view.flow)) < _CALM_FLOW]
        rests = max(each.measurements.repeated for each in held_out) > 0.5
        return cls(len(calm) >= 5 and bool(np.quantile(calm, 0.1) > _GRAINY) and not rests)

    def read(self, evidence: Evidence) -> Reading:
        repeated, motion = evidence.measurements.repeated, evidence.motion
        if self.grainy:
            return Reading(repeated)
        moving = motion is not None and motion.least * evidence.confidence > 2 * motion.slack
        self._called = repeated > 0 and (self._called or moving)
        if not self._called:
            self._excused = repeated
        return Reading(repeated - self._excused)
