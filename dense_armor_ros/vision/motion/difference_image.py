"""The difference from a background that learns only where nothing is in view."""

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import gray_float
from dense_armor_ros.vision.base import FrameTransformer

_SLOW_EVERY = 50


class DifferenceImage(FrameTransformer):
    """The absolute grey difference from `background_`, as float32 with white at 1.

    Pixels that differ by less than `threshold` move towards the frame at `rate`; the others fifty times
    more slowly, so that an object which stays is taken in at last. The camera must stand still: put a
    `Stabilizer` first, or use `MotionMask`.

    >>> empty, busy = np.full((2, 2, 3), 0.2, np.float32)
    >>> busy[0, 0] = 0.7
    >>> difference = DifferenceImage().learn_one(empty)
    >>> [round(float(difference.update(busy)[0, 0]), 2) for _ in range(40)][-1]
    0.5
    """

    background_: np.ndarray | None
    _frames: int

    def __init__(self, rate: float = 0.05, threshold: float = 0.1) -> None:
        if not (0 <= rate <= 1 and threshold > 0):
            raise InputError(f"rate is {rate} and threshold {threshold}: give 0 to 1, and more than 0")
        self.rate, self.threshold = rate, threshold
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        gray = gray_float(image)
        difference = cv2.absdiff(gray, gray if self.background_ is None else self.background_)
        return gray, difference, difference < self.threshold

    def _output(self, work: tuple) -> np.ndarray:
        return work[1]

    def _learn(self, image: np.ndarray, t: float | None, work: tuple) -> None:
        gray, _, alike = work
        self._frames += 1
        if self.background_ is None:
            self.background_ = gray.copy()
        else:
            where = alike.view(np.uint8) if self._frames % _SLOW_EVERY else None
            cv2.accumulateWeighted(gray, self.background_, self.rate, where)

    def _restart(self) -> None:
        self.background_ = None
        self._frames = 0

    def _blank(self) -> np.ndarray:
        return np.zeros((self.shape_ or (0, 0))[:2], np.float32)
