"""Shift, turn and scale against a reference picture: measuring them, and undoing them."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image, resize
from dense_armor_ros.learning.named import Named
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.motion.alignment import Alignment, register
from dense_armor_ros.vision.shrink import shrinkage, small_gray

_MAX_SIDE = 512
_TRUSTED = 0.25


class _Match(NamedTuple):
    reference: np.ndarray
    alignment: Alignment  # between the shrunk pictures
    factor: int
    image: np.ndarray


class _Registering(FrameTransformer):
    reference_: np.ndarray | None  # grey, and shrunk

    def __init__(self, reference: Any = None) -> None:
        self._given = None
        if reference is not None:
            image = as_image(reference)
            if image is None:
                raise InputError("the reference is not a picture: give a finite (h, w) or (h, w, 3) array")
            self._given = small_gray(image, _MAX_SIDE)
        self._restart()

    def _compute(self, image: np.ndarray, t: float | None) -> _Match:
        small = small_gray(image, _MAX_SIDE)
        reference = small if self.reference_ is None else resize(self.reference_, small.shape[::-1])
        found = register(reference, small, self._last)
        if found.confidence < _TRUSTED:
            found = self._last._replace(confidence=0.0)
        return _Match(reference, found, shrinkage(image, small), image)

    def _learn(self, image: np.ndarray, t: float | None, work: _Match) -> None:
        if work.alignment.confidence > 0:  # a blank first frame does not become the reference
            self.reference_, self._last = work.reference, work.alignment

    def _restart(self) -> None:
        self.reference_, self._last = self._given, Alignment()


class Registration(_Registering):
    """`dx`, `dy` (pixels), `angle` (degrees), `scale` and `confidence` of a frame against `reference`.

    The reference defaults to the first textured frame learned. Turn and scale are about the centre. Where
    nothing matches, the last values are held and `confidence` is 0. Parallax is not modelled.

    >>> scene = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8), None, 2)
    >>> turned = cv2.warpAffine(scene, Alignment(4, -2, 5).matrix((160, 120)), (160, 120), borderMode=2)
    >>> found = Registration(scene).transform_one(turned)
    >>> [round(found[name], 1) for name in ("dx", "dy", "angle", "scale")]
    [4.0, -2.0, 5.0, 1.0]
    """

    def _output(self, work: _Match) -> Named:
        return Named(Alignment._fields, work.alignment.resized(work.factor))

    def _blank(self) -> Named:
        return Named.blank(Alignment._fields)


class Stabilizer(_Registering):
    """The frame, moved back onto `reference` as `Registration` finds it. Edge pixels fill the gaps.

    >>> scene = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (120, 170), np.uint8), None, 2)
    >>> steady = Stabilizer().learn_one(scene[:, :160]).transform_one(scene[:, 5:165])
    >>> int(cv2.absdiff(steady, scene[:, :160])[:, 5:].max())
    0
    """

    def _output(self, work: _Match) -> np.ndarray:
        size = (work.image.shape[1], work.image.shape[0])
        matrix = work.alignment.resized(work.factor).matrix(size)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(work.image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def _blank(self) -> np.ndarray:
        return np.zeros(self.shape_ or (0, 0), np.float32)
