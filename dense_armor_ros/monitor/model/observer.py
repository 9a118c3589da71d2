"""The evidence stage while watching: the observation model, with the recent pictures and the lag."""

import math

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.inputs.synchronizer import COARSE_S, JointStatus
from dense_armor_ros.monitor.model.appearance.history import FrameHistory
from dense_armor_ros.monitor.model.joint_space import JITTER_S
from dense_armor_ros.monitor.model.observation import NO_FLOW, Evidence, ObservationModel, Timing
from dense_armor_ros.monitor.model.run_lag import RunLag
from dense_armor_ros.sync.joint_window import STEP_S

_PASSING_S = 0.4  # for which a reading stands, while frames cannot be set beside the joints
_LAG_PERIOD_S = 0.09  # flow is summed over twice this, so closer frames tell the lag nothing new
_COASTING_S = 0.11  # for which joints may be taken to go on as they did


class Observer:
    """Turns samples into evidence. `observation` may be exchanged for one of the same keyframes."""

    def __init__(self, observation: ObservationModel) -> None:
        self.observation = observation
        self.restart()

    @property
    def lag(self) -> float:
        return self._lag.seconds if self._lag else math.nan

    def restart(self) -> None:
        """The next sample does not follow from the last."""
        self._t, self._interval, self._known_s = math.inf, 0.0, 0.0
        self._heard_since, self._unheard_since, self._troubled_since = math.inf, -math.inf, -math.inf
        self._obscured, self._unused_s = False, 0.0
        self._history, joints = FrameHistory(), self.observation.mount.joints
        self._lag = RunLag(joints.lag) if joints else None

    def observe(self, sample: Sample, joints: JointStatus, muted: np.ndarray | None = None) -> Evidence:
        """`muted` holds the pixels of a muted intruder, whose motion is not the robot's."""
        self._t, self._interval = sample.t, min(max(sample.t - self._t, 0.0), 1.0)
        frames = self._history.triple(sample.t, sample.measurements.picture)
        return self.observation.compare(sample, self._timing(sample, joints), frames, muted=muted)

    def remember(self, evidence: Evidence, unexplained: np.ndarray | None, obscured: bool) -> None:
        """Add the last frame to the history. What is `unexplained` in it never becomes the background.

        Once the lens is no longer `obscured`, the pictures from before are out of date.
        """
        cleared, self._obscured = self._obscured and not obscured, obscured
        if cleared and not evidence.fixed:
            self.forget_pictures()
            return
        motion = evidence.appearance.motion
        self._history.add(
            evidence.t, evidence.measurements.picture, motion.matrix if motion else None, unexplained
        )

    def forget_pictures(self) -> None:
        """The difference from the last pictures no longer means anything."""
        self._history = FrameHistory()

    def follow_lag(self, sample: Sample, evidence: Evidence) -> None:
        """Adapt to the last frame, in which the camera worked."""
        if self._lag and evidence.motion:
            self._unused_s += self._interval
            if self._unused_s >= _LAG_PERIOD_S:
                self._lag.add(sample, evidence.motion, self._known_s, self._unused_s)
                self._unused_s = 0.0

    def _timing(self, sample: Sample, joints: JointStatus) -> Timing:
        if self._lag is None:
            return Timing(0.0)
        t, span = sample.t, sample.measurements.span
        if joints.heard and t - self._unheard_since > COARSE_S:
            self._heard_since = t
        self._unheard_since = math.inf if joints.heard else min(self._unheard_since, t)
        self._known_s = t - self._heard_since - span + STEP_S
        trouble = "" if span else NO_FLOW
        if joints.period > COARSE_S:
            trouble = f"the joints come less than {1 / COARSE_S:g} times a second"
        elif (
            not joints.heard
            or self._known_s < self._lag.latest
            or joints.behind - max(self.lag, 0) > _COASTING_S
        ):
            trouble = "the joints have only just begun, or come late or with gaps"
        self._troubled_since = min(self._troubled_since, t) if trouble else math.inf
        passing = t - self._troubled_since < _PASSING_S
        return Timing(self.lag, max(JITTER_S, joints.period / 2), self._lag.latest, trouble, passing)
