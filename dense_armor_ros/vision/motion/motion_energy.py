"""How much the picture changes from one frame to the next."""

import math

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import full_scale, to_dtype, to_gray
from dense_armor_ros.learning.named import Named
from dense_armor_ros.vision.base import FrameTransformer

_NAMES = ("mean", "quantile", "max", "sum")
_SAMPLE = 20_000


class MotionEnergy(FrameTransformer):
    """`mean`, `quantile`, `max` and `sum` of the grey difference from the last frame learned; white is 1.

    The quantile of a frame larger than 160x120 is taken on a sample. A change of light counts as motion.

    >>> before, after = np.zeros((2, 10, 10), np.uint8)
    >>> after[:2] = 51
    >>> MotionEnergy().learn_one(before).transform_one(after)
    {'mean': 0.04, 'quantile': 0.2, 'max': 0.2, 'sum': 4.0}
    """

    def __init__(self, quantile: float = 0.95) -> None:
        if not 0 <= quantile <= 1:
            raise InputError(f"quantile is {quantile}: give a share from 0 to 1")
        self.quantile = quantile
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> tuple:
        return self._previous, to_gray(image)

    def _output(self, work: tuple) -> Named:
        previous, gray = work
        if previous is None:
            return Named(_NAMES, np.zeros(4))
        difference = cv2.absdiff(gray, to_dtype(previous, gray.dtype))
        step = math.ceil(math.sqrt(gray.size / _SAMPLE))
        sample = difference[::step, ::step].astype(np.float32).ravel()
        rank = round(self.quantile * (sample.size - 1))
        sample.sort()  # partition crawls through the many equal values of a still picture
        total, white = cv2.sumElems(difference)[0], full_scale(gray)
        peak = float(difference.max())
        return Named(
            _NAMES, (total / white / gray.size, float(sample[rank]) / white, peak / white, total / white)
        )

    def _learn(self, image: np.ndarray, t: float | None, work: tuple) -> None:
        self._previous = work[1].copy() if work[1] is image else work[1]

    def _restart(self) -> None:
        self._previous = None

    def _blank(self) -> Named:
        return Named.blank(_NAMES)
