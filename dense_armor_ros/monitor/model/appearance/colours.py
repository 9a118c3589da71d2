"""How rare each colour was in normal work."""

from collections.abc import Iterable

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.log_colour import BLUE_YELLOW, LUMA, NEUTRAL, RED_GREEN
from dense_armor_ros.vision.shrink import half

_BINS = (16, 32, 32)
_FINE_LEVELS = 10  # chroma bins are narrow within this distance from grey, where most colours lie
_RAREST_NATS = 14.0
_LEVELS = np.arange(256)
_CHROMA = np.arcsinh((_LEVELS - NEUTRAL) / _FINE_LEVELS) / np.arcsinh(NEUTRAL / _FINE_LEVELS) * 15.9 + 16
_OFFSETS = [(_LEVELS // 16 * 32 * 32), _CHROMA.astype(int) * 32, _CHROMA.astype(int)]
_OFFSETS = [each.astype(np.int32) for each in _OFFSETS]


def colour_bins(luma: np.ndarray, red_green: np.ndarray, blue_yellow: np.ndarray) -> np.ndarray:
    return cv2.LUT(luma, _OFFSETS[0]) + cv2.LUT(red_green, _OFFSETS[1]) + cv2.LUT(blue_yellow, _OFFSETS[2])


def rarity_table(pictures: Iterable[np.ndarray], watched: np.ndarray) -> np.ndarray:
    """uint8 for each bin: minus the log of its share of the `watched` cells of packed pictures."""
    counts = np.zeros(np.prod(_BINS))
    for picture in pictures:
        bins = colour_bins(half(picture[LUMA]), picture[RED_GREEN], picture[BLUE_YELLOW])
        counts += np.bincount(bins[watched], minlength=len(counts))
    shares = counts.reshape(_BINS) / max(counts.sum(), 1)
    for axis in range(3):
        shares = 0.8 * shares + 0.1 * (np.roll(shares, 1, axis) + np.roll(shares, -1, axis))
    return (
        (-np.log(shares + np.exp(-_RAREST_NATS)) * 255 / _RAREST_NATS).clip(0, 255).astype(np.uint8).ravel()
    )
