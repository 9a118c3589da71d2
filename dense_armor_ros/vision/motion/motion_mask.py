"""What moves, once the camera's own motion is taken out."""

import numpy as np

from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.motion.foreground import Foreground, ForegroundView, find_foreground


class MotionMask(FrameTransformer):
    """A uint8 mask of the frame's size: 255 on whole objects that moved in the last five frames.

    Noise, an exposure step and a pan leave it empty. Hard shadows count as objects, and so do near things
    that a travelling camera passes.

    >>> import cv2
    >>> empty = np.full((60, 80), 90, np.uint8)
    >>> busy = cv2.rectangle(empty.copy(), (30, 20, 12, 10), 200, cv2.FILLED)
    >>> mask = MotionMask().learn_one(empty).transform_one(busy)
    >>> cv2.boundingRect(mask)
    (30, 20, 12, 10)
    """

    _scene: ForegroundView | None

    def __init__(self) -> None:
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> tuple[Foreground, tuple]:
        return find_foreground(image, self._scene), image.shape

    def _output(self, work: tuple[Foreground, tuple]) -> np.ndarray:
        foreground, shape = work
        return foreground.moving(shape)

    def _learn(self, image: np.ndarray, t: float | None, work: tuple[Foreground, tuple]) -> None:
        self._scene = work[0].learned()

    def _restart(self) -> None:
        self._scene = None

    def _blank(self) -> np.ndarray:
        return np.zeros((self.shape_ or (0, 0))[:2], np.uint8)
