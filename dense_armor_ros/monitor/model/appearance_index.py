"""How alike whole pictures look, whatever their exposure."""

import numpy as np

from dense_armor_ros.learning.incremental_pca import IncrementalPCA

_DIMENSIONS = 48


def _flat(thumbnails: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Roots of the brightness over its mean, from log thumbnails; zero outside `cells`."""
    values = np.exp(0.5 * thumbnails.reshape(*thumbnails.shape[:-3], -1, 3)) * cells[:, None]
    values = values.reshape(*values.shape[:-2], -1)
    return values / values.mean(axis=-1, keepdims=True)


def look_axes(thumbnails: np.ndarray) -> np.ndarray:
    """The (values, dimensions) directions in which these log thumbnails differ most."""
    flat = _flat(thumbnails, np.ones(thumbnails[0, ..., 0].size, bool))
    pca = IncrementalPCA(_DIMENSIONS)
    for values in np.random.default_rng(0).permutation(flat):
        pca.learn_one(values)
    return np.ascontiguousarray(pca.components_.T, np.float32)


class AppearanceIndex:
    """Squared distances from a log thumbnail to each remembered one, in the `watched` cells."""

    def __init__(self, thumbnails: np.ndarray, axes: np.ndarray, watched: np.ndarray) -> None:
        self._watched = watched.ravel() >= min(1.0, watched.max())
        self.cells = np.flatnonzero(self._watched)
        flat = _flat(thumbnails, self._watched)
        self._mean, self._axes = flat.mean(axis=0), axes
        self._places = (flat - self._mean) @ axes
        self._squares = np.einsum("ij,ij->i", self._places, self._places)

    def distances(self, thumbnail: np.ndarray) -> np.ndarray:
        centred = _flat(thumbnail, self._watched) - self._mean
        # Its whole length counts, so a picture unlike all is far from all.
        return self._squares - 2 * (self._places @ (centred @ self._axes)) + centred @ centred
