"""Principal components of a stream."""

import math
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.learning.vector import Arrays, VectorEstimator, positive_int, stored, stored_count

_SPARE = 5  # directions kept beyond k, so that one which grows slowly is not lost on the way
_BLOCK = 16  # inputs folded in at a time
_LONG_BLOCK, _FEW_DIMENSIONS = 64, 48  # for so few dimensions, a fold costs the same for any number of inputs


def _block(dim: int) -> int:
    return _LONG_BLOCK if dim <= _FEW_DIMENSIONS else _BLOCK


class IncrementalPCA(VectorEstimator, Transformer):
    """Gives `pc0`, `pc1`, ...: the input, less the running mean, along the `k` directions of most variance.

    By default it updates a truncated singular value decomposition in small blocks, which has no step
    size and so works at any scale. A direction with less than `eps` of the first one's variance reads 0.
    With `lr` it takes Oja's steps, which converge only if `lr` suits the data's scale.
    `with_error` adds `error`, the reconstruction error, for the next step to see. Nothing is forgotten,
    and outliers pull the directions.

    >>> pca = IncrementalPCA(k=1)
    >>> for x in range(-50, 51):
    ...     pca = pca.learn_one([3.0 * x, 4.0 * x])
    >>> round(pca.transform_one([3, 4])["pc0"], 6), round(pca.reconstruction_error([4, -3]), 6)
    (5.0, 5.0)
    """

    def __init__(self, k: int, lr: float | None = None, eps: float = 1e-9, with_error: bool = False) -> None:
        if lr is not None and not 0 < lr < math.inf:
            raise InputError(f"lr is {lr}: give a positive number, or leave it out")
        self.k, self.lr, self.eps, self.with_error = positive_int("k", k), lr, eps, with_error
        self._keys = numbered("pc", self.k) + ("error",) * with_error
        self.n_ = 0
        self._start(0)

    def _start(self, dim: int) -> None:
        self.mean_ = np.zeros(dim)
        self.components_ = np.zeros((self.k, dim))
        if self.lr is not None and dim:
            self._orthonormalise(np.random.default_rng(0).standard_normal((self.k, dim)))
        # The rows' outer products sum to the scatter matrix: first the folded ones, then the waiting ones.
        self._block = _block(dim)
        self._rows = np.zeros((self.k + _SPARE + self._block, dim))
        self._waiting = 0

    def transform_one(self, x: Any, t: float | None = None) -> Named:
        vector = self._vector(x, t, learning=False)
        return (
            Named.blank(self._keys)
            if vector is None
            else self._reading(vector - self.mean_ if self.dim_ else vector)
        )

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "IncrementalPCA":
        vector = self._vector(x, t, learning=True)
        if vector is not None:
            self._learn(vector - self.mean_)
        return self

    def update(self, x: Any, t: float | None = None) -> Named:
        vector = self._vector(x, t, learning=True)
        if vector is None:
            return Named.blank(self._keys)
        offset = vector - self.mean_
        reading = self._reading(offset)
        self._learn(offset)
        return reading

    def reconstruction_error(self, x: Any, t: float | None = None) -> float:
        """The distance from `x` to what the components can express; NaN where that cannot be judged."""
        vector = self._vector(x, t, learning=False)
        if vector is None or not self.n_:
            return math.nan
        centred = vector - self.mean_
        return self._error(centred, self.components_.dot(centred))

    def _error(self, centred: np.ndarray, along: np.ndarray) -> float:
        rest = centred - along.dot(self.components_)
        return math.sqrt(rest.dot(rest))

    def _reading(self, centred: np.ndarray) -> Named:
        if not self.n_:
            return Named(self._keys, np.zeros(len(self._keys)))
        along = self.components_.dot(centred)
        return Named(self._keys, [*along.tolist(), self._error(centred, along)] if self.with_error else along)

    def _learn(self, offset: np.ndarray) -> None:
        self.n_ = n = self.n_ + 1
        self.mean_ += offset * (1 / n)
        if self.lr is not None:
            centred = offset * (1 - 1 / n)
            self._orthonormalise(
                self.components_ + self.lr / n * np.outer(self.components_ @ centred, centred)
            )
            return
        np.multiply(offset, math.sqrt(1 - 1 / n), out=self._rows[self.k + _SPARE + self._waiting])  # Welford
        self._waiting += 1
        if self._waiting >= min(self._block, n // 4):
            self._fold()

    def _fold(self) -> None:
        kept = self.k + _SPARE
        rows = self._rows[: kept + self._waiting]
        if len(rows) > rows.shape[1] >= kept:  # of the two products with the same eigenvalues, the smaller
            energies, axes = np.linalg.eigh(rows.T @ rows)
            self._rows[:kept] = (axes * np.sqrt(np.maximum(energies, 0)))[:, : -kept - 1 : -1].T
        else:
            energies, mixes = np.linalg.eigh(rows @ rows.T)
            self._rows[:kept] = mixes[:, : -kept - 1 : -1].T @ rows
        self._waiting = 0
        energies = energies[: -self.k - 1 : -1]
        lengths = np.sqrt(np.where(energies > self.eps * energies[0], energies, np.inf))
        self._keep_signs(self._rows[: self.k] / lengths[:, None])

    def _orthonormalise(self, directions: np.ndarray) -> None:
        basis = np.linalg.qr(directions.T)[0].T
        self._keep_signs(np.vstack([basis, np.zeros((self.k - len(basis), basis.shape[1]))]))

    def _keep_signs(self, components: np.ndarray) -> None:
        """Each direction points as it did before; a new one has its largest entry positive."""
        agreement = np.einsum("ij,ij->i", components, self.components_)
        largest = components[np.arange(self.k), np.abs(components).argmax(axis=1)]
        self.components_ = components * np.sign(np.where(agreement, agreement, largest))[:, None]

    def to_arrays(self) -> dict[str, np.ndarray]:
        state = {
            "lr": self.lr or 0.0,
            "eps": self.eps,
            "with_error": self.with_error,
            "n": self.n_,
            "mean": self.mean_,
            "components": self.components_,
            "rows": self._rows[: self.k + _SPARE],
            "waiting": self._rows[self.k + _SPARE :][: self._waiting],
        }
        return self._input_arrays() | {key: np.array(value) for key, value in state.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "IncrementalPCA":
        k = len(stored(arrays, "components", None, None))
        lr, eps, with_error = (float(stored(arrays, key)) for key in ("lr", "eps", "with_error"))
        self = cls(k, lr or None, eps, bool(with_error))
        self._restore_input(arrays)
        self._block = _block(self.dim_)
        self.n_ = stored_count(arrays, "n", most=2**53 if self.dim_ else 0)
        self.mean_ = stored(arrays, "mean", self.dim_)
        self.components_ = stored(arrays, "components", k, self.dim_)
        waiting = stored(arrays, "waiting", None, self.dim_)[: self._block - 1]
        room = np.zeros((self._block - len(waiting), self.dim_))
        self._rows = np.vstack([stored(arrays, "rows", k + _SPARE, self.dim_), waiting, room])
        self._waiting = len(waiting)
        return self
