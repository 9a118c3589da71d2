"""The contract of every component that reads vectors, written once."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.base import Estimator
from dense_armor_ros.learning.named import Named

Arrays = Mapping[str, np.ndarray]
_MOST_ENERGY = 1e150  # so that squares of squares stay finite
_LONGEST_STORED = 2**23


class VectorEstimator(Estimator):
    """Reads named values, a dict of floats or a 1-D array.

    The first input learned fixes `names_` and `dim_`. Later names may come in any order. An input that
    lacks one, has another length or is not finite is skipped.
    """

    names_: tuple[str, ...] = ()
    dim_ = 0

    def _vector(self, x: Any, t: float | None, learning: bool) -> np.ndarray | None:
        """`x` as float64, or None with `skipped_` set. May be the caller's own array."""
        # In a chain, the step before gives the same names every time.
        is_usual = type(x) is Named and x.names is self.names_ and self.dim_ and not x.missing
        vector = x.vector if is_usual else self._coerce(x)
        if vector is None or not np.vdot(vector, vector) < _MOST_ENERGY:
            self._skip(x, t, learning)
            return None
        self.skipped_ = False
        if learning and not self.dim_:
            self._start(len(vector))
            self.names_, self.dim_ = names_of(x), len(vector)
        return vector

    def _start(self, dim: int) -> None:
        """Make room for vectors of this length."""

    def _coerce(self, x: Any) -> np.ndarray | None:
        if isinstance(x, Named):
            if x.missing:
                return None
            if x.names is self.names_ or x.names == self.names_:
                return x.vector if len(x.vector) else None
        try:
            if isinstance(x, Mapping):
                x = x.vector if isinstance(x, Named) and not self.names_ else [x[n] for n in self.names_ or x]
            vector = np.asarray(x, np.float64)
        except (KeyError, TypeError, ValueError):
            return None
        return vector if vector.ndim == 1 and len(vector) == (self.dim_ or len(vector) or -1) else None

    def _input_arrays(self) -> dict[str, np.ndarray]:
        return {"names": np.array(self.names_, str), "dim": np.array(self.dim_)}

    def _restore_input(self, arrays: Arrays) -> None:
        self.dim_ = stored_count(arrays, "dim")
        names = np.asarray(arrays.get("names", 0))
        if names.shape not in ((0,), (self.dim_,)) or names.dtype.kind != "U":
            raise _damaged("names")
        self.names_ = tuple(names.tolist())


def names_of(x: Any) -> tuple[str, ...]:
    if isinstance(x, Named):
        return x.names
    return tuple(x) if isinstance(x, Mapping) else ()


def positive_int(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} is {value!r}: give a whole number of at least 1")
    return int(value)


def stored(arrays: Arrays, key: str, *shape: int | None) -> np.ndarray:
    """A finite float64 copy of `arrays[key]`, of this shape (None: any length), or InputError."""
    array = np.asarray(arrays.get(key, ""))
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    fits = fits and max(array.shape, default=0) <= _LONGEST_STORED  # an empty array can claim any length
    if not fits or array.dtype.kind not in "buif" or not np.isfinite(array).all():
        raise _damaged(key)
    return array.astype(np.float64)


def stored_count(arrays: Arrays, key: str, most: int = 2**53) -> int:
    count = float(stored(arrays, key))
    if not 0 <= count <= most or count % 1:
        raise _damaged(key)
    return int(count)


def _damaged(key: str) -> InputError:
    return InputError(f"the model is damaged ('{key}' is missing or wrong): restore a copy or learn again")
