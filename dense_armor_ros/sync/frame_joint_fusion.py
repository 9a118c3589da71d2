"""Pairs frames with the joint positions that they show."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.sync.clock import LEAP_S
from dense_armor_ros.sync.joint_set import JointSet
from dense_armor_ros.sync.joint_stream import JointMessage
from dense_armor_ros.sync.lag import LagEstimator
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.shrink import small_gray

_MOTION = ("picture_motion", "joint_motion")
_LONGEST_LAG_S = 2.5  # the history reaches this far to either side
_MOST_WAITING = 2048
_BAND_S = np.array([[0.1], [0.4]])
_LEAST_SHARE = 0.02  # of the mean joint's motion: below it a direction is noise, and is not amplified
_REFRESH_FRAMES = 16


class _Work(NamedTuple):
    picture: np.ndarray
    t: float
    motion: float  # NaN without a previous frame
    reading: Named


class FrameJointFusion(FrameTransformer):
    """Gives each frame the joints' positions at its time less the lag, and learns that lag.

    Feed joints and frames in order of time, with stamps from one clock. A reading holds each joint by
    name, `picture_motion` (grey change a second, 0..1) and `joint_motion` (joint units a second). It is
    blank while any joint is unheard or has stopped. The lag, within `max_lag` seconds to either side,
    needs motion that varies: it stays unknown, and counts as 0, at rest or at one steady speed.

    >>> fusion = FrameJointFusion()
    >>> scene = cv2.GaussianBlur(np.random.default_rng(0).random((60, 200), np.float32), (0, 0), 3)
    >>> slide = lambda t: 60 + 30 * math.sin(t) + 10 * math.sin(2.7 * t)
    >>> for t in np.arange(0, 12, 1 / 30):
    ...     frame = cv2.getRectSubPix(scene, (80, 60), (20 + slide(t - 0.2), 29.5))
    ...     reading = fusion.add_joints({"slide": slide(t)}, t).update(frame, t)
    >>> round(fusion.lag_, 2), round(reading["slide"] - slide(t - 0.2))
    (0.2, 0)
    """

    def __init__(self, max_lag: float = 1.5, fps: float = 30.0) -> None:
        """`fps` times the frames that carry no time."""
        if not (0 < max_lag <= _LONGEST_LAG_S and fps > 0):
            raise InputError(f"give a max_lag above 0 and up to {_LONGEST_LAG_S} s, and an fps above 0")
        self.lag_ = math.nan  # seconds by which the picture trails the joints
        self._fps = fps
        self._feed = _LagFeed(max_lag)
        self._joints = JointSet(lambda note: None)
        self._joints_at = self._joints_since = self._t = -math.inf
        self._restart()

    def add_joints(self, joints: Mapping[str, float] | Sequence[float], t: float) -> "FrameJointFusion":
        """Take positions at `t` seconds: some or all joints by name, or a vector named `q0`, `q1`, ..."""
        names = tuple(joints) if isinstance(joints, Mapping) else numbered("q", len(joints))
        values = list(joints.values()) if isinstance(joints, Mapping) else joints
        if not math.isfinite(t):
            return self
        if t < self._joints_at - LEAP_S:
            self._joints = JointSet(lambda note: None)
            self._restart()
        if not -LEAP_S <= t - self._joints_at <= 2 * LEAP_S:
            self._joints_since = t  # before this the joints seem to stand, which would bias the lag
        self._joints.add(JointMessage(tuple(names), values, (), t, t))
        self._joints_at, self._read_key = t, None
        return self

    def _restart(self) -> None:
        self._previous: np.ndarray | None = None
        # (start, end, motion) of frames whose negative lags still lie ahead of the joints.
        self._waiting: deque[tuple[float, float, float]] = deque(maxlen=_MOST_WAITING)

    def _blank(self) -> Named:
        return Named.blank((*self._joints.names, *_MOTION))

    def _compute(self, image: np.ndarray, t: float | None) -> _Work:
        if t is None or not math.isfinite(t):
            t = max(self._t + 1 / self._fps, 0.0)
        # Blurred, so that the change keeps growing with the speed.
        picture = cv2.GaussianBlur(small_gray(image, 100).astype(np.float32), (0, 0), 2)
        start, motion = t - 1 / self._fps, math.nan
        if self._previous is not None and t > self._t:
            start = self._t
            motion = cv2.norm(picture, self._previous, cv2.NORM_L1) / (255 * picture.size * (t - start))
        names = self._joints.names
        if not names or self._joints.stale(names, t, 1.0):
            return _Work(picture, t, motion, self._blank())
        lag = 0.0 if math.isnan(self.lag_) else self.lag_
        before, pose = self._joints.positions(names, np.array([start, t]) - lag)
        motions = [0.0 if math.isnan(motion) else motion, math.dist(pose, before) / (t - start)]
        return _Work(picture, t, motion, Named((*names, *_MOTION), np.append(pose, motions)))

    def _output(self, work: _Work) -> Named:
        return work.reading

    def _learn(self, image: np.ndarray, t: float | None, work: _Work) -> None:
        lags = self._feed.estimator.lags
        if math.isnan(work.motion):
            self._restart()
            self._feed.interrupt()
        elif not work.reading.missing and self._t - lags[-1] >= self._joints_since:
            self._waiting.append((self._t, work.t, work.motion))
        self._previous, self._t = work.picture, work.t
        self._joints.review(work.t)
        while self._waiting and self._waiting[0][1] + lags[-1] <= self._joints_at:
            start, end, motion = self._waiting.popleft()
            poses = self._joints.positions(self._joints.names, np.append(start - lags, end - lags))
            self._feed.add(motion, (poses[len(lags) :] - poses[: len(lags)]) / (end - start), end - start)
            self.lag_ = self._feed.estimator.lag


class _LagFeed:
    """Feeds a `LagEstimator` with one speed for all joints.

    Each direction of joint motion counts against its own usual speed, so that a base's rare turns are
    not lost in its steady driving. Both motions then pass one band: repeated frames make quick noise,
    and the pose slowly changes how much picture a joint moves.
    """

    def __init__(self, max_lag: float) -> None:
        self.estimator = LagEstimator(max_lag, step=0.01)
        self._moments = self._whitening = np.zeros((0, 0))
        self._frames = 0
        self._smooth: np.ndarray | None = None

    def interrupt(self) -> None:
        """The next frame does not follow the last."""
        self._smooth = None

    def add(self, picture_motion: float, velocities: np.ndarray, interval: float) -> None:
        """Add a frame's motion, and the (lags, joints) velocities `estimator.lags` seconds before it."""
        width = velocities.shape[1]
        if width != len(self._moments):
            self._moments, self._frames = np.zeros((width, width)), 0
        self._frames += 1
        self._moments += (velocities.T @ velocities / len(velocities) - self._moments) / self._frames
        if self._frames < _REFRESH_FRAMES or self._frames % _REFRESH_FRAMES == 0:
            floor = _LEAST_SHARE * np.trace(self._moments) / width + 1e-12
            self._whitening = np.linalg.inv(np.linalg.cholesky(self._moments + floor * np.eye(width))).T
        motions = np.append(picture_motion, np.linalg.norm(velocities @ self._whitening, axis=1))
        smooth = np.array([motions, motions]) if self._smooth is None else self._smooth
        self._smooth = smooth - np.expm1(-interval / _BAND_S) * (motions - smooth)
        change = self._smooth[0] - self._smooth[1]
        self.estimator.add(change[0], change[1:], interval)
