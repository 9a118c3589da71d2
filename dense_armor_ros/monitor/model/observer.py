"""The evidence stage while watching: the observation model, with the light and the lag that it follows."""

import math

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.lag_tracker import LagTracker
from dense_armor_ros.monitor.model.lighting import drifted, no_light
from dense_armor_ros.monitor.model.observation import Evidence, ObservationModel, Timing
from dense_armor_ros.sync.joint_window import LAGS, STEP_S, velocities

_COARSE_S = 0.25  # joints that come less often than this hide the motion between their messages


class Observer:
    """Turns samples into evidence. `observation` may be exchanged for one of the same keyframes."""

    def __init__(self, observation: ObservationModel) -> None:
        self.observation = observation
        self._daylight = no_light()
        joints, motion = observation.mount.joints, observation.motion
        self._lag = LagTracker(joints.lag, 2 * motion.slack) if joints and motion else None
        self.restart()

    @property
    def lag(self) -> float:
        return self._lag.lag if self._lag else math.nan

    def restart(self) -> None:
        """The next sample does not follow from the last."""
        self._t, self._interval, self._heard_since = math.inf, 0.0, math.inf
        if self._lag:
            self._lag.restart()

    def observe(self, sample: Sample, joint_period: float, muted: np.ndarray | None = None) -> Evidence:
        """`muted` holds the pixels of a muted intruder, whose motion is not the robot's."""
        self._t, self._interval = sample.t, min(max(sample.t - self._t, 0.0), 1.0)
        timing = self._timing(sample, joint_period)
        return self.observation.compare(sample, timing, self._daylight, muted=muted)

    def follow_light(self, evidence: Evidence) -> None:
        """Adapt to the last frame, which was calm."""
        self._daylight = drifted(self._daylight, evidence.recall.light_error, self._interval, evidence.fixed)

    def follow_lag(self, sample: Sample, evidence: Evidence) -> None:
        """Adapt to the last frame, in which the camera worked."""
        model, motion, span = self.observation.motion, evidence.motion, sample.measurements.span
        if self._lag and model and motion and span < 0.3:
            known = velocities(sample.joint_window, span)[: LAGS.searchsorted(evidence.timing.known_s) + 1]
            expected = motion.gain * model.sure_speeds(known) + model.metric.rest
            self._lag.add(motion.seen, expected, evidence.pose_errors, self._interval)

    def _timing(self, sample: Sample, joint_period: float) -> Timing:
        if self._lag is None:
            return Timing(0.0)
        self._heard_since = min(self._heard_since, sample.t) if sample.pose.size else math.inf
        known_s = sample.t - self._heard_since - sample.measurements.span + STEP_S
        trouble = ""
        if joint_period > _COARSE_S:
            trouble = f"the joints come less than {1 / _COARSE_S:g} times a second"
        elif known_s < self.lag:
            trouble = "the joints come late or with gaps"
        return Timing(self._lag.lag, self._lag.on_trial, known_s, trouble)
