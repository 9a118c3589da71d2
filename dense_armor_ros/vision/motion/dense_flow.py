"""Optical flow at every pixel, by OpenCV's Dense Inverse Search."""

import threading
from functools import lru_cache

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.shrink import small_gray

_LEAST_SIDE = 16  # the search fails on pictures that hold less than two of its patches


class DenseFlow(FrameTransformer):
    """Arrays `u`, `v` and `magnitude` of the frame's size: pixels moved since the last frame learned.

    The default solves on a picture of 80 pixels or a quarter of the frame, whichever is larger, so small
    objects blur into their surroundings. `accurate` solves at full size and refines. `max_side` sets the
    longest side solved on. The flow of a blank surface is a guess.

    >>> scene = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (120, 200), np.uint8), None, 2)
    >>> flow = DenseFlow().learn_one(scene[:, 8:168]).transform_one(scene[:, :160])
    >>> flow["u"].shape, round(float(np.median(flow["u"])), 1)
    ((120, 160), 8.0)
    """

    def __init__(self, accurate: bool = False, max_side: int | None = None) -> None:
        if max_side is not None and max_side < _LEAST_SIDE:
            raise InputError(f"max_side is {max_side}: give at least {_LEAST_SIDE} pixels")
        self.accurate = accurate
        self.max_side = max_side
        self._restart()

    def between(self, previous: np.ndarray, current: np.ndarray) -> np.ndarray:
        """The (h, w, 2) float32 flow between two grey uint8 pictures, at the pixels of the first."""
        size = (current.shape[1], current.shape[0])
        flow = self._solve(self._shrunk(previous), self._shrunk(current), size)
        return flow if flow.shape[:2] == current.shape else cv2.resize(flow, size)

    def _shrunk(self, image: np.ndarray) -> np.ndarray:
        longest = max(image.shape[:2])
        small = small_gray(image, self.max_side or (longest if self.accurate else max(80, longest // 4)))
        if min(small.shape) >= _LEAST_SIDE:
            return small
        return cv2.resize(small, (max(small.shape[1], _LEAST_SIDE), max(small.shape[0], _LEAST_SIDE)))

    def _solve(self, previous: np.ndarray, current: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The flow of two shrunk pictures, in pixels of a frame of `size`."""
        search = _search(self.accurate, current.shape, threading.get_ident())
        flow = search.calc(previous, current, None)  # type: ignore[call-overload]
        across, down = size[0] / current.shape[1], size[1] / current.shape[0]
        if across != 1:
            flow *= across
        if down != across:
            flow[..., 1] *= down / across
        return flow

    def _compute(self, image: np.ndarray, t: float | None) -> tuple:
        # The flow itself is left to _output, so that learning alone costs next to nothing.
        return self._previous, self._shrunk(image), (image.shape[1], image.shape[0])

    def _output(self, work: tuple) -> dict[str, np.ndarray]:
        previous, current, size = work
        if previous is None:
            return _no_flow(size[::-1])
        u, v = (cv2.resize(part, size) for part in cv2.split(self._solve(previous, current, size)))
        return {"u": u, "v": v, "magnitude": cv2.magnitude(u, v)}

    def _learn(self, image: np.ndarray, t: float | None, work: tuple) -> None:
        self._previous = work[1]

    def _restart(self) -> None:
        self._previous = None

    def _blank(self) -> dict[str, np.ndarray]:
        return _no_flow((self.shape_ or (0, 0))[:2])


@lru_cache(maxsize=4)
def _search(accurate: bool, shape: tuple[int, ...], thread: int) -> "cv2.DISOpticalFlow":
    """A solver keeps its buffers, so each shape and thread has its own. It cannot be copied or pickled."""
    search = cv2.DISOpticalFlow.create(
        cv2.DISOPTICAL_FLOW_PRESET_MEDIUM if accurate else cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST
    )
    search.setFinestScale(0)
    search.setPatchStride(4 if accurate else 6)
    if not accurate:
        search.setGradientDescentIterations(8)
    return search


def _no_flow(shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    return {name: np.zeros(shape, np.float32) for name in ("u", "v", "magnitude")}
