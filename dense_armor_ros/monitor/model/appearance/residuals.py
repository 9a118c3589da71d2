"""Differences between packed pictures that light and a pixel's shift leave alone."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.log_colour import (
    BLUE_YELLOW,
    CHROMA,
    LUMA,
    NEUTRAL,
    PACKED_SHAPE,
    RED_GREEN,
    is_grey,
)

_MOST_OFFSET = np.array([100, 35, 45], np.int16)  # log levels: beyond these it is no longer the light
_INDEX = np.arange(np.prod(PACKED_SHAPE)).reshape(PACKED_SHAPE)
_PROBES = np.array([_INDEX[LUMA][2::6, 2::6], _INDEX[RED_GREEN][1::3, 1::3], _INDEX[BLUE_YELLOW][1::3, 1::3]])
_PROBES = _PROBES.reshape(3, -1)
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class Residuals(NamedTuple):
    """Each is a stack of packed pictures, one for each that was compared."""

    beyond: np.ndarray  # how far the last picture lies outside the range within a pixel, in this one
    edges: np.ndarray  # that range


def match_light(stack: np.ndarray) -> np.ndarray:
    """Bring packed pictures to the last one's exposure and white balance, or to grey, in place.

    Gives the (pictures, 3) offsets.
    """
    if is_grey(stack[-1]):
        stack[CHROMA] = NEUTRAL
    probes = stack.reshape(len(stack), -1).take(_PROBES, axis=1).astype(np.int16)
    offsets = np.sort(probes[-1] - probes)[..., _PROBES.shape[1] // 2]
    offsets = np.minimum(np.maximum(offsets, -_MOST_OFFSET), _MOST_OFFSET)
    for picture, own in zip(stack, offsets.tolist(), strict=True):
        for part, offset in zip((LUMA, RED_GREEN, BLUE_YELLOW), own, strict=True):
            if offset:
                plane = picture[part]
                cv2.add(plane, float(offset), plane)  # type: ignore[call-overload]
    return offsets


def residuals(stack: np.ndarray) -> Residuals:
    """Of the last of these packed pictures against each."""
    flat = stack.reshape(-1, PACKED_SHAPE[1])
    low, high = (step(flat, _NEIGHBOURHOOD).reshape(stack.shape) for step in (cv2.erode, cv2.dilate))
    beyond = np.maximum(low, stack[-1])
    beyond -= np.minimum(high, stack[-1])
    return Residuals(beyond, high - low)


def by_cell(differences: np.ndarray) -> np.ndarray:
    """uint8 (pictures, rows, columns) at GRID_SIZE: the sum of a stack's three colours."""
    luma = differences[LUMA].reshape(-1, PACKED_SHAPE[1])
    width = PACKED_SHAPE[1] // 2
    small = cv2.resize(luma, (width, len(luma) // 2), interpolation=cv2.INTER_AREA)
    chroma = cv2.add(differences[RED_GREEN].reshape(-1, width), differences[BLUE_YELLOW].reshape(-1, width))
    return cv2.add(small, chroma).reshape(len(differences), -1, width)
