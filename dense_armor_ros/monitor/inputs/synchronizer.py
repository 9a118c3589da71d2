"""Turns arriving frames and joints into samples, the same way for learning and for watching."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from dense_armor_ros.frames.frame import as_image
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE, FramePreprocessor
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.sync.joint_window import AGES
from dense_armor_ros.sync.timeline import FrameTime, Timeline

PERIOD_S = 0.055  # a calm scene is sampled no more often than this
_FRESH_S = 0.12  # joints that are older than this would pass for a robot that has stopped


class InputSynchronizer:
    def __init__(self) -> None:
        self.timeline = Timeline()
        self.viewer = FramePreprocessor()
        self._take, self._restart_unseen = 0, False
        self._seen_at, self._last_change = -np.inf, 0.0
        self._picture = np.zeros((*LEAST_SIZE[::-1], 3), np.uint8)

    def receive(
        self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool
    ) -> tuple[np.ndarray | None, FrameTime]:
        """The image, None if it cannot be read, and its time. A restart waits for a frame that can."""
        image, when = as_image(image, finite=not depth), self.timeline.place_frame(stamp, arrival)
        if self._restart_unseen:
            when = when._replace(restarted=True)
        self._restart_unseen = when.restarted and image is None
        return image, when

    def missing(self, names: Sequence[str], when: FrameTime, arrival: float) -> Sequence[str]:
        """Those of the joints whose present position is not known."""
        period, behind = self.timeline.sampling(names, when.t)
        overdue = behind > max(_FRESH_S, 2.5 * period) and math.isfinite(behind)
        return names if overdue else self.timeline.stale(names, arrival, _FRESH_S)

    def adds_nothing(self, picture: np.ndarray, when: FrameTime) -> bool:
        """Whether this frame follows the last sample so closely, in time and look, that it needs none."""
        if when.restarted or when.t - self._seen_at >= PERIOD_S:
            return False
        return self._change(picture) <= 1.5 * self._last_change + 0.5

    def _change(self, picture: np.ndarray) -> float:
        return cv2.norm(picture, self._picture, cv2.NORM_L1) / picture.size

    def sample(self, picture: np.ndarray, when: FrameTime, names: Sequence[str]) -> Sample:
        self._take += when.restarted
        follows = not when.restarted and when.t - self._seen_at < 1.5
        view = self.viewer.see(picture, when.t - self._seen_at if follows else np.nan, not names)
        self._seen_at, self._last_change = when.t, self._change(picture) if follows else 0.0
        np.copyto(self._picture, picture)
        positions = self.timeline.positions(names, when.t - AGES) if names else np.empty((len(AGES), 0))
        return Sample(
            when.t, self._take, view, positions[0].copy(), (positions - positions[0]).astype(np.float32)
        )


class JointInput:
    """What the monitor and the learner both take from a robot. Feed everything in order of arrival."""

    _senses: InputSynchronizer

    def add_joints(
        self,
        names: Sequence[str],
        positions: Sequence[float],
        velocities: Sequence[float],
        stamp: float,
        arrival: float,
        source: str = "",
    ) -> None:
        """Take a JointState from the topic `source`. Positions or velocities may be empty."""
        self._senses.timeline.add_joints(names, positions, velocities, stamp, arrival, source)

    def add_odometry(
        self, forward: float, sideways: float, turn: float, stamp: float, arrival: float, source: str = ""
    ) -> None:
        """Take a mobile base's twist, in m/s and rad/s."""
        self._senses.timeline.add_odometry(forward, sideways, turn, stamp, arrival, source)
