"""The region of interest of a pose, and the way from a camera's picture to the one that is inspected."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from dense_armor_ros.frames.frame import resize, to_dtype, to_rgb
from dense_armor_ros.inspection.cell_features import CELL
from dense_armor_ros.monitor.inputs.regions import watched_area

MAX_PIXELS = 512 * 384  # a larger region is shrunk to this
MAX_SIDE = 2048
LEAST_SIDE = 32
GRID = 512  # a region is kept as a mask of this many pixels each way


def working_size(width: float, height: float) -> tuple[int, int]:
    """The size in whole cells at which a region of this many pixels is read.

    >>> working_size(320, 240), working_size(1920, 1080)
    ((320, 240), (592, 336))
    """
    shrink = min(math.sqrt(MAX_PIXELS / (width * height)), 1)
    across, down = (
        round(min(max(side * shrink, LEAST_SIDE), MAX_SIDE) / CELL) * CELL for side in (width, height)
    )
    return across, down


class Region:
    """What lies outside `mask` has no effect on any score."""

    def __init__(self, mask: np.ndarray) -> None:
        self.mask = mask
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        self._box = np.array([[left, top], [left + width, top + height]]) / GRID
        self._inside = mask[top : top + height, left : left + width].astype(np.uint8)

    @classmethod
    def of(cls, watch: Sequence[str] = (), ignore: Sequence[str] = ()) -> "Region":
        return cls(watched_area(watch, ignore, (GRID, GRID)))

    def judged(self, size: tuple[int, int]) -> np.ndarray:
        """Which pixels of a cut-out of this size lie inside. There is always one."""
        inside = resize(self._inside * np.float32(1), size)
        return inside > inside.max() / 2

    def cut_out(self, image: np.ndarray, size: tuple[int, int] | None = None) -> np.ndarray:
        """The region's box as grey or RGB uint8 at `size` or its working size. What lies outside is plain."""
        box = image[self._slices(image.shape[1], image.shape[0])]
        size = size or working_size(box.shape[1], box.shape[0])
        picture = resize(np.ascontiguousarray(box), size)
        picture, judged = to_rgb(picture) if picture.ndim == 3 else picture, self.judged(size)
        if not judged.all():
            picture = picture.copy()
            picture[~judged] = picture[judged].mean(axis=0)
        if picture.dtype != np.uint8 and picture.max() > 1:
            # Cameras of 10 or 12 bits fill only part of the range.
            picture = picture.astype(np.float32) / 2 ** max(math.ceil(math.log2(picture.max())), 8)
        return to_dtype(picture, np.uint8)

    def in_picture(self, heat: np.ndarray, width: int, height: int) -> np.ndarray:
        """A cut-out's map in the whole picture, at a reduced size, and 0 outside the region."""
        if self.mask.all():
            return heat
        size = working_size(width, height)
        whole = np.zeros(size[::-1], np.float32)
        box = whole[self._slices(*size)]
        # Shrinking would lose a narrow peak.
        spread = np.ones(np.ceil(np.divide(heat.shape, box.shape)).astype(int), np.uint8)
        box[:] = cv2.resize(cv2.dilate(heat, spread), box.shape[::-1], interpolation=cv2.INTER_NEAREST)
        return whole

    def _slices(self, width: int, height: int) -> tuple[slice, slice]:
        (left, top), (right, bottom) = np.rint(self._box * (width, height)).astype(int)
        left, top = min(left, width - 1), min(top, height - 1)
        return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))
