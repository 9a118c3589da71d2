"""Thresholds from the tail of held-out readings."""

import math

import numpy as np

_STRETCH_S = 3.0  # peaks this far apart are taken as independent
_TAIL_SHARE = 0.15  # of the stretches, whose peaks the tail is fitted to
_MOST_EXCESS = 3.0  # times the median excess: one odd moment in learning must not dull a channel for good


def stretch_peaks(readings: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """The peak of each stretch. It must last for two readings, as an alarm must. `clock` is in seconds."""
    if len(readings) < 2:
        return np.zeros(1)
    starts = np.unique(clock[1:] // _STRETCH_S, return_index=True)[1]
    return np.maximum.reduceat(np.minimum(readings[1:], readings[:-1]), starts)


def tail_threshold(peaks: np.ndarray, every_s: float) -> float:
    """The level that normal work exceeds once in `every_s`, if its `stretch_peaks` have an exponential tail.

    >>> readings = np.random.default_rng(0).exponential(size=600).repeat(30)  # one value in each 3 s
    >>> round(tail_threshold(stretch_peaks(readings, np.arange(18000) / 10), every_s=3 * math.e**9))
    9
    """
    level = float(np.quantile(peaks, 1 - _TAIL_SHARE))
    excess = np.sort(peaks)[-math.ceil(_TAIL_SHARE * len(peaks)) :] - level
    scale = float(np.minimum(excess, _MOST_EXCESS * np.median(excess) + excess.mean()).mean())
    return level + scale * math.log(_TAIL_SHARE * every_s / _STRETCH_S)
