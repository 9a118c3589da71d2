"""Reads every channel on a sample, and keeps what changes slowly while watching."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.channels import CHANNEL_NAMES, CHANNELS
from dense_armor_ros.monitor.channels.moved import Moved, displacement
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.lag_tracker import LagTracker
from dense_armor_ros.monitor.model.lighting import drifted, no_light
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, ObservationModel, Timing
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.sync.joint_window import LAGS, STEP_S, velocities

CALM = 0.8  # only frames that score less than this are adapted to
_MASK_SHARE = 0.8  # of the threshold: regions that score this much are in the mask
_HYSTERESIS = 1.25  # a channel that holds an alarm lets go less easily than it took hold
_RECOVERY_S = 0.5  # for which the flow still shows a camera's fault
_COARSE_S = 0.25  # joints that come less often than this hide the motion between their messages


class Judgement(NamedTuple):
    score: float
    cause: str  # empty below the threshold
    channels: dict[str, float]
    mask: np.ndarray | None
    evidence: Evidence


class Judge:
    def __init__(self, model: Model, watched: np.ndarray) -> None:
        self.model = model
        self._channels = [model.channels[name] for name in CHANNEL_NAMES]
        self._daylight = no_light()
        self.watch(watched)
        joints, motion = model.rig.joints, self._expectation.motion
        self._lag = LagTracker(joints.lag, 2 * motion.slack) if joints and motion else None
        self.restart()

    @property
    def lag(self) -> float:
        return self._lag.lag if self._lag else math.nan

    def watch(self, watched: np.ndarray) -> None:
        """Judge only these pixels of the frames."""
        self._watched = watched
        learned_view = realigned(watched.view(np.uint8), self.model.realign, cv2.BORDER_CONSTANT).view(bool)
        self._expectation = ObservationModel(self.model.samples, self.model.rig, learned_view)

    def restart(self) -> None:
        """The next sample does not follow from the last."""
        self._channels = [channel.fresh() for channel in self._channels]
        self._held = [0.0] * len(CHANNELS)
        self._last: Evidence | None = None
        self._heard_since = math.inf
        self._camera_failed_at = -math.inf
        if self._lag:
            self._lag.restart()

    def judge(self, sample: Sample, joint_period: float, sensitivity: float, alarmed: bool) -> Judgement:
        interval = min(sample.t - self._last.t, 1.0) if self._last else 0.0
        timing = self._timing(sample, joint_period)
        evidence = self._last = self._expectation.weigh(sample, timing, self._daylight)
        scores, mask, cause = [], None, ""
        for channel, threshold, held in zip(
            self._channels, self.model.thresholds.tolist(), self._held, strict=True
        ):
            value, heat = channel.read(evidence)
            scale = sensitivity / threshold * (_HYSTERESIS if alarmed and held > 1 else 1.0)
            score = value * scale
            if channel.cause == "joint_mismatch" and sample.t - self._camera_failed_at < _RECOVERY_S:
                score = math.nan  # a failed camera says nothing of the joints
            elif channel.fade_s and alarmed:
                score = max(score, _faded(held, channel.fade_s, evidence, interval))
            if score > 1 and not cause:
                cause = channel.cause
                self._camera_failed_at = sample.t if cause.startswith("camera_") else self._camera_failed_at
            if heat is not None and score > _MASK_SHARE and mask is None:
                mask = cv2.compare(heat, _MASK_SHARE / scale, cv2.CMP_GT)
            scores.append(score)
        self._held = scores
        if sample.t - self._camera_failed_at >= _RECOVERY_S:
            self._track_lag(sample, evidence, interval)
        score = max(each for each in scores if not math.isnan(each))
        if score < CALM and not alarmed:
            self._daylight = drifted(self._daylight, evidence.recall.light_error, interval, evidence.fixed)
        channels = dict(zip(CHANNEL_NAMES, scores, strict=True))
        return Judgement(score, cause, channels, mask, evidence)

    def accept(self) -> None:
        """Take the last sample as normal."""
        if (evidence := self._last) is None:
            return
        over = {name for name, score in zip(CHANNEL_NAMES, self._held, strict=True) if score > CALM}
        if Moved.name in over:
            # Later pictures are turned back to the learned view, so all that was learned still holds.
            step = displacement(evidence).matrix(SIZE)
            realign = self.model.realign @ np.vstack([step, (0, 0, 1)])
            self.model = replace(self.model, realign=realign)
        else:
            self._channels = [c.accepting(evidence) if c.name in over else c for c in self._channels]
        self._channels = [channel.fresh() for channel in self._channels]
        self.model = replace(self.model, channels={c.name: c for c in self._channels})
        self.watch(self._watched)
        self._held, self._camera_failed_at = [0.0] * len(CHANNELS), evidence.t

    def _timing(self, sample: Sample, joint_period: float) -> Timing:
        self._heard_since = min(self._heard_since, sample.t) if sample.pose.size else math.inf
        known_s = sample.t - self._heard_since - sample.view.span + STEP_S
        fine = known_s >= self.lag and not joint_period > _COARSE_S
        return Timing(self._lag.lag, self._lag.on_trial, known_s, fine) if self._lag else Timing(0.0)

    def _track_lag(self, sample: Sample, evidence: Evidence, interval: float) -> None:
        model, motion = self._expectation.motion, evidence.motion
        if self._lag and model and motion and sample.view.span < 0.3:
            known = velocities(sample.trail, sample.view.span)[
                : LAGS.searchsorted(evidence.timing.known_s) + 1
            ]
            expected = motion.gain * model.sure_speeds(known) + model.metric.rest
            self._lag.add(motion.seen, expected, evidence.pose_errors, interval)


def _faded(held: float, fade_s: float, evidence: Evidence, interval: float) -> float:
    """A jam is not over because the joints have stopped: only motion that agrees ends it at once."""
    motion = evidence.motion
    agreeing = motion is not None and min(motion.seen, motion.expected) > 2 * motion.slack
    return min(held, 2.0) * math.exp(-interval / (0.3 if agreeing else fade_s))
