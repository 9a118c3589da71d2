"""Cameras whose every second frame is lit differently: by a depth projector, or a second exposure."""

import math
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

_SLOWEST_S = 0.4  # between frames that are further apart, the work itself can swing in turns
_LEAST_SWING = 0.01  # of the level
_SWING_OVER_DRIFT = 2.0  # a swing exceeds the change over two frames by this factor
_SWINGS_TO_SKIP, _SWINGS_TO_NOTE = 3, 10
_MOST_CREDIT = 12.0  # swings
_MOST_SKIPPED = 2  # in a row: a node that is behind may get only the lit frames
_FADE = 0.3  # swings that a frame without one takes off: brisk motion hides them for a while
_DETAIL_WEIGHT = 2.0  # sparse dots add more detail than brightness


class AlternationFilter:
    """Keeps the plainer of two kinds of frame that take turns, which would show motion everywhere."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._levels: deque[float] = deque([math.nan] * 3, maxlen=3)
        self._lit = False  # whether it is the turn of a lit frame
        self._credit = 0.0  # the swings that have kept to those turns
        self._locked, self._skipped = False, 0

    def skips(self, picture: np.ndarray, lost: int = 0, interval: float = 0.0) -> bool:
        """Give it every frame, as RGB uint8, with the frames lost and the seconds since the last."""
        self._levels.append(level := _level(picture))
        first, middle, _ = self._levels
        self._lit ^= lost % 2 == 0
        swing = (first + level) / 2 - middle
        if abs(swing) > max(_LEAST_SWING * middle, _SWING_OVER_DRIFT * abs(level - first)):
            in_turn = self._lit == (swing > 0)
            self._credit = min(self._credit + 1, _MOST_CREDIT) if in_turn else max(self._credit / 2, 1)
            self._lit = swing > 0
        else:
            self._credit = max(self._credit - _FADE, 0) if self._locked else 0
        self._locked = self._credit >= (1 if self._locked else _SWINGS_TO_SKIP)
        if self._credit >= _SWINGS_TO_NOTE and interval < _SLOWEST_S:
            self._note("every second frame is lit differently, as by a projector: those are left out")
        skips = self._locked and self._lit and self._skipped < _MOST_SKIPPED
        self._skipped = self._skipped + 1 if skips else 0
        return skips and interval < _SLOWEST_S


def _level(picture: np.ndarray) -> float:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    detail = cv2.norm(grey, cv2.blur(grey, (3, 3)), cv2.NORM_L1) / grey.size
    return cv2.mean(grey)[0] + _DETAIL_WEIGHT * detail + 1
