"""A frame as the shares of a few learned kinds of texture."""

import numpy as np

from dense_armor_ros.frames.frame import gray_float
from dense_armor_ros.learning.kmeans import OnlineKMeans, nearest
from dense_armor_ros.learning.named import Named, numbered
from dense_armor_ros.learning.vector import positive_int
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.features.histograms import orientation_histograms

_Work = tuple[np.ndarray, np.ndarray | None]
_FLAT = 1e-3  # per pixel: a tile whose gradients are fainter than 8-bit rounding reads as flat


class BagOfVisualWords(FrameTransformer):
    """Gives `word0`, `word1`, ...: the share of the frame's tiles nearest to each word; zeros at first.

    A tile of about `patch_size` pixels a side is a histogram of gradient directions; the words are their
    online k-means centres, in `words_`. Where a texture lies makes no difference.

    >>> stripes = np.tile(np.linspace(0, 1, 64), (64, 1))
    >>> words = BagOfVisualWords(n_words=2).learn_one(stripes).learn_one(stripes.T)
    >>> sorted(words.transform_one(np.vstack([stripes[:48], stripes.T[:16]])).values())
    [0.25, 0.75]
    """

    def __init__(self, n_words: int = 8, patch_size: int = 8, n_bins: int = 8, seed: int | None = 0) -> None:
        self.patch_size, self.n_bins = positive_int("patch_size", patch_size), positive_int("n_bins", n_bins)
        self.names = numbered("word", positive_int("n_words", n_words))
        self.kmeans_ = OnlineKMeans(n_words, seed)
        self._laid_out: tuple[int, ...] = ()

    @property
    def words_(self) -> np.ndarray:
        return self.kmeans_.centers_

    def _compute(self, image: np.ndarray, t: float | None) -> _Work:
        gray = gray_float(image)
        if gray.shape != self._laid_out:
            height, width = self._laid_out = gray.shape
            grid = max(1, height // self.patch_size), max(1, width // self.patch_size)
            self._histograms = orientation_histograms(gray.shape, grid, self.n_bins)
        tiles = self._histograms(gray, _FLAT * self.patch_size**2 / self.n_bins)
        return tiles, nearest(tiles, self.words_) if self.words_.size else None

    def _learn(self, image: np.ndarray, t: float | None, work: _Work) -> None:
        self.kmeans_.learn_many(*work)

    def _output(self, work: _Work) -> Named:
        labels, count = work[1], len(self.names)
        return Named(
            self.names, np.zeros(count) if labels is None else np.bincount(labels, None, count) / len(labels)
        )

    def _blank(self) -> Named:
        return Named.blank(self.names)
