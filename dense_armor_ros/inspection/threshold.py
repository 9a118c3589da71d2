"""Where the threshold lies among the peak logits of good and bad parts, and what it does to each."""

import math
from dataclasses import dataclass

import numpy as np

_LOGITS_PER_FOLD = 8.0  # a score grows e-fold over these
MAX_SCORE = 400.0
_PASS_SHARE = 0.95  # of good parts, that the threshold aims for
_LEAST_PASS_SHARE = 0.9  # bad parts that look good do not push it below this, or all but two
# Interquartile ranges from the median of maxima to their 94th percentile. That is enough, because the
# peaks are those of single networks, and the mean of all networks is calmer.
_GUMBEL_REACH = 1.5
_USUAL_RANGE = 3.0  # logits between the quartiles, which stands in where there are few pictures
_USUAL_WEIGHT = 5  # in pictures
_DOUBT = 16.0  # logits added for one picture, and 1/n of it for n
_LEAST_LOGIT = 5.0  # where good parts hardly differ, the networks must still be sure
_FAINT_SHARE = 0.1  # of made-up defects; some of these cannot be seen at all
_GAP_SHARE = 0.25
_BLUR = 1.0  # logits by which the same part's peak may differ
_MADE_UP_WEIGHT = 3  # in bad parts: a few gross ones must not loosen the threshold for faint ones


def to_score(logits: np.ndarray, threshold: float) -> np.ndarray:
    """Positive, and 1 at the threshold."""
    return np.exp(np.minimum((logits - threshold) / _LOGITS_PER_FOLD, math.log(MAX_SCORE)))


def good_threshold(good: np.ndarray) -> float:
    """From good parts alone. The highest of them has no say.

    >>> peaks = np.linspace(2, 6, 10)
    >>> good_threshold(np.r_[peaks, 7]) == good_threshold(np.r_[peaks, 700])
    True
    """
    peaks, count = np.minimum(good, np.sort(good)[-2]), len(good)
    low, median, high, top = np.quantile(peaks, (0.25, 0.5, 0.75, _PASS_SHARE))
    spread = (count * (high - low) + _USUAL_WEIGHT * _USUAL_RANGE) / (count + _USUAL_WEIGHT)
    fitted = median + _GUMBEL_REACH * spread
    # Real parts may have a longer tail than Gumbel's law of maxima, but a percentile alone is erratic.
    return float(max(max(fitted, (fitted + top) / 2) + _DOUBT / count, _LEAST_LOGIT))


@dataclass(frozen=True, eq=False)
class Peaks:
    """The highest logit in each picture of a kind, none of which the networks were fitted on."""

    good: np.ndarray
    made_up: np.ndarray
    bad: np.ndarray

    def threshold(self) -> float:
        """With bad parts: where the shares of good parts failed and of bad ones passed add up to least."""
        own = good_threshold(self.good)
        # Where even faint defects stand far above good parts, part of the gap goes to rare good ones.
        own += _GAP_SHARE * max(float(np.quantile(self.made_up, _FAINT_SHARE)) - own, 0)
        if not len(self.bad):
            return own
        good = np.minimum(self.good, np.sort(self.good)[-2])
        lowest = np.quantile(good, min(_LEAST_PASS_SHARE, 1 - 2 / len(good))) + _DOUBT / len(good)
        candidates = np.linspace(min(lowest, own), max(own, (own + self.bad.min()) / 2), 101)
        missed = len(self.bad) * _below(self.bad, candidates) + _MADE_UP_WEIGHT * _below(
            self.made_up, candidates
        )
        errors = 1 - _below(good, candidates) + missed / (len(self.bad) + _MADE_UP_WEIGHT)
        return float(candidates[errors.argmin()])

    def counts(self, sensitivity: float = 1.0) -> tuple[int, int, int]:
        """Good parts passed, made-up defects stopped, and bad parts stopped."""
        limit = self.threshold() - _LOGITS_PER_FOLD * math.log(sensitivity)
        return (
            int(np.sum(self.good <= limit)),
            int(np.sum(self.made_up > limit)),
            int(np.sum(self.bad > limit)),
        )


def _below(peaks: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The share of peaks under each limit, smoothed."""
    return np.mean(0.5 + 0.5 * np.tanh((limits[:, None] - peaks) / (2 * _BLUR)), axis=1)
