"""The shift of the whole picture from one frame to the next."""

import numpy as np

from dense_armor_ros.learning.named import Named
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.motion.alignment import Alignment, estimate_shift
from dense_armor_ros.vision.shrink import shrinkage, small_gray

_NAMES = ("dx", "dy", "confidence")


class GlobalMotion(FrameTransformer):
    """`dx` and `dy` of the content since the last frame learned, in pixels, and a `confidence` in 0..1.

    Confidence is 0 on the first frame and on a blank one, and near 0 across a cut. An object that holds
    most of the texture is taken for the scene. For a turn or a zoom, use `Registration`.

    >>> import cv2
    >>> scene = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (130, 170), np.uint8), None, 2)
    >>> motion = GlobalMotion().learn_one(scene[:120, 3:163]).transform_one(scene[2:122, :160])
    >>> {name: round(value, 1) for name, value in motion.items()}
    {'dx': 3.0, 'dy': -2.0, 'confidence': 1.0}
    """

    def __init__(self) -> None:
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> tuple:
        small = small_gray(image, 512)
        return self._previous, small, shrinkage(image, small)

    def _output(self, work: tuple) -> Named:
        previous, current, factor = work
        shift = Alignment() if previous is None else estimate_shift(previous, current).resized(factor)
        return Named(_NAMES, (shift.dx, shift.dy, shift.confidence))

    def _learn(self, image: np.ndarray, t: float | None, work: tuple) -> None:
        self._previous = work[1]

    def _restart(self) -> None:
        self._previous = None

    def _blank(self) -> Named:
        return Named.blank(_NAMES)
