"""The camera's own motion between two pictures, and what moves apart from it."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.log_colour import GRID_SIZE, LUMA, PICTURE_SIZE
from dense_armor_ros.vision.motion.dense_flow import DenseFlow
from dense_armor_ros.vision.shrink import half

_OUTLIER_PX = (2.0, 0.7, 0.3)  # the scale of each round's weights
_FULL_TEXTURE = 30  # log levels: a point with more contrast than this is trusted no further
_MOST_STRETCH = 0.4  # of the view between two frames: more is a failure of the flow
_FLOW = DenseFlow(max_side=GRID_SIZE[0])  # finer flow finds no more intruders
_Y, _X = np.indices(GRID_SIZE[::-1], np.float32) * 2 + 0.5
_CELLS = np.stack([_X, _Y, np.ones_like(_X)], axis=-1)
_ALL, _FITTED = _CELLS.reshape(-1, 3), _CELLS[1::3, 1::3].reshape(-1, 3)
_CENTRE = np.array(PICTURE_SIZE, np.float32) / 2
_IDENTITY = np.eye(3)
_PATCH = np.ones((7, 7), np.uint8)


class Egomotion(NamedTuple):
    matrix: np.ndarray  # 3x3 affine: where each pixel of the new picture lay in the old one
    speed: np.ndarray  # per cell, in pixels
    apart: np.ndarray  # per cell: pixels by which the flow differs from `matrix`


def egomotion(picture: np.ndarray, old: np.ndarray) -> Egomotion:
    """Of two packed pictures: the affine motion that most of the texture agrees on."""
    flow = half(_FLOW.between(picture[LUMA], old[LUMA]))
    texture = cv2.morphologyEx(picture[LUMA], cv2.MORPH_GRADIENT, _PATCH)[3::6, 3::6]
    vectors, trust = (
        flow[1::3, 1::3].reshape(-1, 2),
        np.minimum(texture, _FULL_TEXTURE).ravel() + np.float32(1),
    )
    predicted = np.partition(vectors, len(vectors) // 2, axis=0)[len(vectors) // 2]
    for scale in _OUTLIER_PX:
        error = _lengths(vectors - predicted)
        weighted = _FITTED.T * (trust / (scale + error * error / scale))
        fit = cv2.solve(weighted @ _FITTED, weighted @ vectors)[1]
        predicted = _FITTED @ fit
    matrix = _IDENTITY.copy()
    if cv2.norm(fit[:2], cv2.NORM_INF) < _MOST_STRETCH:
        matrix[:2] += fit.T
    return Egomotion(matrix, _lengths(flow), _lengths(flow - (_ALL @ fit).reshape(flow.shape)))


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.abs(vectors.view(np.complex64)[..., 0])


def warped(picture: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """An old picture as the camera would see it now."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix[:2], PICTURE_SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def outside(matrix: np.ndarray) -> np.ndarray:
    """Per cell: by how many pixels it lay beyond the old picture's border."""
    x, y = np.abs(matrix[:2].astype(np.float32) @ _ALL.T - _CENTRE[:, None]) - _CENTRE[:, None]
    return np.maximum(np.maximum(x, y), 0).reshape(_X.shape)
