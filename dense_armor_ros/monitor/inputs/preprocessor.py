"""The work that is done once a frame and shared by every channel: shrink, grey, flow, quality."""

import math
from collections import deque
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import (
    CELLS,
    SPAN_S,
    Levelled,
    cell_motion,
    flow_between,
    levelled,
    look_of,
)
from dense_armor_ros.monitor.inputs.fastest import COUNT, fastest_points
from dense_armor_ros.monitor.inputs.repeats import RepeatMeter
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.vision.motion.alignment import match_gain
from dense_armor_ros.vision.quality.frame_quality import sharpness
from dense_armor_ros.vision.shrink import half

LEAST_SIZE = (160, 120)
_NO_FLOW, _NO_DETAIL = np.zeros((*CELLS[::-1], 2), np.float32), np.zeros((*CELLS[::-1], 3), np.float16)
_NO_POINTS = np.zeros((COUNT, 3), np.float32)


class FrameMeasurements(NamedTuple):
    """What one frame shows."""

    picture: np.ndarray  # RGB uint8 of PICTURE_SIZE
    look: np.ndarray  # see `look_of`
    flow: np.ndarray  # per cell, in picture widths a second
    detail: np.ndarray  # per cell; see `cell_motion`
    span: float  # seconds over which `flow` was measured; 0 on a first frame
    step: float  # the longest time between two frames within `span`
    fastest: np.ndarray  # see `fastest_points`; measured only without joints
    contrast: float
    sharpness: float
    repeated: float  # seconds for which every picture has equalled one of the last few
    grain: float  # see `RepeatMeter`


class _Step(NamedTuple):
    seconds: float
    flow: np.ndarray  # in pixels of PICTURE_SIZE
    fine: np.ndarray  # the grey picture of LEAST_SIZE, and the small one, that it started from
    small: Levelled


class FramePreprocessor:
    """Turns RGB uint8 pictures of LEAST_SIZE into measurements."""

    def __init__(self) -> None:
        self._steps: deque[_Step] = deque(maxlen=64)
        self._last: tuple[np.ndarray, Levelled] | None = None
        self._repeats = RepeatMeter()
        self.last_flow: np.ndarray | None = None  # per pixel of the picture, since the frame before

    def measure(
        self, image: np.ndarray, interval: float, with_fastest: bool, least_span: float = SPAN_S
    ) -> FrameMeasurements:
        """`interval` is the time since the last frame, NaN if this one does not follow from it."""
        picture = half(image)
        fine, grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        small = levelled(grey)
        steps, last, self._last = self._steps, self._last, (fine, small)
        flow, detail, span, fastest = _NO_FLOW, _NO_DETAIL, 0.0, _NO_POINTS
        if last is None or math.isnan(interval):
            steps.clear()
            self._repeats, self.last_flow = RepeatMeter(), None
        else:
            self.last_flow = flow_between(last[1], small)
            steps.append(_Step(interval, self.last_flow, *last))
            while (span := sum(step.seconds for step in steps)) - steps[0].seconds >= least_span:
                steps.popleft()
            flow, detail = cell_motion(steps[0].small, small, reduce(np.add, (s.flow for s in steps)), span)
            if with_fastest:
                fastest = fastest_points(fine, last[0], match_gain(steps[0].fine, fine), span)
        quality = relative_contrast(grey), sharpness(fine, 0.5), *self._repeats.measure(fine, interval)
        longest = max((step.seconds for step in steps), default=0.0)
        return FrameMeasurements(picture, look_of(small), flow, detail, span, longest, fastest, *quality)


def relative_contrast(grey: np.ndarray) -> float:
    """Detail relative to brightness, so that a dimmer lamp leaves it alone and a cloth does not."""
    small = half(grey)
    detail = cv2.norm(small, cv2.blur(small, (5, 5)), cv2.NORM_L2) / math.sqrt(small.size)
    return (detail + 0.05) / (cv2.mean(small)[0] + 20)


def realigned(image: np.ndarray, shift: np.ndarray, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    """`image` with a 2x3 `shift` of the view, in pixels of PICTURE_SIZE, undone."""
    if shift.tolist() == [[1, 0, 0], [0, 1, 0]]:
        return image
    matrix = shift * (1, 1, image.shape[1] / PICTURE_SIZE[0])
    # Interpolating would cost sharpness.
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, image.shape[1::-1], flags=flags, borderMode=border)
