"""The work that is done once a frame and shared by every channel: shrink, grey, flow, quality."""

import math
from collections import deque
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.fastest import COUNT, fastest_points
from dense_armor_ros.monitor.model.lighting import CELLS
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.vision.motion.alignment import match_gain
from dense_armor_ros.vision.motion.dense_flow import DenseFlow
from dense_armor_ros.vision.quality.frame_quality import sharpness

LEAST_SIZE = (160, 120)
_WINDOW_S = 0.18  # flow is summed over this long, which evens out noise and cameras that stutter
_STILL_LEVELS = (1.5 + 0.025 * np.arange(256)).astype(np.uint8)  # what noise and flicker do to a grey level
_NO_FLOW, _NO_POINTS = np.zeros((*CELLS[::-1], 2), np.float32), np.zeros((COUNT, 3), np.float32)
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class FrameMeasurements(NamedTuple):
    """What one frame shows."""

    picture: np.ndarray  # RGB uint8 of SIZE
    flow: np.ndarray  # per cell, in picture widths a second
    span: float  # seconds over which `flow` was measured; 0 on a first frame
    step: float  # the longest time between two frames within `span`
    fastest: np.ndarray  # see `fastest_points`; measured only without joints
    contrast: float
    sharpness: float
    repeated: float  # seconds for which the picture has been exactly the same
    grain: float  # share of the pixels that differ from the last frame's


class _Step(NamedTuple):
    seconds: float
    flow: np.ndarray  # in pixels of SIZE
    fine: np.ndarray  # the grey pictures of LEAST_SIZE and SIZE that it started from
    grey: np.ndarray


class FramePreprocessor:
    """Turns RGB uint8 pictures of LEAST_SIZE into measurements."""

    def __init__(self) -> None:
        self._dense_flow = DenseFlow()
        self._steps: deque[_Step] = deque(maxlen=64)
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._repeated = 0.0
        self.last_flow: np.ndarray | None = None  # per pixel of the picture, since the frame before

    def measure(self, image: np.ndarray, interval: float, with_fastest: bool) -> FrameMeasurements:
        """`interval` is the time since the last frame, NaN if this one does not follow from it."""
        picture = cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA)
        fine, grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        steps, last, self._last = self._steps, self._last, (fine, grey)
        quality = _contrast(grey), sharpness(fine, 0.5)
        if last is None or math.isnan(interval):
            steps.clear()
            self._repeated, self.last_flow = 0.0, None
            return FrameMeasurements(picture, _NO_FLOW, 0.0, 0.0, _NO_POINTS, *quality, 0.0, 1.0)
        grain = cv2.countNonZero(cv2.absdiff(fine, last[0])) / fine.size
        self._repeated = 0.0 if grain else self._repeated + interval
        self.last_flow = self._dense_flow.between(match_gain(last[1], grey), grey)
        steps.append(_Step(interval, self.last_flow, *last))
        while (span := sum(step.seconds for step in steps)) - steps[0].seconds >= _WINDOW_S:
            steps.popleft()
        travel = reduce(np.add, (step.flow for step in steps))
        flow = _cell_flow(travel, match_gain(steps[0].grey, grey), grey) * np.float32(1 / (span * SIZE[0]))
        fastest = (
            fastest_points(fine, last[0], match_gain(steps[0].fine, fine), span)
            if with_fastest
            else _NO_POINTS
        )
        longest = max(step.seconds for step in steps)
        return FrameMeasurements(picture, flow, span, longest, fastest, *quality, self._repeated, grain)


def _cell_flow(flow: np.ndarray, before: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Flow is a guess where a surface is blank or has not changed, so those pixels count less."""
    detail = cv2.morphologyEx(np.maximum(before, grey), cv2.MORPH_GRADIENT, _NEIGHBOURHOOD)
    change = cv2.subtract(np.minimum(cv2.absdiff(before, grey), detail), cv2.LUT(grey, _STILL_LEVELS))
    weight = np.minimum(change, 4, dtype=np.float32)
    weighted = cv2.multiply(flow, cv2.merge([weight, weight]))
    total, weights = (cv2.resize(each, CELLS, interpolation=cv2.INTER_AREA) for each in (weighted, weight))
    return total / (weights[..., None] + 0.4)


def _contrast(grey: np.ndarray) -> float:
    """Detail relative to brightness, so that a dimmer lamp leaves it alone and a cloth does not."""
    small = cv2.resize(grey, (SIZE[0] // 2, SIZE[1] // 2), interpolation=cv2.INTER_AREA)
    detail = cv2.norm(small, cv2.blur(small, (5, 5)), cv2.NORM_L2) / math.sqrt(small.size)
    return (detail + 0.05) / (cv2.mean(small)[0] + 20)


def realigned(image: np.ndarray, shift: np.ndarray, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    """`image` with a 2x3 `shift` of the view, in pixels of SIZE, undone."""
    if shift.tolist() == [[1, 0, 0], [0, 1, 0]]:
        return image
    matrix = shift * (1, 1, image.shape[1] / SIZE[0])
    # Interpolating would cost sharpness.
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, image.shape[1::-1], flags=flags, borderMode=border)
