"""All that moves, and its tracks: for display, so computed outside the monitor and only on demand."""

import numpy as np

from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.vision.motion.foreground import ForegroundView, find_foreground
from dense_armor_ros.vision.tracking.track import Track
from dense_armor_ros.vision.tracking.track_set import TrackSet
from dense_armor_ros.vision.tracking.tracker import TrackerUpdate

_LIMB_GAP = 0.1  # of the width: an arm that passes in front of itself falls into pieces this far apart
_LONGEST_GAP = 2.0  # seconds without a picture, after which what was tracked may be anywhere


class Movers:
    """Follows the robot and everything else that moves, and whatever the monitor cannot explain."""

    def __init__(self) -> None:
        self._tracks = TrackSet(greedy=True)  # importing SciPy would stall the node in the middle of an event
        self._scene: ForegroundView | None = None
        self._shape: tuple[int, ...] = ()

    def update(self, verdict: Verdict) -> tuple[np.ndarray | None, list[Track]]:
        """The motion mask and the tracks, in pixels of `verdict.seen`; None and none if it has no picture."""
        seen, last = verdict.seen, self._tracks.t
        if seen is None:
            return None, []
        if seen.shape != self._shape or (last is not None and abs(verdict.stamp - last) > _LONGEST_GAP):
            self._tracks, self._scene, self._shape = self._tracks._replace(followed=()), None, seen.shape
        found = find_foreground(seen, self._scene)
        found = found.joined(verdict.mask, round(_LIMB_GAP * found.mask.shape[1]))
        step = TrackerUpdate.after(self._tracks, found, seen, verdict.stamp)
        self._tracks, self._scene = step.tracks, step.scene()
        return found.moving(seen.shape), step.tracks.tracks(step.factor)
