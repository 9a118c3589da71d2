"""Tells a re-encoded copy of known work from a robot that does the same work again.

A copy shows the same motion at the same instants, wherever the two recordings overlap. So may a robot that
repeats its program exactly, but its sensor noise is new, and it resembles other passes just as well.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.inputs.transients import thumbnail

# A step is the change from one keyframe to the next. Levels are of 255, in the keyframes' small pictures.
_LONGEST_STEP_S, _JITTER_S = 1.5, 0.15
_MOVING_LEVELS, _LEAST_MOVING_PIXELS = 8, 10
_STILL_LEVELS, _STILL_PIXELS = 6, 9  # across the square in which nothing changes by more
_LEAST_COSINE = 0.98  # of two thumbnails that are worth a closer look
_CANDIDATES = 8
_MOST_MISFIT = 0.6  # of a step's size: strong compression gives up to 0.5, and other passes about 1
_RIVAL_MISFIT = 0.3  # by which another pass may fit worse, and still count as fitting
_MOST_SHIFT, _MOST_MEAN_SHIFT = 0.1, 0.03  # of a step's duration
_PASS_SPACING_S = 2.0  # keyframes that are nearer in time than this belong to one pass
_MOST_RIVALLED = 0.4  # of the matched steps, that one other pass may explain about as well
_LEAST_STEPS, _LEAST_COVERAGE = 8, 0.6  # matched steps, and their share of those in the overlap
_SURE_S, _MOST_MISSED_STEPS = 3.0, 5  # after this long a copy is expected to go on, until so many steps fail
_LIVE_NOISE_LEVELS, _KEPT_NOISE_SHARE = 0.2, 0.5  # a video codec may take most of the noise away
_MOST_DRIFT = 0.05  # seconds a second
_OTHER_NOISE, _SAME_NOISE = 0.04, 0.2  # correlations
_MOST_ALIGNMENTS = 100


class Copy(NamedTuple):
    """A stretch of a segment, and the segment that it is a copy of."""

    segment: int
    start: float
    end: float
    original: int

    def holds(self, sample: Sample) -> bool:
        return sample.segment == self.segment and self.start <= sample.t <= self.end


@dataclass(eq=False)
class _Alignment:
    """The known steps that were seen again at one offset in time."""

    segment: int
    original: int
    began: float
    first_offset: float
    offset: float  # the latest: a video's even frame times drift against a bag's stamps
    rows: set[int] = field(default_factory=set)
    shifts: float = 0.0  # their sum
    rivals: Counter[tuple[int, int]] = field(default_factory=Counter)  # steps, by the pass that has them too
    noise: np.ndarray = field(default_factory=lambda: np.zeros(4))  # see `_noise_sums`

    @property
    def tells_of_copy(self) -> bool:
        product, *squares, pixels = self.noise
        weaker, stronger = sorted(math.sqrt(each / max(pixels, 1)) for each in squares)
        if weaker > _LIVE_NOISE_LEVELS:
            correlation = product / (pixels * weaker * stronger)
            if correlation > _SAME_NOISE:
                return True
            if correlation < _OTHER_NOISE and weaker > _KEPT_NOISE_SHARE * stronger:
                return False
        in_step = abs(self.shifts) < _MOST_MEAN_SHIFT * len(self.rows)
        return in_step and max(self.rivals.values(), default=0) < _MOST_RIVALLED * len(self.rows)


class CopyFinder:
    """Compares one recording with the `known` samples, which are in order within each segment."""

    def __init__(self, known: Iterable[Sample]) -> None:
        samples = list(known)
        self._pictures = [to_gray(each.measurements.picture) for each in samples]
        self._t = np.array([each.t for each in samples])
        self._segments = np.array([each.segment for each in samples])
        self._looks = np.array([_look(each) for each in self._pictures])
        self._ends_step = np.array([self._moved(row) for row in range(len(samples))], bool)
        self._recent: deque[tuple[float, np.ndarray]] = deque()
        self._spans: dict[int, tuple[float, float]] = {}  # of the recording's segments
        self._alignments: list[_Alignment] = []

    def is_copy(self, picture: np.ndarray, segment: int, t: float) -> bool:
        """Take every frame. True only some seconds into a copy: `copies` has its beginning too."""
        if not self._pictures:
            return False
        grey, (start, end) = to_gray(picture), self._spans.get(segment, (t, t))
        self._spans[segment] = min(start, t), max(end, t)
        while self._recent and not 0 < t - self._recent[0][0] <= _LONGEST_STEP_S + _JITTER_S:
            self._recent.popleft()
        self._match(grey, segment, t)
        self._recent.append((t, grey))
        return any(self._goes_on(each, t) for each in self._alignments if each.segment == segment)

    def copies(self) -> list[Copy]:
        """Those in the frames so far."""
        return [copy for each in self._alignments if (copy := self._copy(each))]

    def _moved(self, row: int) -> bool:
        follows = row > 0 and self._segments[row] == self._segments[row - 1]
        if not follows or self._t[row] - self._t[row - 1] > _LONGEST_STEP_S:
            return False
        change = cv2.absdiff(self._pictures[row], self._pictures[row - 1])
        return bool(np.count_nonzero(change > _MOVING_LEVELS) >= _LEAST_MOVING_PIXELS)

    def _match(self, grey: np.ndarray, segment: int, t: float) -> None:
        """Note it if the frame ends the same step as the most similar keyframe."""
        cosines = self._looks @ _look(grey)
        similar = np.flatnonzero(cosines > _LEAST_COSINE)
        near = similar[np.argsort(-cosines[similar])[:_CANDIDATES]].tolist()
        distances = {row: _distance(grey, self._pictures[row]) for row in near}
        row = min(distances, key=distances.__getitem__, default=0)
        if not near or not self._ends_step[row]:
            return
        before, after = self._pictures[row - 1 : row + 1]
        began = t - (self._t[row] - self._t[row - 1])
        earlier = [picture for when, picture in self._recent if abs(when - began) < _JITTER_S]
        if not earlier:
            return
        nearest = min(earlier, key=lambda picture: _distance(picture, before))
        known, seen = np.array([before, after], np.float32), np.array([nearest, grey], np.float32)
        misfit, shift = _step_errors(known, seen)
        if misfit > _MOST_MISFIT or abs(shift) > _MOST_SHIFT:
            return
        alignment = self._alignment(segment, int(self._segments[row]), t, t - self._t[row])
        if row not in alignment.rows:
            alignment.rows.add(row)
            alignment.shifts += shift
            alignment.noise += _noise_sums(known[1] - known[0], seen[1] - seen[0])
            alike = distances[row] + _RIVAL_MISFIT**2 * _distance(before, after)
            passes = {
                (self._segments[other], round((self._t[other] - self._t[row]) / _PASS_SPACING_S))
                for other in near
                if distances[other] < alike
            }
            alignment.rivals.update(passes - {(alignment.original, 0)})

    def _alignment(self, segment: int, original: int, t: float, offset: float) -> _Alignment:
        for each in self._alignments:
            drifted = abs(each.first_offset - offset) > _JITTER_S + _MOST_DRIFT * (t - each.began)
            near = abs(each.offset - offset) < _JITTER_S and not drifted
            if near and (each.segment, each.original) == (segment, original):
                each.offset = offset
                return each
        if len(self._alignments) == _MOST_ALIGNMENTS:
            self._alignments.remove(min(self._alignments, key=lambda each: len(each.rows)))
        self._alignments.append(_Alignment(segment, original, t, offset, offset))
        return self._alignments[-1]

    def _copy(self, alignment: _Alignment) -> Copy | None:
        if len(alignment.rows) < _LEAST_STEPS or not alignment.tells_of_copy:
            return None
        (start, end), own = self._spans[alignment.segment], self._segments == alignment.original
        overlap = own & (self._t > start - alignment.first_offset) & (self._t <= end - alignment.offset)
        if len(alignment.rows) < _LEAST_COVERAGE * np.count_nonzero(overlap & self._ends_step):
            return None
        start = max(start, self._t[own][0] + alignment.first_offset - _JITTER_S)
        end = min(end, self._t[own][-1] + alignment.offset + _JITTER_S)
        return Copy(alignment.segment, start, end, alignment.original)

    def _goes_on(self, alignment: _Alignment, t: float) -> bool:
        if not (copy := self._copy(alignment)) or not copy.start + _SURE_S <= t <= copy.end:
            return False
        since = slice(max(alignment.rows) + 1, None)
        due = (self._segments[since] == alignment.original) & (self._t[since] < t - alignment.offset)
        return bool(np.count_nonzero(due & self._ends_step[since]) < _MOST_MISSED_STEPS)


def _look(grey: np.ndarray) -> np.ndarray:
    small = thumbnail(grey).astype(np.float32).ravel()
    small -= small.mean()
    return small / (np.linalg.norm(small) + 1e-6)


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    """The variance of the difference: codecs shift the levels a little."""
    return float(cv2.meanStdDev(cv2.subtract(one, other, dtype=cv2.CV_16S))[1][0, 0]) ** 2


def _step_errors(known: np.ndarray, seen: np.ndarray) -> tuple[float, float]:
    """By what shares of the known pair's change the seen pair changes otherwise, and comes later."""
    moving, errors = np.abs(known[1] - known[0]) > _MOVING_LEVELS, seen - known
    step, (first, second) = (known[1] - known[0])[moving], (errors - errors.mean())[:, moving]
    misfit = np.linalg.norm(second - first) / np.linalg.norm(step)
    shift = (first + second) / 2 @ step / (step @ step)
    return float(misfit), float(shift)


def _noise_sums(known: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Of two changes where nothing moves: the sums of their product and squares, and the pixels."""
    changed = (np.maximum(np.abs(known), np.abs(seen)) > _STILL_LEVELS).astype(np.uint8)
    still = cv2.dilate(changed, np.ones((_STILL_PIXELS, _STILL_PIXELS), np.uint8)) == 0
    if still.mean() < 0.5:  # the camera moves, and faint texture would pass for noise
        return np.zeros(4)
    one, other = ((each - cv2.blur(each, (3, 3)))[still] for each in (known, seen))
    return np.array([one @ other, one @ one, other @ other, len(one)])
