"""Keeps the lag right while running, when the camera's delay is not what it was in learning."""

import math

import numpy as np

from dense_armor_ros.sync.joint_window import LAGS

_MEMORY_S = 20.0  # of motion: a standstill teaches nothing and forgets nothing
_TOLERANCE = 0.4  # the log ratio within which joints and picture agree
_TRIAL_S = 0.5  # of motion that agrees at one lag, after which that lag is trusted
_GAIN_ON_TRIAL, _GAIN_ONCE_TRUSTED = 0.03, 1.0


class LagTracker:
    """Sums the disagreement of joints and picture at every lag, and moves to one that is far better.

    Unlike a correlation it can decide within a few frames of the first move, before an alarm would rise.
    Later it is slow to move, because for a while a dead encoder looks just like a growing lag.
    """

    def __init__(self, lag: float, slack: float) -> None:
        self.lag = lag
        self._learned, self._slack = lag, slack
        self._reluctance = 0.01 * np.abs(LAGS - lag)
        self.restart()

    @property
    def on_trial(self) -> bool:
        """Whether the lag may yet prove wrong."""
        return self._agreed_s < _TRIAL_S

    def restart(self) -> None:
        """The camera may have been restarted, with another delay."""
        self._costs = np.zeros(len(LAGS))
        self._agreed_s = 0.0

    def add(self, seen: float, expected: np.ndarray, misplaced: np.ndarray, interval: float) -> None:
        """Add the motion seen, and for each lag the motion expected and the pose's error in tolerances.

        `expected` ends early while the joints have not been heard for as long as LAGS reach.
        """
        if max(seen, expected.max()) < self._slack:
            return
        interval = min(interval, 0.1)  # no single frame decides
        known = np.abs(np.log((expected + self._slack) / (seen + self._slack)))
        known = np.fmax(known, _TOLERANCE * misplaced[: len(known)] / 1.5)
        present = np.interp(self.lag, LAGS[: len(known)], known)
        if seen > self._slack and present < 2 * _TOLERANCE:
            self._agreed_s += interval
        error = np.concatenate([known, np.full(len(LAGS) - len(known), max(present, 2 * _TOLERANCE))])
        error = np.minimum(np.maximum(error - _TOLERANCE, 0.1 * error), 1.0)
        self._costs *= math.exp(-interval / _MEMORY_S)
        self._costs += error * error * interval
        best = int((self._costs + self._reluctance).argmin())
        learned, present = np.interp((self._learned, self.lag), LAGS, self._costs).tolist()
        gain = _GAIN_ON_TRIAL if self.on_trial else _GAIN_ONCE_TRUSTED
        near = abs(LAGS[best] - self.lag) < 0.2
        if learned <= 1.5 * self._costs[best]:
            self.lag = self._learned
        elif present > 3 * self._costs[best] + gain or (self.lag != self._learned and near):
            self.lag = float(LAGS[best])
