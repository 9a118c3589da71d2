"""A camera that sends the same pictures again and again."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.joint_space import Motion
from dense_armor_ros.monitor.model.motion.agreement import comparable, expected_speed
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet

_NOISY_GRAIN = 0.1  # share of the pixels that a live sensor changes even in calm frames
_DEAD_SHARE = 0.15  # of that sensor's own grain
_SMOOTH_SHARE = 0.35  # likewise, below which a picture that moves has been through a codec or a denoiser
_CALM_SHARE, _LEAST_CALM_FRAMES = 0.25, 5  # a calm frame has flow in less than this share of its cells
_RESTS_S = 0.5  # a camera that repeats itself for this long in normal work has no noise
_CALLING = 0.5  # usual speeds, at which the joints call for motion


@dataclass(eq=False)
class Frozen(Channel):
    """Reads the seconds for which most tiles have had next to no noise against one of the last pictures.

    A simulated or denoised camera repeats itself whenever the scene stands still. Unless learning saw
    grain in calm frames, repeats therefore count only once the joints call for motion.
    """

    name = "frozen"
    cause = "camera_frozen"
    floor = 0.12

    noisy: bool
    least_grain: float  # 0 where only exact repeats count
    threshold: float

    def __post_init__(self) -> None:
        self._alive_at, self._called = math.inf, False
        self._smooth_since = math.inf
        self._denoised = False  # whether this run has shown the robot at work with far less grain

    @classmethod
    def fit(cls, training: TrainingSet) -> "Frozen":
        keyframes = {
            name: training.keyframes[name][training.rows] for name in ("flow", "span", "repeated", "grain")
        }
        repeated, flowing = keyframes["repeated"], keyframes["flow"].any(axis=-1).mean(axis=(1, 2))
        fresh, longest = (keyframes["span"] > 0) & (repeated == 0), float(repeated.max())
        grain = float(np.quantile(keyframes["grain"][fresh], 0.05)) if fresh.any() else 0.0
        rests, grainy = longest >= _RESTS_S, grain > _NOISY_GRAIN
        noisy = grainy and not rests and np.sum(fresh & (flowing < _CALM_SHARE)) >= _LEAST_CALM_FRAMES
        return cls(
            bool(noisy), _DEAD_SHARE * grain * grainy, max(cls.floor, cls.margin * longest * (not rests))
        )

    @property
    def own_threshold(self) -> float:
        return self.threshold

    def read(self, evidence: Evidence) -> Reading:
        measurements, motion = evidence.measurements, evidence.motion
        smooth = measurements.grain < self.least_grain * _SMOOTH_SHARE / _DEAD_SHARE
        self._smooth_since = min(self._smooth_since, evidence.t) if smooth else math.inf
        if not self._denoised and evidence.t - self._smooth_since >= measurements.span and motion:
            self._denoised = not measurements.repeated and _calls(motion) and _follows(motion)
        grainless = measurements.grain < self.least_grain and not self._denoised
        dead = measurements.repeated > 0 or grainless
        if (self.noisy and not self._denoised) or not dead:
            self._called = dead
        elif motion and not self._called:
            self._called = _calls(motion)
        self._alive_at = min(self._alive_at, evidence.t) if self._called else evidence.t
        return Reading(evidence.t - self._alive_at)


def _calls(motion: Motion) -> bool:
    speed = expected_speed(motion.prediction)[0] - motion.prediction.blur[0]
    return bool(speed * motion.familiarity > _CALLING * motion.jacobian.usual_speed)


def _follows(motion: Motion) -> bool:
    """Whether the flow is nearer to its prediction than half of that is long."""
    seen, expected = comparable(motion.cells, motion.prediction.presence, motion.prediction.flow, 1.0)
    return bool(2 * np.linalg.norm(seen - expected) < np.linalg.norm(expected))
