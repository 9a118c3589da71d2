"""Splits keyframes into passes, so that each is judged only by what the others have shown."""

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Columns

FOLDS = 3
_LONGEST_PASS_S = 40.0  # a longer recording is cut up
_MARGIN_S = 2.0  # keyframes this near a cut still show the same as those across it
_FAR = np.float32(1e6)


class Passes:
    """A pass is a recording, or a stretch of a long one. Passes are dealt out to FOLDS folds in turn."""

    def __init__(self, keyframes: Columns, clock: np.ndarray) -> None:
        self._clock, self._segments = clock, keyframes["segment"]
        longest = min(_LONGEST_PASS_S, clock[-1] / (2 * FOLDS)) + 1e-9
        starts = np.flatnonzero(np.diff(self._segments, prepend=-1))
        pieces = []
        for times in np.split(clock, starts[1:]):
            length = times[-1] - times[0] + 1e-6
            pieces.append(((times - times[0]) / length * np.ceil(length / longest)).astype(int))
        cuts = np.diff(np.concatenate(pieces), prepend=0) > 0
        cuts[starts[1:]] = True
        self.numbers = np.cumsum(cuts)
        self.folds = self.numbers % FOLDS

    def exclusion(self, row: int, others: np.ndarray | bool = False) -> np.ndarray:
        """To add to the distances from a keyframe: it bars its own pass, and the rows `others`."""
        near = np.abs(self._clock - self._clock[row]) < min(_MARGIN_S, self._clock[-1] / 8)
        own = (self.numbers == self.numbers[row]) | (near & (self._segments == self._segments[row]))
        return own * _FAR + others * (_FAR / 10)
