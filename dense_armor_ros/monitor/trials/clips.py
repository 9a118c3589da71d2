"""Draws the moments of normal work at which faults are to begin, in fixed memory."""

import heapq
from collections import deque
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import CellMotion
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.appearance.history import FrameHistory
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import ObservationModel, Timing, watched_cells
from dense_armor_ros.monitor.trials.record import DEADLINE_S
from dense_armor_ros.sync.joint_window import velocity_at

_MOST_CLIPS = 160
_LEAD_S = 0.75  # of normal work before an onset, which fills the picture history
_APART_S = 0.3  # between onsets
_SLACK_S = 0.01
_BRISK_SHARE = 0.25  # of the clips
_MOTION_S = 0.5  # after the onset, over which the motion counts


class PreparedModel(NamedTuple):
    """What judges a frame. Neither part has learned from it."""

    model: Model
    observation: ObservationModel


class JudgedFrame(NamedTuple):
    """A frame of normal work, with all that is needed to judge it again."""

    sample: Sample
    timing: Timing
    camera_motion: np.ndarray | None  # see `FrameHistory.add`
    detector: PreparedModel
    exclusion: np.ndarray | float = 0.0
    may_lead: bool = True  # whether a fault may begin just after it


class TrialClip(NamedTuple):
    lead: list[JudgedFrame]
    frames: list[JudgedFrame]  # from the onset to the deadline
    lead_row: int  # the number of the lead's last frame

    @property
    def detector(self) -> PreparedModel:
        return self.frames[0].detector

    @property
    def samples(self) -> list[Sample]:
        return [each.sample for each in self.frames]

    @property
    def times(self) -> np.ndarray:
        """Of `frames`, since the onset."""
        return np.array([each.t for each in self.samples]) - self.frames[0].sample.t

    def thinned(self, period: float) -> "TrialClip":
        """With `frames` at least so many seconds apart, counted back from the deadline."""
        kept = self.frames[-1:]
        for frame in reversed(self.frames[1:-1]):
            if min(kept[0].sample.t - frame.sample.t, frame.sample.t - self.frames[0].sample.t) >= period:
                kept.insert(0, frame)
        return self._replace(frames=self.frames[:1] + kept) if len(self.frames) > 1 else self

    def history(self) -> FrameHistory:
        """As it was before the lead's last frame."""
        history = FrameHistory()
        for frame in self.lead[:-1]:
            history.triple(frame.sample.t, frame.sample.measurements.picture)
            history.add(frame.sample.t, frame.sample.measurements.picture, frame.camera_motion)
        return history


class ClipReservoir:
    """A uniform sample of all clips: each draws a number, and the highest stay."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._drawn: list[tuple[float, TrialClip]] = []
        self._recent: deque[JudgedFrame] = deque()
        self._onset_at = -np.inf

    @property
    def clips(self) -> list[TrialClip]:
        """In random order."""
        return [clip for _, clip in sorted(self._drawn, key=lambda pair: pair[0])]

    def copy(self) -> "ClipReservoir":
        other = ClipReservoir(self._rng)
        other._drawn = self._drawn.copy()
        return other

    def add(self, frame: JudgedFrame, row: int, follows: bool) -> None:
        recent, t = self._recent, frame.sample.t
        if not follows:
            recent.clear()
            self._onset_at = -np.inf
        recent.append(frame)
        first = sum(t - each.sample.t >= DEADLINE_S - _SLACK_S for each in recent) - 1
        onset = recent[max(first, 0)].sample.t
        while first > 1 and onset - recent[2].sample.t >= _LEAD_S:
            recent.popleft()
            first -= 1
        if onset - recent[0].sample.t >= _LEAD_S and onset - self._onset_at >= _APART_S:
            self._onset_at, frames = onset, list(recent)
            if not all(each.may_lead for each in frames[:first]):
                return
            timely = [each for each in frames[first:] if each.sample.t - onset <= DEADLINE_S + _SLACK_S]
            clip = TrialClip(frames[:first], timely, row - len(frames) + first)
            keep = heapq.heappush if len(self._drawn) < _MOST_CLIPS else heapq.heappushpop
            keep(self._drawn, (self._rng.random(), clip))


def brisk(clips: list[TrialClip]) -> list[TrialClip]:
    """The quarter in which both the joints and the picture move most, in their order."""
    if not clips:
        return []
    ranks = np.array([_speeds(clip) for clip in clips]).argsort(axis=0).argsort(axis=0).min(axis=1)
    least = np.quantile(ranks, 1 - _BRISK_SHARE)
    return [clip for clip, rank in zip(clips, ranks, strict=True) if rank >= least]


def _speeds(clip: TrialClip) -> tuple[float, float]:
    frame = clip.frames[min(int(clip.times.searchsorted(_MOTION_S)), len(clip.frames) - 1)]
    cells, joints = watched_cells(clip.detector.observation.watched), clip.detector.model.mount.joints
    seen = [
        CellMotion.of(each.sample.measurements._asdict(), cells).amount for each in (clip.frames[0], frame)
    ]
    velocity = velocity_at(frame.sample.joint_window, frame.timing.lag, _MOTION_S)
    if joints and joints.jacobian and velocity.size:
        velocity = velocity * joints.moves_view
    return float(np.linalg.norm(velocity)), float(np.mean(seen))
