"""Makes picture motion and joint velocities comparable, so that their lag can be found."""

import numpy as np

from dense_armor_ros.sync.lag import LagEstimator

_BAND_S = np.array([[0.1], [0.4]])
_LEAST_SHARE = 0.02  # of the mean joint's motion: below it a direction is noise, and is not amplified
_REFRESH_FRAMES = 16


class MotionMatch:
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
