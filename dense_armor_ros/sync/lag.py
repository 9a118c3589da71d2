"""Finds by how much the picture trails the joints."""

import math

import numpy as np

_LEAST_FRAMES = 10
_LEAST_CORRELATION = 0.3
_NEARNESS = 0.002  # correlation per second of lag: of a repeating motion's equal peaks, the nearest wins


class LagEstimator:
    """Correlates picture motion with joint motion at every lag of a grid, in fixed memory.

    It needs motion that varies: at rest or at one steady speed the lag is unknown. `memory_s` is the
    time over which old frames fade; None keeps them all.

    >>> estimator = LagEstimator()
    >>> speed = lambda t: np.abs(np.sin(t) + np.sin(2.3 * t))
    >>> for t in np.arange(0, 20, 0.1):
    ...     estimator.add(speed(t - 0.25), speed(t - estimator.lags), 0.1)
    >>> round(estimator.lag, 2)
    0.25
    """

    def __init__(self, max_lag: float = 1.5, step: float = 0.02, memory_s: float | None = None) -> None:
        reach = math.ceil(max_lag / step - 1e-9)
        self.lags = np.arange(-reach, reach + 1) * step
        self._step, self._memory_s = step, memory_s
        self.reset()

    def reset(self) -> None:
        """Forget every frame."""
        self._weight = self._picture_mean = self._picture_spread = 0.0
        self._frames = 0
        self._joint_mean, self._joint_spread, self._together = np.zeros((3, len(self.lags)))

    def add(self, picture_motion: float, joint_motion_at_lags: np.ndarray, interval: float) -> None:
        """Add a frame's motion, and the joints' motion `lags` seconds before it. NaN skips the frame."""
        if not (interval > 0 and math.isfinite(picture_motion + interval + joint_motion_at_lags.sum())):
            return
        kept = math.exp(-interval / self._memory_s) if self._memory_s else 1.0
        earlier = kept * self._weight
        self._weight = earlier + 1
        self._frames += 1
        share = earlier / self._weight
        picture, joints = picture_motion - self._picture_mean, joint_motion_at_lags - self._joint_mean
        self._picture_mean += picture / self._weight
        self._joint_mean += joints / self._weight
        self._picture_spread = kept * self._picture_spread + share * picture * picture
        self._joint_spread = kept * self._joint_spread + share * joints * joints
        self._together = kept * self._together + (share * picture) * joints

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
