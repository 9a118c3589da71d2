"""Clusters of a stream."""

from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.learning.inliers import squares
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.learning.vector import Arrays, VectorEstimator, positive_int, stored


def nearest(rows: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The index of the centre nearest to each row."""
    origin = centers[0]  # near the data, so that a large common offset costs no precision
    centers = centers - origin
    reach = rows @ centers.T
    reach -= np.einsum("ij,ij->i", centers, centers / 2 + origin)
    return reach.argmax(axis=1)


class OnlineKMeans(VectorEstimator, Transformer):
    """Gives `d0`, `d1`, ...: the distance to each of `k` centres, the running means of their inputs.

    Where a new centre would save more error than merging two old ones would cost, it does both, so the
    first inputs need not be typical. Centres not yet needed lie on the first input.

    >>> kmeans = OnlineKMeans(k=2)
    >>> for x in (0, 1, 2, 10, 12):
    ...     kmeans = kmeans.learn_one([x])
    >>> sorted(kmeans.centers_.ravel().tolist()), sorted(kmeans.transform_one([4]).values())
    ([1.0, 11.0], [3.0, 7.0])
    """

    def __init__(self, k: int = 8, seed: int | None = 0) -> None:
        self.k = positive_int("k", k)
        self._keys = numbered("d", self.k)
        self._rng = np.random.default_rng(seed)
        self.centers_, self.counts_ = np.zeros((self.k, 0)), np.zeros(self.k)
        self._merge_cost = 0.0  # the least, when last measured
        self._reached = b""

    def transform_one(self, x: Any, t: float | None = None) -> Named:
        vector = self._vector(x, t, learning=False)
        if vector is None or not self.dim_:
            return Named(self._keys, np.zeros(self.k), missing=vector is None)
        return Named(self._keys, np.sqrt(self._reach(vector)[1]))

    def predict_one(self, x: Any, t: float | None = None) -> int | None:
        """The nearest centre's index; None for a bad input or before any learning."""
        distances = self.transform_one(x, t)
        return None if distances.missing or not self.dim_ else int(distances.vector.argmin())

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "OnlineKMeans":
        vector = self._vector(x, t, learning=True)
        if vector is None:
            return self
        if self._merge_cost:
            gaps, errors = self._reach(vector)
            label = errors.argmin()
            if errors.item(label) < self._merge_cost:
                count = self.counts_[label] = self.counts_.item(label) + 1
                self.centers_[label] -= gaps[label] / count
                self._reached = b""
                self._merge_cost *= 0.998  # so that it is measured again as the centres move
                return self
        return self.learn_many(vector[None])

    def _reach(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The offsets of the centres and their squared lengths, kept from reading for learning."""
        if (key := vector.tobytes()) != self._reached:
            gaps = self.centers_ - vector
            self._reached, self._gaps = key, (gaps, np.square(gaps).dot(self._ones))
        return self._gaps

    def learn_many(self, rows: np.ndarray, labels: np.ndarray | None = None) -> "OnlineKMeans":
        """Learn an (n, d) batch. `labels` spares the search, where `nearest` has been called already."""
        if (
            rows.ndim != 2
            or not rows.size
            or self.dim_ not in (0, rows.shape[1])
            or not np.isfinite(rows).all()
        ):
            raise InputError(f"cannot learn a batch of shape {rows.shape}: give finite rows of one length")
        if not self.counts_.any():
            self.centers_, self.dim_ = np.tile(rows[0].astype(np.float64), (self.k, 1)), rows.shape[1]
            self._ones = np.ones(self.dim_)
        self.centers_ = self.centers_.copy()  # readers may hold the old ones
        self._reached = b""
        labels = nearest(rows, self.centers_) if labels is None else labels
        for _ in range(self.k - 1):
            if not self._relocate(rows, labels):
                break
            labels = nearest(rows, self.centers_)
        members = np.eye(self.k).take(labels, axis=0)
        gained = np.bincount(labels, minlength=self.k)
        self.counts_ += gained
        pull = members.T @ rows - gained[:, None] * self.centers_
        self.centers_ += pull / np.maximum(self.counts_, 1)[:, None]
        return self

    def _relocate(self, rows: np.ndarray, labels: np.ndarray) -> bool:
        """Merge the two centres that lose least by it, and put one on a badly served row, if that pays."""
        weights = self.counts_ + np.bincount(labels, minlength=self.k)
        gaps = squares(self.centers_[:, None] - self.centers_)
        costs = gaps * weights * weights[:, None] / np.maximum(weights + weights[:, None], 1)  # Ward's
        costs.flat[:: self.k + 1] = np.inf
        self._merge_cost = costs.min().item()
        errors = squares(rows - self.centers_.take(labels, axis=0))
        if errors.sum() <= self._merge_cost:
            return False
        running = errors.cumsum()
        candidate = rows[running.searchsorted(self._rng.random() * running[-1])]  # as in k-means++
        if np.maximum(errors - squares(rows - candidate), 0).sum() <= self._merge_cost:
            return False
        freed, kept = sorted(divmod(int(costs.argmin()), self.k), key=weights.__getitem__)
        shares = self.counts_ if self.counts_[kept] else weights
        share = shares[freed] / max(shares[freed] + shares[kept], 1)
        self.centers_[kept] += share * (self.centers_[freed] - self.centers_[kept])
        self._merge_cost = 0.0
        self.counts_[kept] += self.counts_[freed]
        self.centers_[freed], self.counts_[freed] = candidate, 0
        return True

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self._input_arrays() | {"centers": self.centers_.copy(), "counts": self.counts_.copy()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "OnlineKMeans":
        counts = stored(arrays, "counts", None)
        self = cls(len(counts))
        self._restore_input(arrays)
        self.centers_, self.counts_ = stored(arrays, "centers", self.k, self.dim_), counts
        self._ones = np.ones(self.dim_)
        return self
