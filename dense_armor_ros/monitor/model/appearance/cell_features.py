"""Describes each cell of a picture by how it differs from keyframes and from the last moments."""

from functools import lru_cache

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.colours import colour_bins
from dense_armor_ros.monitor.model.appearance.log_colour import (
    BLUE_YELLOW,
    CHROMA,
    LUMA,
    NEUTRAL,
    RED_GREEN,
    is_grey,
)
from dense_armor_ros.monitor.model.appearance.references import COUNT
from dense_armor_ros.monitor.model.appearance.residuals import match_light, residuals
from dense_armor_ros.vision.shrink import half

_LIMB = np.ones((5, 5), np.uint8)  # cells: a top-hat of this size picks out arms, legs and small things
_FAINT_LEVELS = 3  # differences are compressed above this
_COMPRESSED = np.rint(255 * np.log1p(np.arange(256) / _FAINT_LEVELS) / np.log1p(255 / _FAINT_LEVELS))
_COMPRESSED = _COMPRESSED.astype(np.uint8)
_BORDER_CELLS = 8  # further than this from the border, the distance no longer matters


def cell_planes(stack: np.ndarray, rarity: np.ndarray, motion: list[np.ndarray]) -> np.ndarray:
    """uint8 (planes, rows, columns) at GRID_SIZE.

    `stack` holds packed pictures, and is changed: the references, the earlier picture, one or more
    previous ones, and the present one. `motion` holds uint8 planes to add.
    """
    offsets, picture, earlier = match_light(stack), stack[-1], COUNT
    beyond, edges = residuals(stack)
    differs = np.maximum(stack, picture) - np.minimum(stack, picture)
    lumas, luma_edges = stack[LUMA], edges[LUMA]
    detailed = np.concatenate([lumas[-1], lumas[0], lumas[earlier]])
    in_colour = np.array(
        [
            beyond[:COUNT].min(axis=0),
            differs[:COUNT].min(axis=0),
            cv2.addWeighted(differs[0], 0.5, differs[1], 0.5, 0),
            cv2.subtract(edges[-1], edges[:COUNT].max(axis=0)),
            beyond[earlier],
            cv2.subtract(edges[-1], edges[earlier]),
            edges[-1],
        ]
    )
    in_luma = [
        cv2.subtract(luma_edges[:COUNT].min(axis=0), luma_edges[-1]),
        lumas[:COUNT].max(axis=0) - lumas[:COUNT].min(axis=0),
        cv2.subtract(luma_edges[earlier], luma_edges[-1]),
        luma_edges[0],
        luma_edges[earlier],
        cv2.absdiff(detailed, cv2.blur(detailed, (3, 3))),
        *differs[earlier:-1][LUMA],
    ]
    fine = half(cv2.LUT(np.concatenate([*in_colour[LUMA], *in_luma]), _COMPRESSED))
    luma, *others = half(detailed).reshape(3, -1, fine.shape[1])
    chroma = in_colour[CHROMA].reshape(-1, 2, luma.shape[1])
    hats = [cv2.morphologyEx(luma, kind, _LIMB) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)]
    coarse = cv2.LUT(np.concatenate([cv2.add(chroma[:, 0], chroma[:, 1]), *hats, *motion]), _COMPRESSED)
    light = np.sort(offsets[:COUNT], axis=0)[COUNT // 2].tolist()
    colour = [
        cv2.subtract(plane, float(offset))  # type: ignore[call-overload]
        for plane, offset in zip((luma, picture[RED_GREEN], picture[BLUE_YELLOW]), light, strict=True)
    ]
    signed = [cv2.addWeighted(luma, 1, other, -1, NEUTRAL) for other in others]
    rare = np.zeros_like(luma) if is_grey(picture) else rarity.take(colour_bins(*colour))
    return np.concatenate([fine, coarse, *colour, *signed, rare]).reshape(-1, *luma.shape)


def with_context(planes: np.ndarray, windows: tuple[int, ...]) -> np.ndarray:
    """uint8 (cells, features) of (rows, columns, planes).

    A cell's features are its own planes, their means in each of `windows` and over all cells, and its place.
    """
    flat = planes.reshape(-1, planes.shape[2])
    means = [cv2.blur(planes, (size, size)).reshape(flat.shape) for size in windows]
    whole = cv2.reduce(flat, 0, cv2.REDUCE_AVG).repeat(len(flat), axis=0)
    return np.concatenate([flat, *means, whole, _places(*planes.shape[:2])], axis=1)


@lru_cache
def _places(rows: int, columns: int) -> np.ndarray:
    y, x = np.indices((rows, columns)).reshape(2, -1)
    border = np.minimum(np.minimum(x, columns - 1 - x), np.minimum(y, rows - 1 - y))
    return np.column_stack([x, y, np.minimum(border, _BORDER_CELLS)]).astype(np.uint8)
