"""Finds by how much the picture trails the joints, for the monitor and for `FrameJointFusion` alike."""

import math

import numpy as np

_LEAST_FRAMES = 10
_LEAST_CORRELATION = 0.3
_NEARNESS = 0.002  # correlation per second of lag: of a repeating motion's equal peaks, the nearest wins


class LagEstimator:
    """Correlates picture motion with joint motion at every lag of a grid, in fixed memory.

    It needs motion that varies: at rest or at one steady speed the lag is unknown. `memory_s` is the
    time over which old frames fade; None keeps them all. `min_lag` is `-max_lag` unless given.

    >>> estimator = LagEstimator()
    >>> speed = lambda t: np.abs(np.sin(t) + np.sin(2.3 * t))
    >>> for t in np.arange(0, 20, 0.1):
    ...     estimator.add(speed(t - 0.25), speed(t - estimator.lags), 0.1)
    >>> round(estimator.lag, 2)
    0.25
    """

    def __init__(
        self,
        max_lag: float = 1.5,
        step: float = 0.02,
        memory_s: float | None = None,
        min_lag: float | None = None,
    ) -> None:
        first = math.floor((-max_lag if min_lag is None else min_lag) / step + 1e-9)
        self.lags = np.arange(first, math.ceil(max_lag / step - 1e-9) + 1) * step
        self._step, self._memory_s = step, memory_s
        self.reset()

    def reset(self) -> None:
        """Forget every frame."""
        self._weight = self._picture_mean = self._picture_spread = 0.0
        self._frames = 0
        self._joint_mean, self._joint_spread, self._together = np.zeros((3, len(self.lags)))

    def add(
        self, picture_motion: float | np.ndarray, joint_motion_at_lags: np.ndarray, interval: float
    ) -> None:
        """Add a frame's motion, and the joints' motion `lags` seconds before it. NaN skips the frame.

        The motion is a number, or a vector such as a flow field. Then the joints' is (lags, length).
        """
        seen = np.atleast_1d(picture_motion)
        expected = joint_motion_at_lags.reshape(len(self.lags), len(seen))
        picture, joints = float(seen.sum()) / len(seen), expected.sum(axis=1) / len(seen)
        if not (interval > 0 and math.isfinite(picture + interval + joints.sum())):
            return
        kept = math.exp(-interval / self._memory_s) if self._memory_s else 1.0
        seen, expected = seen - picture, expected - joints[:, None]
        earlier = kept * self._weight
        self._weight = earlier + len(seen)
        self._frames += 1
        share = earlier * len(seen) / self._weight
        picture, joints = picture - self._picture_mean, joints - self._joint_mean
        self._picture_mean += picture * len(seen) / self._weight
        self._joint_mean += joints * (len(seen) / self._weight)
        self._picture_spread = kept * self._picture_spread + share * picture * picture + float(seen @ seen)
        within = np.einsum("ij,ij->i", expected, expected)
        self._joint_spread = kept * self._joint_spread + share * joints * joints + within
        self._together = kept * self._together + (share * picture) * joints + expected @ seen

    @property
    def energy(self) -> float:
        """The sum of the squares of the picture's motion."""
        return self._picture_spread + self._weight * self._picture_mean**2

    @property
    def misfit(self) -> np.ndarray:
        """The sum of squared differences at each lag. For motions in one unit, a few frames suffice."""
        offsets = self._weight * (self._picture_mean - self._joint_mean) ** 2
        return self._picture_spread - 2 * self._together + self._joint_spread + offsets

    @property
    def correlation(self) -> np.ndarray:
        """Pearson's r at each lag; 0 where either motion has not varied."""
        varied = self._joint_spread > 1e-10 * self._weight * self._joint_mean**2
        varied &= self._picture_spread > 1e-10 * self._weight * self._picture_mean**2
        scale = np.sqrt(self._joint_spread * self._picture_spread)
        return np.divide(self._together, scale, out=np.zeros_like(scale), where=varied & (scale > 0))

    @property
    def lag(self) -> float:
        """Seconds by which the picture trails the joints, finer than the grid; NaN while unknown."""
        correlation = self.correlation
        best = int(np.argmax(correlation - _NEARNESS * np.abs(self.lags)))
        chance = 3.5 / math.sqrt(max(self._weight, 1.0))  # what unrelated motions reach at some lag
        if self._frames < _LEAST_FRAMES or correlation[best] < max(_LEAST_CORRELATION, min(chance, 0.95)):
            return math.nan
        between = 0.0
        if 0 < best < len(self.lags) - 1:
            left, peak, right = correlation[best - 1 : best + 2]
            if left + right < 2 * peak:
                between = min(max((right - left) / (2 * (2 * peak - left - right)), -1.0), 1.0)
        return float(self.lags[best] + between * self._step)
