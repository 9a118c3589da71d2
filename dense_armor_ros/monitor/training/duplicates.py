"""Tells frames that learning has had before. A twin would explain each too well, and leave no margin."""

import math
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Sample

_MOST_KNOWN = 20_000
_GAP_S = 0.5  # not every frame is known, so a copy goes on for this long after a match
_JITTER_S = 0.05


class DuplicateFinder:
    """A copy is two different pictures that are known to the bit, the same time apart as before."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[int, float]] = {}  # segment and time, by picture
        self._previous = b""
        self._match = (-1, -math.inf, math.nan)  # the last one's segment, time, and time since its original
        self._copying = False

    @property
    def full(self) -> bool:
        return len(self._known) > _MOST_KNOWN

    def reset(self, keyframes: Iterable[Sample]) -> None:
        """Know only these."""
        self._known = {}
        for sample in keyframes:
            self.remember(sample)

    def remember(self, sample: Sample) -> None:
        self._known.setdefault(_digest(sample.measurements.picture), (sample.segment, sample.t))

    def is_copy(self, picture: np.ndarray, segment: int, t: float, noisy: bool) -> bool:
        """Take every frame. Within a segment only a `noisy` camera cannot repeat its work to the bit."""
        digest, (last_segment, last_t, last_offset) = _digest(picture), self._match
        follows = segment == last_segment and t - last_t <= _GAP_S
        repeat, self._previous = digest == self._previous, digest
        self._copying &= follows
        origin = self._known.get(digest)
        if repeat and follows:
            self._match = segment, t, last_offset
        elif origin and not repeat and (origin[0] != segment or noisy):
            self._copying |= follows and abs(t - origin[1] - last_offset) < _JITTER_S
            self._match = segment, t, t - origin[1]
        return self._copying


def _digest(picture: np.ndarray) -> bytes:
    return blake2b(picture.tobytes(), digest_size=8).digest()
