"""Frames that say more of the camera's moment than of the scene, and are not judged."""

import math

import cv2
import numpy as np

from dense_armor_ros.sync.timeline import FrameTime

SETTLING_S = 2.0  # auto-exposure gets no longer than this after a start
_STALLED_S = 0.5  # an exposure that has not moved for this long is not going to
_EXPOSURE_ROOM = 1.5  # the factor by which a settled picture may be darker or brighter than any in learning
_EXPOSURE_STEP = 1.03  # a smaller change of brightness is no movement
_THUMBNAIL = (20, 15)
_JUMP_LEVELS, _JUMP_FACTOR = 2.5, 3.0  # a jump exceeds the recent change by this factor, plus these levels
_RECENT_S = 1.0


def thumbnail(picture: np.ndarray) -> np.ndarray:
    """So small that noise and slight motion hardly show."""
    return cv2.resize(picture, _THUMBNAIL, interpolation=cv2.INTER_AREA)


def brightness(pictures: np.ndarray) -> np.ndarray:
    """Of an RGB picture, or of each of several. Never 0."""
    return pictures[..., ::4, ::4, :].mean(axis=(-3, -2, -1)) + 1


def settled_range(pictures: np.ndarray) -> tuple[float, float]:
    """The `brightness` of a camera that has found its exposure, given pictures of its normal work."""
    levels = brightness(pictures)
    return float(levels.min() / _EXPOSURE_ROOM), float(levels.max() * _EXPOSURE_ROOM)


class ExposureRamp:
    """Tells the first frames of a camera whose auto-exposure is still on its way."""

    def __init__(self, pictures: np.ndarray) -> None:
        self._low, self._high = settled_range(pictures)
        self._awaited, self._since = True, math.nan
        self._level, self._moved_at = math.nan, math.nan

    def holds(self, picture: np.ndarray, when: FrameTime) -> bool:
        if not (self._awaited or when.restarted):
            return False
        level, first = float(brightness(picture)), math.isnan(self._since)
        outside = not self._low <= level <= self._high
        moving = not first and abs(math.log(level / self._level)) > math.log(_EXPOSURE_STEP)
        if first or moving:
            self._level, self._moved_at = level, when.t
        self._since = when.t if first else self._since
        hopeful = moving or (outside and when.t - self._moved_at < _STALLED_S)
        self._awaited = hopeful and when.t - self._since < SETTLING_S
        if not self._awaited:
            self._since = math.nan
        return self._awaited


class JumpFilter:
    """Holds back one frame that differs abruptly from the last: only the next shows if it was corrupt.

    If the next differs too, `changed_at` is the time of the held one, so that no alarm comes later for it.
    """

    def __init__(self) -> None:
        self.changed_at = math.inf
        self._last: np.ndarray | None = None
        self._t, self._held_at = 0.0, math.inf
        self._rate = math.nan  # the recent peak of change, in levels a second

    def holds(self, picture: np.ndarray, when: FrameTime) -> bool:
        small, elapsed = thumbnail(picture), max(when.t - self._t, 1e-3)
        held_at, self._held_at, self.changed_at = self._held_at, math.inf, math.inf
        if self._last is None or when.restarted:
            self._rate = math.nan
        else:
            change = cv2.norm(small, self._last, cv2.NORM_L1) / small.size
            if change > _JUMP_LEVELS + _JUMP_FACTOR * self._rate * elapsed:
                if math.isinf(held_at):
                    self._held_at = when.t
                    return True
                self.changed_at = held_at
            self._rate = float(np.fmax(change / elapsed, self._rate * math.exp(-elapsed / _RECENT_S)))
        self._last, self._t = small, when.t
        return False
