"""The last second of pictures, against which a thing that has just arrived stands out."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.egomotion import warped

_PREVIOUS_S = 0.15  # the least age of the picture that flow is measured from
_EARLIER_S = 0.7  # and of the one that shows what was there before
_LONGEST_GAP_S = 1.5  # after a longer one, the pictures before it are of no use
_MOST_PICTURES = 256
_MOST_DISTORTION = 0.5  # of the view against the origin
_RIM = np.ones((5, 5), np.uint8)
_IDENTITY = np.eye(3)


class FrameTriple(NamedTuple):
    """A picture and two older ones, all RGB of PICTURE_SIZE. At the start of a run they are the same."""

    present: np.ndarray
    previous: np.ndarray
    earlier: np.ndarray
    ages: tuple[float, float, float] = (0.0, 0.0, 0.0)  # seconds
    shift: np.ndarray = _IDENTITY  # 3x3: where each pixel of `previous` lay in `earlier`

    @classmethod
    def still(cls, picture: np.ndarray) -> "FrameTriple":
        return cls(picture, picture, picture)


class _Entry(NamedTuple):
    t: float
    picture: np.ndarray
    view: np.ndarray  # 3x3: from its pixels to those of the entry that is the origin

    def to(self, other: "_Entry") -> np.ndarray:
        """3x3: where each of its pixels lay in the other."""
        return _IDENTITY if other.view is self.view else cv2.solve(other.view, self.view)[1]


class FrameHistory:
    """Call `triple` and then `add` for each frame."""

    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque(maxlen=_MOST_PICTURES)
        self._view = _IDENTITY  # that of the last triple's `previous`
        self._earlier = np.empty(0)  # the oldest entry's picture, without what is held out of it
        self._held: np.ndarray | None = None  # in the newest entry

    def triple(self, t: float, picture: np.ndarray) -> FrameTriple:
        entries = self._entries
        if not entries or not 0 < t - entries[-1].t <= _LONGEST_GAP_S:
            entries.clear()
            self._view, self._earlier = _IDENTITY, picture
            return FrameTriple.still(picture)
        while len(entries) > 1 and (t - entries[1].t >= _EARLIER_S or len(entries) == _MOST_PICTURES):
            old, new = entries.popleft(), entries[0]
            before, self._earlier = self._earlier, new.picture
            if self._held is not None:
                held = warped(self._held, new.to(entries[-1]))[..., None] > 0
                self._earlier = np.where(held, warped(before, new.to(old)), new.picture)
        previous = next((each for each in reversed(entries) if t - each.t >= _PREVIOUS_S), entries[0])
        self._view, ages = previous.view, (0.0, t - previous.t, t - entries[0].t)
        return FrameTriple(picture, previous.picture, self._earlier, ages, previous.to(entries[0]))

    def add(
        self, t: float, picture: np.ndarray, motion: np.ndarray | None, held: np.ndarray | None = None
    ) -> None:
        """`motion` is the 3x3 since the triple's `previous`; None for a fixed camera.

        Where the uint8 mask `held` is set, the earlier picture stays as it was: a thing that has come and
        stopped goes on standing out.
        """
        view = self._view if motion is None else self._view @ motion
        self._entries.append(_Entry(t, picture, view))
        self._held = None if held is None else cv2.dilate(held, _RIM)
        # Chained zooms grow without bound, so now and then the newest view becomes the origin.
        if motion is not None and cv2.norm(view[:2, :2], _IDENTITY[:2, :2], cv2.NORM_INF) > _MOST_DISTORTION:
            origin = np.linalg.inv(view)
            for index, entry in enumerate(list(self._entries)):
                self._entries[index] = entry._replace(view=origin @ entry.view)
