"""The real video that everything is timed on."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from dense_armor_ros import VideoFileStream

_GRAIN_SHIFTS = 1_000_003


def real_frames(data: Path, size: tuple[int, int], count: int) -> list[np.ndarray]:
    """The first frames of PETS 2009 S2L1, as RGB uint8."""
    stream = VideoFileStream(
        data / "pets09" / "vtest.avi", size=size, gray=False, dtype="uint8", max_frames=count
    )
    return [frame.array for frame in stream]


def with_grain(frame: np.ndarray, number: int) -> np.ndarray:
    """With a sensor's noise, other for each `number`, since learning leaves out exact copies."""
    start = number * 101 % _GRAIN_SHIFTS
    return cv2.add(frame, _grain(frame.size)[start : start + frame.size].reshape(frame.shape))


@cache
def _grain(values: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 3, values + _GRAIN_SHIFTS, np.uint8)
