"""How far a vector lies from the usual ones, even if some of those learned were outliers."""

import math
import zlib
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Detector
from dense_armor_ros.learning.inliers import is_inlier, rare_distance, spreads, squares
from dense_armor_ros.learning.vector import Arrays, VectorEstimator, stored, stored_count

MOST_DIMENSIONS = 1024
_SAMPLE = 512
_LEAST_SURPLUS = 10  # inputs beyond the number of dimensions, before there is a score


class OnlineRobustMahalanobis(VectorEstimator, Detector):
    """The Mahalanobis distance, in deviations, from the bulk of what was learned.

    Averaged stochastic gradient finds the geometric median and the median covariation matrix. Its
    batches are a bounded, uniform sample of all inputs, as consecutive frames are far from independent.
    The medians tell that sample's outliers, and the rest give the distance its centre and its scale.
    The score is NaN until it has learned ten inputs more than it has dimensions.

    The default `threshold` passes 9,999 in 10,000 normally distributed inputs; other data need their own.
    Whatever makes up less than a fifth of the inputs may be taken for outliers.

    >>> detector = OnlineRobustMahalanobis()
    >>> for i, x in enumerate(np.random.default_rng(0).normal(0, [1, 100], (2000, 2))):
    ...     detector = detector.learn_one(x if i % 10 else [50, 0])
    >>> round(detector.score_one([0, 300])), detector.is_outlier([0, 300]), detector.is_outlier([6, 0])
    (3, False, True)
    """

    def __init__(self, threshold: float | None = None) -> None:
        self.threshold = threshold
        self.n_ = 0
        self._start(0)

    def _start(self, dim: int) -> None:
        if dim > MOST_DIMENSIONS:
            raise InputError(f"{dim} values are over the limit of {MOST_DIMENSIONS}: reduce them first")
        self._sample = np.zeros((max(_SAMPLE, 4 * dim), dim))
        self.median_, self._median_iterate = np.zeros(dim), np.zeros(dim)
        self.covariation_, self._covariation_iterate = np.zeros((dim, dim)), np.zeros((dim, dim))
        self.center_, self._whitener = np.zeros(dim), np.zeros((dim, dim))
        self._stepped_at = 0

    @property
    def ready_(self) -> bool:
        """Whether it has learned enough to give a score."""
        return self._stepped_at > 0

    def score_one(self, x: Any, t: float | None = None) -> float:
        vector = self._vector(x, t, learning=False)
        if vector is None or not self._stepped_at:
            return math.nan
        return math.hypot(*(vector - self.center_).dot(self._whitener).tolist())

    def is_outlier(self, x: Any, t: float | None = None) -> bool:
        """Also true of what cannot be judged, which must not pass for normal."""
        score = self.score_one(x, t)
        if math.isnan(score):
            return True
        return score > (rare_distance(self.dim_) if self.threshold is None else self.threshold)

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "OnlineRobustMahalanobis":
        vector = self._vector(x, t, learning=True)
        if vector is None:
            return self
        place = self.n_
        self.n_ = n = place + 1
        if place >= len(self._sample):  # reservoir sampling, with a hash for dice so that runs repeat
            place = zlib.crc32(b"%d" % (n * n)) % n
        if place < len(self._sample):
            self._sample[place] = vector
        if n >= self.dim_ + _LEAST_SURPLUS and n - self._stepped_at >= min(n // 4, 256):
            self._step(self._sample[:n])
            self._stepped_at = n
        return self

    def trust(self, rows: np.ndarray) -> "OnlineRobustMahalanobis":
        """Until it learns again, measure from the mean and covariance of all these rows, rare ones too."""
        if not self.ready_ or rows.ndim != 2 or rows.shape[1] != self.dim_ or len(rows) <= self.dim_ + 2:
            raise InputError(f"cannot trust rows of shape {rows.shape}: learn more of them first")
        self._fit_to(rows - self.median_)
        return self

    def _step(self, sample: np.ndarray) -> None:
        if not self._stepped_at:
            # np.median would load a module, which holds up a live stream for a frame or two.
            middle = np.sort(sample, axis=0)[(len(sample) - 1) // 2 : len(sample) // 2 + 1]
            self.median_ = self._median_iterate = middle.mean(axis=0)
            self._whitener = np.diag(self._floored(spreads(sample.T)[1]) ** -0.5)
        gain = min(1.0, len(self._sample) / self.n_) ** 0.66
        # The average favours late iterates, so that a bad start fades; it begins once the sample is full.
        share = 1.0 if gain == 1 else min(1.0, 4 * (self.n_ - self._stepped_at) / self.n_)

        # Each gradient is a mean of pulls of unit length, measured in deviations so that units do not matter.
        offsets = sample - self._median_iterate
        self._median_iterate = (
            self._median_iterate + gain * _pulls(squares(offsets @ self._whitener)) @ offsets
        )
        self.median_ = self.median_ + share * (self._median_iterate - self.median_)

        offsets = sample - self.median_
        white = offsets @ self._whitener
        shape = self._whitener.T @ self._covariation_iterate @ self._whitener
        gaps = squares(white) ** 2 - 2 * np.einsum("ij,ij->i", white @ shape, white) + np.vdot(shape, shape)
        target = (offsets.T * _pulls(gaps)) @ offsets
        self._covariation_iterate = self._covariation_iterate + gain * (target - self._covariation_iterate)
        self.covariation_ = self.covariation_ + share * (self._covariation_iterate - self.covariation_)
        self._reweight(offsets)

    def _reweight(self, offsets: np.ndarray) -> None:
        """Tell the outliers by the medians, then take the mean and covariance of the rest."""
        inliers = offsets.compress(is_inlier(offsets, self.covariation_, self._whitener), axis=0)
        self._fit_to(inliers if len(inliers) > offsets.shape[1] + 2 else offsets)

    def _fit_to(self, inliers: np.ndarray) -> None:
        dim = inliers.shape[1]
        shift = np.full(len(inliers), 1 / len(inliers)) @ inliers
        inliers = inliers - shift
        # The small divisor allows for fresh inputs lying further out than those that were measured.
        variances, axes = np.linalg.eigh(inliers.T @ inliers / (len(inliers) - dim - 2))
        self.center_, self._whitener = self.median_ + shift, axes / np.sqrt(self._floored(variances))

    def _floored(self, variances: np.ndarray) -> np.ndarray:
        """What never varied gets a spread just above rounding, so that its first change scores high."""
        least = 1e-14 * variances.max() + 1e-24 * self.median_.dot(self.median_) + 1e-60
        return np.maximum(variances, least)

    def to_arrays(self) -> dict[str, np.ndarray]:
        state = {
            "threshold": [] if self.threshold is None else [self.threshold],
            "n": self.n_,
            "stepped_at": self._stepped_at,
            "sample": self._sample,
            "centers": [self.median_, self._median_iterate, self.center_],
            "matrices": [self.covariation_, self._covariation_iterate, self._whitener],
        }
        return self._input_arrays() | {key: np.array(value) for key, value in state.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "OnlineRobustMahalanobis":
        self = cls(*stored(arrays, "threshold", None)[:1].tolist())
        self._restore_input(arrays)
        dim = stored_count(arrays, "dim", most=MOST_DIMENSIONS)
        self.n_ = stored_count(arrays, "n", most=2**53 if dim else 0)
        self._stepped_at = stored_count(arrays, "stepped_at", most=self.n_)
        self._sample = stored(arrays, "sample", max(_SAMPLE, 4 * dim), dim)
        self.median_, self._median_iterate, self.center_ = stored(arrays, "centers", 3, dim)
        self.covariation_, self._covariation_iterate, self._whitener = stored(arrays, "matrices", 3, dim, dim)
        return self


def _pulls(squared_distances: np.ndarray) -> np.ndarray:
    """Weights of 1 / distance that sum to 1; the floor keeps one input from pinning the estimate."""
    weights = 1 / np.sqrt(np.fmin(np.fmax(squared_distances, 0.01), 1e300))
    return weights / weights.sum()
