"""Fewer dimensions by a random matrix, with distances nearly kept."""

import math
import secrets
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Transformer
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.learning.vector import Arrays, VectorEstimator, names_of, positive_int, stored

KINDS = ("gaussian", "achlioptas", "li")


def johnson_lindenstrauss_k(n_samples: int, eps: float = 0.1) -> int:
    """The dimensions that keep all squared distances among `n_samples` points within 1 ± `eps`.

    >>> johnson_lindenstrauss_k(1_000_000, eps=0.5)
    664
    """
    if n_samples < 1 or not 0 < eps < 1:
        raise InputError(f"n_samples is {n_samples} and eps {eps}: give at least 1, and between 0 and 1")
    return max(1, math.ceil(4 * math.log(n_samples) / (eps**2 / 2 - eps**3 / 3)))


class RandomProjection(VectorEstimator, Transformer):
    """Gives `p0`, `p1`, ...: the inputs, in sorted key order, times a random (d, k) matrix.

    `kind` is "gaussian", "achlioptas" (two entries in three are zero) or "li" (all but one in sqrt(d)).
    The sparse kinds distort inputs that are themselves sparse.

    >>> RandomProjection(k=2, seed=0).transform_one({"b": 2.0, "a": 1.0}).vector.round(3)
    array([0.995, 0.055])
    """

    def __init__(
        self, k: int, seed: int | None = None, input_dim: int | None = None, kind: str = "gaussian"
    ) -> None:
        if kind not in KINDS:
            raise InputError(f"kind is {kind!r}: choose one of {', '.join(KINDS)}")
        self.k, self.kind = positive_int("k", k), kind
        self.input_dim = None if input_dim is None else positive_int("input_dim", input_dim)
        self.seed = secrets.randbits(52) if seed is None else seed
        self._keys = numbered("p", self.k)
        self._matrix = np.zeros((0, self.k))
        self._matrix_names: tuple[str, ...] = ()

    def transform_one(self, x: Any, t: float | None = None) -> Named:
        return self._projected(x, self._vector(x, t, learning=False))

    def update(self, x: Any, t: float | None = None) -> Named:
        return self._projected(x, self._vector(x, t, learning=True))

    def _projected(self, x: Any, vector: np.ndarray | None) -> Named:
        if vector is None:
            return Named.blank(self._keys)
        names = self.names_ if self.dim_ else names_of(x)
        return Named(self._keys, vector.dot(self._matrix_for(names, len(vector))))

    def learn_one(self, x: Any, y: Any = None, t: float | None = None) -> "RandomProjection":
        self._vector(x, t, learning=True)
        return self

    def _coerce(self, x: Any) -> np.ndarray | None:
        vector = super()._coerce(x)
        return vector if vector is not None and self.input_dim in (None, len(vector)) else None

    def _matrix_for(self, names: tuple[str, ...], dim: int) -> np.ndarray:
        """The matrix with its rows in the inputs' own order, so that no input needs sorting."""
        if dim != len(self._matrix) or (names is not self._matrix_names and names != self._matrix_names):
            self._matrix, self._matrix_names = self._draw(dim), names
            if names:
                self._matrix[sorted(range(dim), key=names.__getitem__)] = self._matrix.copy()
        return self._matrix

    def _draw(self, dim: int) -> np.ndarray:
        rng = np.random.default_rng(self.seed)
        if self.kind == "gaussian":
            return rng.standard_normal((dim, self.k)) / math.sqrt(self.k)
        density = 1 / 3 if self.kind == "achlioptas" else 1 / math.sqrt(dim)
        signs = rng.choice([-1.0, 0.0, 1.0], (dim, self.k), p=[density / 2, 1 - density, density / 2])
        return signs / math.sqrt(density * self.k)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The matrix itself is stored: NumPy does not promise the same draws in every version."""
        if not self.dim_:
            raise InputError("this RandomProjection has no matrix yet: learn one input before saving it")
        return {**self._input_arrays(), "matrix": self._matrix_for(self.names_, self.dim_).copy()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "RandomProjection":
        matrix = stored(arrays, "matrix", None, None)
        self = cls(matrix.shape[1], input_dim=matrix.shape[0])
        self._restore_input(arrays)
        self._matrix, self._matrix_names = stored(arrays, "matrix", self.dim_, self.k), self.names_
        return self
