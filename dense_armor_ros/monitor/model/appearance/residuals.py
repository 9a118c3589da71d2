"""Differences between packed pictures that light and a pixel's shift leave alone."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.log_colour import (
    BLUE_YELLOW,
    CHROMA,
    GRID_SIZE,
    LUMA,
    NEUTRAL,
    PACKED_SHAPE,
    RED_GREEN,
    is_grey,
)
from dense_armor_ros.vision.shrink import half

_MOST_OFFSET = np.array([100, 35, 45], np.int16)  # log levels: beyond these it is no longer the light
_DARKEST, _BRIGHTEST = np.array([0, 255], np.int16)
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
    matched = stack.astype(np.int16)
    probes = matched.reshape(len(stack), -1).take(_PROBES, axis=1)
    offsets = np.sort(probes[-1] - probes)[..., _PROBES.shape[1] // 2]
    offsets = np.minimum(np.maximum(offsets, -_MOST_OFFSET), _MOST_OFFSET)
    matched[LUMA] += offsets[:, :1, None]
    matched[CHROMA] += offsets[:, None, 1:].repeat(GRID_SIZE[0], axis=2)
    stack[:] = matched.clip(_DARKEST, _BRIGHTEST, out=matched)
    return offsets


def residuals(stack: np.ndarray) -> Residuals:
    """Of the last of these packed pictures against each."""
    flat = stack.reshape(-1, PACKED_SHAPE[1])
    low = cv2.erode(flat, _NEIGHBOURHOOD).reshape(stack.shape)
    high = cv2.dilate(flat, _NEIGHBOURHOOD).reshape(stack.shape)
    beyond = np.maximum(low, stack[-1])
    beyond -= np.minimum(high, stack[-1])
    return Residuals(beyond, high - low)


def by_cell(differences: np.ndarray) -> np.ndarray:
    """uint8 (pictures, rows, columns) at GRID_SIZE: the sum of a stack's three colours."""
    luma = differences[LUMA].reshape(-1, PACKED_SHAPE[1])
    width = GRID_SIZE[0]
    chroma = cv2.add(differences[RED_GREEN].reshape(-1, width), differences[BLUE_YELLOW].reshape(-1, width))
    return cv2.add(half(luma), chroma).reshape(len(differences), -1, width)
