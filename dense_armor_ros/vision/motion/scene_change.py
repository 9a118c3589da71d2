"""Cuts: frames that no shift and no change of exposure makes like the one before."""

import math
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.vision.base import FrameDetector
from dense_armor_ros.vision.motion.alignment import overlap, register
from dense_armor_ros.vision.quality.frame_quality import flat_cells, is_covered
from dense_armor_ros.vision.shrink import small_gray

_SIZE = (80, 60)
_REACH = 20  # thumbnail pixels of shift that are searched
_NOISE = 0.05  # the energy of detail that is too faint to compare
_REMEMBERED = 3
_CALM = 0.25  # the change between frames of an ordinary shot


class _Look(NamedTuple):
    thumbnail: np.ndarray
    detail: np.ndarray  # at an even contrast, so that no one edge or clipped area decides
    change: float
    score: float


class SceneChange(FrameDetector):
    """Scores from 0 to 1 how little of a frame's detail the last one holds. Above `threshold` is a cut.

    Turns, zooms, and pans of up to a quarter of the picture are forgiven. A slow dissolve is not a
    cut, nor is a jump in time within one fixed view.

    >>> rng = np.random.default_rng(0)
    >>> yard, hall = (cv2.resize(rng.integers(0, 256, (15, 30), np.uint8), (240, 120)) for _ in range(2))
    >>> cuts = SceneChange().learn_one(yard[:, :160])
    >>> [cuts.is_outlier(x) for x in (yard[:, 20:180], yard[:, :160] // 3, hall[:, :160])]
    [False, False, True]
    """

    _last: _Look | None
    _recent: tuple[float, ...]

    def __init__(self, threshold: float = 0.5) -> None:
        if not 0 < threshold < 1:
            raise InputError(f"threshold is {threshold}: give a value between 0 and 1")
        self.threshold = threshold
        self._restart()

    def is_outlier(self, x: Any, t: float | None = None) -> bool:
        """Whether `x` follows a cut. A frame that cannot be used does, and the first frame does not."""
        return self.score_one(x, t) > self.threshold or self.skipped_

    def _compute(self, image: np.ndarray, t: float | None) -> _Look:
        thumbnail = resize(small_gray(image, 159), _SIZE)
        gray = thumbnail.astype(np.float32)
        detail = cv2.blur(gray, (3, 3)) - cv2.blur(gray, (9, 9))
        detail /= cv2.blur(np.abs(detail), (9, 9)) + 1
        if self._last is None:
            return _Look(thumbnail, detail, math.nan, math.nan)
        change = 1 - _likeness(self._last.detail, detail)
        if change > _CALM:
            change = min(change, 1 - _likeness_after_shift(self._last.detail, detail))
        if (
            change > _CALM
            and is_covered(flat_cells(thumbnail))
            and is_covered(flat_cells(self._last.thumbnail))
        ):
            change = 0.0  # only noise differs
        if change > self.threshold:  # rare, so there is time to look for a turn or a zoom
            matrix = register(self._last.thumbnail, thumbnail).matrix(_SIZE)
            change = min(change, 1 - _likeness(cv2.warpAffine(self._last.detail, matrix, _SIZE), detail))
        # Rain or a flickering screen changes every frame: then only the excess counts.
        return _Look(thumbnail, detail, change, max(change - max(median(self._recent) - _CALM, 0), 0.0))

    def _score(self, work: _Look) -> float:
        return work.score

    def _learn(self, image: np.ndarray, t: float | None, work: _Look) -> None:
        if self._last is not None:
            self._recent = (*self._recent[1:], work.change)
        self._last = work

    def _restart(self) -> None:
        self._last = None
        self._recent = (0.0,) * _REMEMBERED


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """Their correlation, but 1 for two blank pictures and 0 for a blank and a textured one."""
    floor = _NOISE * first.size
    energies = (float(np.vdot(first, first)) + floor) * (float(np.vdot(second, second)) + floor)
    return max((float(np.vdot(first, second)) + floor) / math.sqrt(energies), 0.0)


def _likeness_after_shift(first: np.ndarray, second: np.ndarray) -> float:
    padded = cv2.copyMakeBorder(second, _REACH, _REACH, _REACH, _REACH, cv2.BORDER_CONSTANT)
    x, y = (place - _REACH for place in cv2.minMaxLoc(cv2.matchTemplate(padded, first, cv2.TM_CCORR))[3])
    return _likeness(overlap(first, -x, -y), overlap(second, x, y))
