"""Turns arriving frames and joints into samples, the same way for learning and for watching."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image
from dense_armor_ros.monitor.inputs.alternation import AlternationFilter
from dense_armor_ros.monitor.inputs.cell_motion import SPAN_S
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE, FramePreprocessor
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.sync.joint_window import AGES
from dense_armor_ros.sync.timeline import FrameTime, Timeline
from dense_armor_ros.sync.turns import TurnAligner

PERIOD_S = 0.055  # a calm scene is sampled no more often than this
COARSE_S = 0.4  # joints that come less often than this, or with longer gaps, hide the motion between
_FOLLOWS_S = 1.5  # flow is measured between frames up to this far apart
_FRESH_S = 0.12  # joints that are older than this would pass for a robot that has stopped


class OtherJoints(InputError):
    """The joints that arrive are not those that are wanted."""


class InputFrame(NamedTuple):
    """A readable image, placed in time."""

    image: np.ndarray
    depth: bool
    when: FrameTime
    arrival: float


class JointStatus(NamedTuple):
    """How the joints that a model relies on stand at a frame."""

    heard: bool  # their present positions are known
    lost: bool  # they have stopped, or contradict each other
    period: float  # seconds between their messages
    behind: float  # seconds from the newest of them to the frame


class InputSynchronizer:
    def __init__(self) -> None:
        self.timeline = Timeline()
        self.joints_pending = False  # see `Monitor.await_joints`
        self.preprocessor = FramePreprocessor()
        self.alternation = AlternationFilter(self.timeline.note)
        self.turns = TurnAligner()  # whoever samples gives it the poses that it knows
        self._segment, self._restart_unseen = 0, False
        self._seen_at, self._last_change = -np.inf, 0.0
        self._picture = np.zeros((*LEAST_SIZE[::-1], 3), np.uint8)

    def receive(
        self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool
    ) -> tuple[InputFrame | None, int]:
        """The frame, None if it cannot be read, and how many were lost. A restart waits for one that can."""
        image, when = as_image(image, finite=not depth), self.timeline.place_frame(stamp, arrival)
        if self._restart_unseen:
            when = when._replace(restarted=True)
        self._restart_unseen = when.restarted and image is None
        return (
            (None, when.lost + 1) if image is None else (InputFrame(image, depth, when, arrival), when.lost)
        )

    def joint_status(
        self, names: Sequence[str], frame: InputFrame, since: float, timeout: float
    ) -> JointStatus:
        """Of joints awaited `since` an arrival time. Raises OtherJoints if only others come."""
        timeline, when = self.timeline, frame.when
        lost = not set(names).isdisjoint(timeline.conflicts)
        heard = not (when.restarted or lost or self.missing(names, when, frame.arrival))
        if names and not (heard or lost) and frame.arrival - since >= timeout:
            if timeline.names and set(names).isdisjoint(timeline.names):
                raise OtherJoints(
                    f"the joints are {', '.join(timeline.names)}, and the model learned {', '.join(names)}: "
                    "choose the other joint topic, or learn anew"
                )
            if stale := timeline.stale(names, frame.arrival, timeout):
                timeline.note(f"the model needs the joints {', '.join(stale)}, which do not arrive")
            lost = bool(stale)
        return JointStatus(heard, lost, *timeline.sampling(names, when.t))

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
        self._segment += when.restarted
        follows = not when.restarted and when.t - self._seen_at < _FOLLOWS_S
        # Slow joints tell only how far they went between two messages, so the flow must cover as much.
        period = self.timeline.sampling(names, when.t)[0]
        span = max(SPAN_S, 0.9 * period) if period <= COARSE_S else SPAN_S
        measurements = self.preprocessor.measure(
            picture, when.t - self._seen_at if follows else np.nan, not names, span
        )
        self._seen_at, self._last_change = when.t, self._change(picture) if follows else 0.0
        np.copyto(self._picture, picture)
        positions = self.timeline.positions(names, when.t - AGES) if names else np.empty((len(AGES), 0))
        return Sample(
            when.t,
            self._segment,
            measurements,
            self.turns.aligned(names, positions[0], self.timeline.note),
            (positions - positions[0]).astype(np.float32),
        )


class JointInput:
    """What the monitor and the learner both take from a robot. Feed everything in order of arrival."""

    _inputs: InputSynchronizer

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
        self._inputs.timeline.add_joints(names, positions, velocities, stamp, arrival, source)

    def add_odometry(
        self, forward: float, sideways: float, turn: float, stamp: float, arrival: float, source: str = ""
    ) -> None:
        """Take a mobile base's twist, in m/s and rad/s."""
        self._inputs.timeline.add_odometry(forward, sideways, turn, stamp, arrival, source)
