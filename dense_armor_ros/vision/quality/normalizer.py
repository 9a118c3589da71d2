"""A percentile stretch, for pictures whose values fill a small or unknown part of their range."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.base import FrameTransformer

Limits = tuple[float, float]


def valid_pixels(image: np.ndarray) -> np.ndarray:
    """Where there is a reading. Depth cameras mark none with NaN, infinity or, in 16 bits, 0."""
    return image != 0 if image.dtype == np.uint16 else np.isfinite(image)


class Stretch(NamedTuple):
    image: np.ndarray
    limits: Limits | None  # None while no pixel has been valid


class FrameNormalizer(FrameTransformer):
    """The frame as float32, with its `low` and `high` percentiles at 0 and 1. Invalid pixels become 0.

    `smoothing` is the weight of earlier frames' limits: 0.9 stops the flicker as a warm body passes.
    `limits_` holds the last limits learned, in the frame's own unit.

    >>> thermal = np.array([[29000, 29100, 29400], [0, 29200, 29300]], np.uint16)
    >>> FrameNormalizer(low=0, high=100).transform_one(thermal).round(2)
    array([[0.  , 0.25, 1.  ],
           [0.  , 0.5 , 0.75]], dtype=float32)
    """

    needs_finite = False
    limits_: Limits | None

    def __init__(self, low: float = 1.0, high: float = 99.0, smoothing: float = 0.0) -> None:
        if not 0 <= low < high <= 100:
            raise InputError(f"the percentiles are {low} and {high}: give 0 <= low < high <= 100")
        if not 0 <= smoothing < 1:
            raise InputError(f"smoothing is {smoothing}: give at least 0 and less than 1")
        self.low, self.high, self.smoothing = low, high, smoothing
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> Stretch:
        return Stretch(image, self._limits(image))

    def _limits(self, image: np.ndarray) -> Limits | None:
        step = int(math.sqrt(image.size / 4000)) | 1  # odd, so that it samples every colour of a mosaic
        for sample in (image[::step, ::step], image):  # all pixels if the sample misses a small object
            values = sample[valid_pixels(sample)].astype(np.float32)
            if values.size:
                values.sort()
                low, high = (float(values[round(p / 100 * (values.size - 1))]) for p in (self.low, self.high))
                if low < high:
                    break
        if not values.size:
            return self.limits_
        if low == high:
            low, high = float(values[0]), float(values[-1])
        old_low, old_high = self.limits_ or (low, high)
        return low + self.smoothing * (old_low - low), high + self.smoothing * (old_high - high)

    def _output(self, work: Stretch) -> np.ndarray:
        image, (low, high) = work.image, work.limits or (0.0, 0.0)
        if high - low < 1e-30:
            return valid_pixels(image) * np.float32(0.5)
        with np.errstate(over="ignore", invalid="ignore"):
            stretched = np.subtract(image, np.float32(low), dtype=np.float32)
            stretched *= np.float32(1 / (high - low))
        if image.dtype.kind == "f":
            valid = valid_pixels(stretched)
            if not valid.all():
                stretched[~valid] = 0
        plane = stretched.reshape(len(stretched), -1)
        cv2.threshold(plane, 0, 0, cv2.THRESH_TOZERO, dst=plane)
        cv2.threshold(plane, 1, 1, cv2.THRESH_TRUNC, dst=plane)
        return stretched

    def _learn(self, image: np.ndarray, t: float | None, work: Stretch) -> None:
        self.limits_ = work.limits

    def _restart(self) -> None:
        self.limits_ = None

    def _blank(self) -> np.ndarray:
        return np.zeros(self.shape_ or (0, 0), np.float32)
