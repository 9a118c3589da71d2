"""Statistics of the last few frames."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import gray_float, to_gray
from dense_armor_ros.learning.named import Named
from dense_armor_ros.vision.base import FrameTransformer

_NAMES = ("frames", "mean", "deviation", "motion", "motion_median", "motion_high")
_SAMPLE = 1200  # pixels that the named values are taken on


class _WindowFrame(NamedTuple):
    t: float
    gray: np.ndarray
    sample: np.ndarray
    motion: float  # since the entry before


class FrameWindow(FrameTransformer):
    """The last `n` frames, in grey with white at 1; with `seconds`, only those that are younger.

    Reading gives named values for the window that ends with that frame, on a grid of about 1200 pixels:
    `frames`, `mean`, `deviation` (over time), and the mean, median and 90th percentile of the `motion`
    between frames. The methods give whole pictures of the frames learned.

    >>> window = FrameWindow(n=3)
    >>> for level in (0.9, 0.1, 0.2, 0.6):
    ...     values = window.update(np.full((4, 4), level, np.float32))
    >>> [round(values[name], 2) for name in ("mean", "deviation", "motion")]
    [0.3, 0.22, 0.25]
    >>> round(float(window.quantile(0.5)[0, 0]), 2)
    0.2
    """

    def __init__(self, n: int | None = None, seconds: float | None = None) -> None:
        self.n = (30 if seconds is None else 1000) if n is None else n
        if self.n < 1 or not (seconds is None or seconds > 0):
            raise InputError(f"n is {n} and seconds {seconds}: give at least one frame, and a time above 0")
        self.seconds = seconds
        self._restart()

    def __len__(self) -> int:
        return len(self._entries)

    def mean(self) -> np.ndarray:
        return self._stack().mean(axis=0)

    def deviation(self) -> np.ndarray:
        return self._stack().std(axis=0)

    def motion(self) -> np.ndarray:
        """The mean absolute difference between neighbouring frames."""
        return np.abs(np.diff(self._stack(), axis=0)).sum(axis=0) / max(len(self) - 1, 1)

    def quantile(self, q: float) -> np.ndarray:
        """At 0.5, the view without whatever passed through it."""
        return np.quantile(self._stack(), q, axis=0).astype(np.float32)

    def _stack(self) -> np.ndarray:
        if not self._entries:
            raise InputError("the window is empty: learn a frame first")
        return np.stack([gray_float(each.gray) for each in self._entries])

    def _compute(self, image: np.ndarray, t: float | None) -> tuple[_WindowFrame, ...]:
        kept = self._entries[max(len(self._entries) + 1 - self.n, 0) :]
        if self.seconds is not None:
            if t is None:
                raise InputError("a window in seconds needs each frame's time: pass a Frame, or t")
            kept = tuple(each for each in kept if 0 <= t - each.t < self.seconds - 1e-9)
        gray = to_gray(image)
        step = math.ceil(math.sqrt(gray.size / _SAMPLE))
        sample = gray_float(
            gray[step // 2 :: step, step // 2 :: step] if step < min(gray.shape) else gray
        ).flatten()
        motion = cv2.norm(sample, kept[-1].sample, cv2.NORM_L1) / sample.size if kept else 0.0
        return (*kept, _WindowFrame(t or 0.0, gray.copy() if gray is image else gray, sample, motion))

    def _output(self, work: tuple[_WindowFrame, ...]) -> Named:
        samples = np.array([each.sample for each in work])
        means = samples.sum(axis=0) / len(work)
        samples -= means
        deviation = math.sqrt(float(np.vdot(samples, samples)) / samples.size)
        motions = sorted(each.motion for each in work[1:]) or [0.0]
        middle, high = (motions[round(q * (len(motions) - 1))] for q in (0.5, 0.9))
        mean, motion = float(means.sum()) / means.size, sum(motions) / len(motions)
        return Named(_NAMES, (len(work), mean, deviation, motion, middle, high))

    def _learn(self, image: np.ndarray, t: float | None, work: tuple[_WindowFrame, ...]) -> None:
        self._entries = work

    def _restart(self) -> None:
        self._entries = ()

    def _blank(self) -> Named:
        return Named.blank(_NAMES)
