"""Objects with lasting ids, from frames or from a detector's boxes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import unwrap
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.motion.foreground import Foreground, ForegroundView, find_foreground
from dense_armor_ros.vision.shrink import shrinkage
from dense_armor_ros.vision.tracking.track import Sighting, Track
from dense_armor_ros.vision.tracking.track_set import TrackSet

_MOST_BLOBS = 64
_MOST_BOXES = 1000


class TrackerUpdate(NamedTuple):
    """The tracks after one frame, and what they were found in."""

    tracks: TrackSet
    foreground: Foreground
    factor: int  # from the foreground's pixels to the frame's

    @classmethod
    def after(
        cls, tracks: TrackSet, found: Foreground, image: np.ndarray, t: float | None
    ) -> "TrackerUpdate":
        largest = sorted(found.blobs, key=lambda blob: -len(blob.outline))[:_MOST_BLOBS]
        view = (0, 0, found.mask.shape[1], found.mask.shape[0])
        return cls(tracks.advanced(largest, t, view, found.motion), found, shrinkage(image, found.mask))

    def scene(self) -> ForegroundView:
        """The scene for the next frame. An object that came and stopped is kept out of its background."""
        held = np.zeros_like(self.foreground.mask)
        for each in self.tracks.followed:
            if each.travelled:
                left, top, width, height = map(round, each.filter.box)
                cv2.rectangle(held, (left - 2, top - 2, width + 4, height + 4), (255,), cv2.FILLED)
        return self.foreground.learned(held)


class MovingObjectTracker(FrameTransformer):
    """A list of `Track`s, from a frame or from `{"boxes": [(left, top, width, height), ...]}`.

    A track is born after `confirm` sightings in a row, and keeps its id through `patience` frames without
    one. An object that stops stays tracked. Objects that enter touching are one track until they part.

    >>> tracker = MovingObjectTracker()
    >>> for step in range(20):
    ...     frame = cv2.rectangle(np.zeros((60, 120), np.uint8), (4 * step - 12, 20, 12, 24), 200, cv2.FILLED)
    ...     tracks = tracker.update(frame, t=step / 10)
    >>> [(each.id, round(each.center[0]), round(each.velocity[0]), round(each.angle)) for each in tracks]
    [(1, 70, 40, 90)]
    """

    _scene: ForegroundView | None

    def __init__(self, confirm: int = 3, patience: int = 20) -> None:
        if confirm < 1 or patience < 0:
            raise InputError(f"confirm is {confirm} and patience {patience}: give at least 1 and 0 frames")
        self._tracks = TrackSet(confirm, patience)
        self._restart()

    def _work(self, x: Any, t: float | None, learning: bool) -> TrackerUpdate | TrackSet | None:
        if not (isinstance(x, Mapping) and "boxes" in x):
            return super()._work(x, t, learning)
        t, sightings = unwrap(x, t)[1], _given(x["boxes"])
        if sightings is None:
            self._skip(x, t, learning)
            return None
        self.skipped_ = False
        tracks = self._tracks.advanced(sightings, t)
        if learning:
            self._tracks = tracks
        return tracks

    def _compute(self, image: np.ndarray, t: float | None) -> TrackerUpdate:
        return TrackerUpdate.after(self._tracks, find_foreground(image, self._scene), image, t)

    def _output(self, work: TrackerUpdate | TrackSet) -> list[Track]:
        return work.tracks() if isinstance(work, TrackSet) else work.tracks.tracks(work.factor)

    def _learn(self, image: np.ndarray, t: float | None, work: TrackerUpdate) -> None:
        self._tracks, self._scene = work.tracks, work.scene()

    def _restart(self) -> None:
        self._tracks = self._tracks._replace(followed=())  # ids are never used twice
        self._scene = None

    def _blank(self) -> list[Track]:
        return []


def _given(boxes: Any) -> list[Sighting] | None:
    """None unless `boxes` are rows of four finite numbers. Boxes without area are left out."""
    try:
        rows = np.asarray(boxes, np.float64)
    except (TypeError, ValueError):
        return None
    if not rows.size:
        return []
    if rows.ndim != 2 or rows.shape[1] != 4 or not (np.abs(rows) < 1e9).all():
        return None
    if len(rows) > _MOST_BOXES:
        raise InputError(f"{len(rows)} boxes in one frame: pass the best {_MOST_BOXES} at most")
    return [Sighting((x, y, w, h)) for x, y, w, h in rows.tolist() if min(w, h) > 1e-9]
