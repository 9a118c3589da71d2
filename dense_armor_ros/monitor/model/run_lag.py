"""The lag of this run, which need not be that of learning: cameras and drivers start up differently."""

import math

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.joint_space import Motion
from dense_armor_ros.monitor.model.motion.agreement import lag_signals
from dense_armor_ros.sync.joint_window import LAGS, STEP_S, lag_estimator, velocities

_MEMORY_S = 20.0
_LONGEST_STEP_S = 0.2  # that one frame stands for
_LONGEST_SPAN_S = 0.45  # flow over a longer time says little of the lag
# Misfits are in seconds of brisk motion that goes wholly unexplained.
_BETTER, _LEAST_GAIN_S = 0.7, 0.01  # another lag must leave this share of the misfit, and gain this much
_FAR_BETTER = 0.45  # and this share of all motion, if it is later than `_PATIENCE_S` allows
_SETTLED_S, _RIVAL_S = 0.2, 0.2  # it is settled once it gains the first over all lags further than the second
_EARLY_S = 0.3  # until the picture has moved this much, a lag is taken at once; later it must hold still
_STEADY_S = 0.25  # for this long
_PATIENCE_S = 0.4  # a picture that has not yet moved may be this much later than learned; beyond, it is a jam


class RunLag:
    """Estimates the lag during a run's first motions, and then keeps it: one that grows is a fault."""

    def __init__(self, learned: float) -> None:
        self.seconds, self.settled = learned, False
        self._learned, self._estimator = learned, lag_estimator(_MEMORY_S)
        self._candidate, self._candidate_since = learned, math.inf

    @property
    def latest(self) -> float:
        """The longest that it may yet prove to be without an alarm."""
        return self.seconds if self.settled else max(self.seconds, self._learned + _PATIENCE_S)

    def add(self, sample: Sample, motion: Motion, known_s: float, interval: float) -> None:
        """`known_s` is the longest lag for which the joints have been heard."""
        span = sample.measurements.span
        if (self.settled and self.seconds == self._learned) or span > _LONGEST_SPAN_S:
            return
        known = np.minimum(np.arange(len(LAGS)), LAGS.searchsorted(known_s))
        at_lags = velocities(sample.joint_window, span)[known]
        seen, expected = lag_signals(motion.jacobian, motion.cells, motion.place, at_lags)
        root = math.sqrt(min(interval, _LONGEST_STEP_S))
        self._estimator.add(root * seen, root * expected, interval)
        misfit, energy = self._estimator.misfit, self._estimator.energy
        learned, present = np.interp((self._learned, self.seconds), LAGS, misfit).tolist()
        if self.settled:  # but a fault during the first motions can pass for another lag
            self.seconds = self._learned if learned < present else self.seconds
            return
        # Only a lag that explains most motion may be far later. Of equals, the nearest wins.
        allowed = (misfit < _FAR_BETTER * energy - _LEAST_GAIN_S) | (self._learned + _PATIENCE_S >= LAGS)
        best = np.where(allowed, misfit + _LEAST_GAIN_S * np.abs(LAGS - self._learned), np.inf).argmin()
        if abs(LAGS[best] - self._candidate) > 1.5 * STEP_S:
            self._candidate, self._candidate_since = LAGS[best], sample.t
        if misfit[best] >= _BETTER * learned - _LEAST_GAIN_S:
            self.seconds = self._learned
        elif energy < _EARLY_S or sample.t - self._candidate_since >= _STEADY_S:
            self.seconds = float(LAGS[best])
        rivals = misfit[np.abs(LAGS - self.seconds) > _RIVAL_S]
        self.settled = np.interp(self.seconds, LAGS, misfit) < min(
            _BETTER * energy, rivals.min() - _SETTLED_S
        )
