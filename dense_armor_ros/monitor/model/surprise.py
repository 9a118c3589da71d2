"""How surprising a pixel is, given its colour, its place, and how badly memory explains it.

Normal work is counted into a table. Where a part lies somewhere new in each cycle, its colour is often
unexplained and surprises little; where memory explains everything, any residual surprises.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.lighting import UNIT
from dense_armor_ros.monitor.model.pose_memory import SIZE, Recall

_GRID, _LUMAS, _CHROMAS = 4, 12, 32
_RESIDUAL_EDGES = (3, 6, 12, 24, 48)
_FOREIGN_RESIDUALS = np.array(
    [0.02, 0.03, 0.08, 0.17, 0.3, 0.4], np.float32
)  # their shares in a foreign thing
_EDGE = 35  # pixels on edges mix two colours, so they are counted apart
_COLOURS = _LUMAS * _CHROMAS**2
_SHAPE = (2, _GRID, _GRID, len(_FOREIGN_RESIDUALS), _LUMAS, _CHROMAS, _CHROMAS)
_SPREADS = (0.35, 0.5, 0.5, 0.4, 0.6, 0.5, 0.5)  # in bins, along each axis
LEAST_SURPRISE, _MOST, _PER_NAT = -2.0, 10.0, 10

_LEVELS = np.arange(256)
_CHROMA = ((np.arcsinh((_LEVELS - 128) / 12) / np.arcsinh(100 / 12) + 1) * _CHROMAS / 2).clip(0, _CHROMAS - 1)
_BINS = np.dstack([np.sqrt(_LEVELS / 256) * _LUMAS, _CHROMA, _CHROMA]).astype(np.uint8)
_STRIDES = np.array([[_CHROMAS**2, _CHROMAS, 1]], np.float32)
_RESIDUAL_OFFSETS = (np.digitize(_LEVELS, _RESIDUAL_EDGES) * _COLOURS).astype(np.int32)
_CELL = len(_FOREIGN_RESIDUALS) * _COLOURS
_EDGE_OFFSETS = ((_LEVELS >= _EDGE) * _GRID**2 * _CELL).astype(np.int32)
_ROWS, _COLUMNS = np.indices(SIZE[::-1])
_PLACE_OFFSETS = ((_ROWS * _GRID // SIZE[1] * _GRID + _COLUMNS * _GRID // SIZE[0]) * _CELL).astype(np.int32)
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class PixelKinds(NamedTuple):
    colours: np.ndarray  # each pixel's bin among the colours
    entries: np.ndarray  # its entry in the table
    edges: np.ndarray  # uint8: the range of levels around it


def pixel_kinds(picture: np.ndarray, recall: Recall) -> PixelKinds:
    field = cv2.resize(cv2.convertScaleAbs(np.exp(-recall.light), alpha=UNIT), SIZE)
    picture = cv2.multiply(picture, field, scale=1 / UNIT)
    bins = cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb), _BINS)
    colours = cv2.transform(bins.astype(np.uint16), _STRIDES)
    red, green, blue = cv2.split(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _NEIGHBOURHOOD))
    edges = cv2.addWeighted(np.maximum(np.maximum(red, green), blue), 0.5, green, 0.5, 0)
    entries = _PLACE_OFFSETS + colours
    entries += cv2.LUT(recall.residual, _RESIDUAL_OFFSETS)
    entries += cv2.LUT(edges, _EDGE_OFFSETS)
    return PixelKinds(colours, entries, edges)


def _counts(pictures: Sequence[tuple[np.ndarray, Recall]]) -> np.ndarray:
    entries = np.concatenate([pixel_kinds(*each).entries.ravel() for each in pictures])
    return np.bincount(entries, minlength=int(np.prod(_SHAPE))).astype(np.float32).reshape(_SHAPE)


@dataclass(frozen=True, eq=False)
class SurpriseTable:
    """The log of how much likelier a pixel is to be foreign than normal, in tenths."""

    entries: np.ndarray
    colours: np.ndarray  # by colour alone, for where memory has nothing to say

    @classmethod
    def fit(cls, pictures: Sequence[tuple[np.ndarray, Recall]]) -> "SurpriseTable":
        rng = np.random.default_rng(0)
        # Any surface may catch a highlight, which pales its colour.
        paled = [
            (cv2.convertScaleAbs(picture, alpha=rng.uniform(0.8, 1.3), beta=rng.uniform(0, 90)), recall)
            for picture, recall in pictures[::2]
        ]
        shares = _smoothed(_counts(pictures) + 0.2 * _counts(paled))
        shares /= shares.sum(axis=(3, 4, 5, 6), keepdims=True) + 1e-9
        anywhere = shares.mean(axis=(1, 2), keepdims=True)
        colours = anywhere.sum(axis=3, keepdims=True)
        # What was seen at one place, or with one residual, may turn up at another.
        shares += 0.05 * anywhere + 0.3 * colours * anywhere.sum(axis=(4, 5, 6), keepdims=True)
        # A foreign thing may have any colour, and is a little likelier to have one of the scene's.
        foreign = np.float32(4 / _COLOURS) + 0.1 * colours
        shares /= _FOREIGN_RESIDUALS[:, None, None, None] * foreign
        return cls(_tenths(shares), _tenths((colours / foreign).mean(axis=0)))

    def surprise(self, kinds: PixelKinds, familiarity: float) -> np.ndarray:
        """float32 nats per pixel. As the pose grows unfamiliar, only colours never seen still count."""
        tenths = self.entries.take(kinds.entries).astype(np.float32)
        if familiarity < 1:
            by_colour = np.minimum(tenths, self.colours.take(kinds.colours))
            tenths += (1 - familiarity) * (by_colour - tenths)
        return tenths * np.float32(1 / _PER_NAT)


def _tenths(odds: np.ndarray) -> np.ndarray:
    return (
        np.rint(-_PER_NAT * np.log(odds.clip(np.exp(-_MOST), np.exp(-LEAST_SURPRISE))))
        .astype(np.int8)
        .ravel()
    )


def _smoothed(counts: np.ndarray) -> np.ndarray:
    for spread, length in zip(_SPREADS, _SHAPE, strict=True):
        gaps = np.subtract.outer(np.arange(length), np.arange(length))
        kernel = np.exp(-0.5 * (gaps / spread) ** 2) * (np.abs(gaps) <= 2)
        # Each round smooths the first axis and moves it to the end.
        counts = counts.reshape(length, -1).T @ (kernel / kernel.sum(axis=0)).astype(np.float32)
    return counts.reshape(_SHAPE)
