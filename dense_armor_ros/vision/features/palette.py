"""A scene's few usual colours, and how far each pixel is from them."""

import numpy as np

from dense_armor_ros.frames.frame import to_dtype, to_rgb
from dense_armor_ros.learning.kmeans import OnlineKMeans
from dense_armor_ros.vision.base import FrameTransformer

_SAMPLED = 2048  # pixels learned from each frame
_FIRST_PASSES = 12
_CHUNK = 16_384  # pixels matched at a time, which bounds the temporaries
_Work = tuple[np.ndarray, np.ndarray]


class ColorPalette(FrameTransformer):
    """k-means on RGB in 0..1. Gives the quantised `frame`, each pixel's `labels`, and its `distance`.

    Until it has learned, it uses the frame's own palette. `colors_` holds the learned one. A change of
    light moves every colour, and so every distance.

    >>> flag = np.zeros((20, 30, 3), np.uint8)
    >>> flag[:, :10, 0] = flag[:, 10:, 2] = 255
    >>> palette = ColorPalette(k=2).learn_one(flag)
    >>> flag[0, 0] = 255, 51, 0
    >>> seen = palette.transform_one(flag)
    >>> seen["frame"][0, 0].tolist(), seen["distance"][0, :2].round(3)
    ([1.0, 0.0, 0.0], array([0.2, 0. ], dtype=float32))
    """

    def __init__(self, k: int = 8, seed: int = 0) -> None:
        self.seed = seed
        self.kmeans_ = OnlineKMeans(k, seed)
        self._rng = np.random.default_rng(seed)

    @property
    def colors_(self) -> np.ndarray:
        return self.kmeans_.centers_

    def _compute(self, image: np.ndarray, t: float | None) -> _Work:
        rgb = to_rgb(image)
        return rgb, self.colors_ if self.colors_.size else self._own_palette(rgb).centers_

    def _own_palette(self, rgb: np.ndarray) -> OnlineKMeans:
        kmeans, rng = OnlineKMeans(self.kmeans_.k, self.seed), np.random.default_rng(self.seed)
        for _ in range(_FIRST_PASSES):
            kmeans.counts_ *= 0.25  # early passes assigned pixels to centres that have since moved
            kmeans.learn_many(_sample(rgb, rng))
        return kmeans

    def _learn(self, image: np.ndarray, t: float | None, work: _Work) -> None:
        if self.colors_.size:
            self.kmeans_.learn_many(_sample(to_rgb(image), self._rng))
        else:
            self.kmeans_ = self._own_palette(to_rgb(image))

    def _output(self, work: _Work) -> dict[str, np.ndarray]:
        rgb, colors = work[0], work[1].astype(np.float32)
        pixels = rgb.reshape(-1, 3)
        labels, distance = np.zeros(len(pixels), np.int32), np.empty(len(pixels), np.float32)
        for start in range(0, len(pixels), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            planes = to_dtype(pixels[chunk].T.copy(), np.float32)
            reach = colors @ planes - np.square(colors).sum(axis=1, keepdims=True) / 2
            # NumPy's argmax is slow along a short axis; these run along the long one.
            ranks = np.arange(len(colors), dtype=np.min_scalar_type(len(colors)))[:, None]
            labels[chunk] = ((reach == reach.max(axis=0)) * ranks).max(axis=0)
            distance[chunk] = np.sqrt(np.square(planes - colors.T.take(labels[chunk], axis=1)).sum(axis=0))
        places = labels.reshape(rgb.shape[:2])
        return {
            "frame": colors.take(places, axis=0),
            "labels": places,
            "distance": distance.reshape(places.shape),
        }

    def _blank(self) -> dict[str, np.ndarray]:
        shape = (self.shape_ or (0, 0))[:2]
        return {
            "frame": np.zeros((*shape, 3), np.float32),
            "labels": np.zeros(shape, np.int32),
            "distance": np.zeros(shape, np.float32),
        }


def _sample(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pixels = rgb.reshape(-1, 3)
    return to_dtype(pixels.take(rng.integers(len(pixels), size=_SAMPLED), axis=0), np.float32).astype(
        np.float64
    )
