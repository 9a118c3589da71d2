"""The contract of every component that reads frames, written once."""

import copy
import math
from abc import abstractmethod
from typing import Any, TypeVar

import numpy as np

from dense_armor_ros.frames.frame import as_image, unwrap
from dense_armor_ros.learning.base import Detector, Estimator, Transformer

Self = TypeVar("Self", bound="FrameEstimator")


class FrameEstimator(Estimator):
    """Subclasses write `_compute`, `_learn` and `_restart`, and never see a bad frame.

    Their `image` is contiguous, (h, w) or (h, w, channels), at least 2x2, and uint8, uint16 or float32.
    It may be the caller's own buffer: they copy what they keep.
    """

    #: False lets NaN and infinite pixels through, as depth images need.
    needs_finite = True
    #: The shape of the last frame learned.
    shape_: tuple[int, ...] | None = None

    _read_pixels: bytearray | None = None
    _read_key: tuple | None = None
    _read_work: Any = None
    _read_image: Any = None
    _was_copied = False  # whether `_read_pixels` holds the frame that is being learned

    @abstractmethod
    def _compute(self, image: np.ndarray, t: float | None) -> Any:
        """All the work on one frame that reading and learning share. Changes no later result."""

    def _learn(self, image: np.ndarray, t: float | None, work: Any) -> None:
        """Update the history from a frame and what `_compute` made of it."""

    def _restart(self) -> None:
        """Drop the history, as the size has changed. Assigns new objects; never clears one in place."""

    def learn_one(self: Self, x: Any, y: Any = None, t: float | None = None) -> Self:
        self._work(x, t, learning=True)
        return self

    def _work(self, x: Any, t: float | None, learning: bool) -> Any:
        """What `_compute` makes of `x`, or None with `skipped_` set."""
        pixels, t = unwrap(x, t)
        was_read = learning and self._was_read(pixels, t)
        image = pixels if was_read else as_image(pixels, self.needs_finite)
        if image is None:
            self._skip(pixels, t, learning)
            return None
        self.skipped_ = False
        resized = self.shape_ is not None and image.shape != self.shape_
        if not learning:
            reader = copy.copy(self) if resized else self
            if resized:
                reader._restart()
            work = reader._compute(image, t)
            self._remember(image, t, work)
            return work
        was_read = was_read or (image is not pixels and self._was_read(image, t))
        if resized:
            self._restart()
        work = self._read_work if was_read else self._compute(image, t)
        self._read_key = self._read_work = self._read_image = None
        self._was_copied = was_read
        self._learn(image, t, work)
        self.shape_ = image.shape
        return work

    def _remember(self, image: np.ndarray, t: float | None, work: Any) -> None:
        # The pixels themselves are kept, because a caller may refill the same buffer before learning it.
        if self._read_pixels is None or len(self._read_pixels) != image.nbytes:
            self._read_pixels = bytearray(image.nbytes)
        memoryview(self._read_pixels)[:] = image.data.cast("B")
        self._read_key, self._read_work, self._read_image = (image.shape, image.dtype, t), work, image

    def _own_copy(self, image: np.ndarray, spare: np.ndarray | None) -> np.ndarray:
        """In `_learn`: the frame, to keep. The last such copy is the `spare`, whose memory is used again."""
        owner = None if spare is None else spare.base
        room = owner if isinstance(owner, bytearray) and len(owner) == image.nbytes else None
        if self._was_copied:
            room, self._read_pixels = self._read_pixels, room
        else:
            room = room or bytearray(image.nbytes)
            memoryview(room)[:] = image.data.cast("B")
        return np.ndarray(image.shape, image.dtype, room)

    def _was_read(self, pixels: Any, t: float | None) -> bool:
        return (
            type(pixels) is np.ndarray
            and self._read_key == (pixels.shape, pixels.dtype, t)
            and pixels.flags.c_contiguous
            and self._read_pixels == pixels.data
            # The work may be a view of the array that was read, so that too must be as it was.
            and (pixels is self._read_image or self._read_pixels == self._read_image.data)
        )


class FrameTransformer(FrameEstimator, Transformer):
    @abstractmethod
    def _blank(self) -> Any:
        """The reading of a bad frame: `Named.blank(names)`, a zero image, no tracks."""

    def _output(self, work: Any) -> Any:
        """The reading. The caller may write on it, so it shares no array that `_learn` uses."""
        return work

    def transform_one(self, x: Any, t: float | None = None) -> Any:
        work = self._work(x, t, learning=False)
        return self._blank() if self.skipped_ else self._output(work)

    def update(self, x: Any, t: float | None = None) -> Any:
        work = self._work(x, t, learning=True)
        return self._blank() if self.skipped_ else self._output(work)


class FrameDetector(FrameEstimator, Detector):
    def _score(self, work: Any) -> float:
        """The score, from `work` alone; NaN before any learning."""
        return float(work)

    def score_one(self, x: Any, t: float | None = None) -> float:
        work = self._work(x, t, learning=False)
        return math.nan if self.skipped_ else self._score(work)

    def update(self, x: Any, t: float | None = None) -> float:
        work = self._work(x, t, learning=True)
        return math.nan if self.skipped_ else self._score(work)
