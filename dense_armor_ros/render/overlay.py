"""Draw masks, flow, tracks and words over a frame."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image, to_dtype, to_rgb
from dense_armor_ros.render.lettering import WHITE, Color, banner, line_width, tag
from dense_armor_ros.vision.tracking.track import Track

_FLOW_COLUMNS = 24
_LEAST_ARROW = 1 / 160  # of the picture's width; shorter ones are noise
_FLOW, _TRACK, _LONG_AXIS, _SHORT_AXIS = (90, 230, 255), (255, 214, 60), (90, 255, 120), (130, 160, 255)


class Overlay:
    """Draws results on an RGB copy of a frame. Masks and flow of any size are stretched over it.

    `flow_gain` is the length of an arrow, in frames of motion.

    >>> mask = np.zeros((6, 8), np.uint8)
    >>> mask[2:, :4] = 255
    >>> picture = Overlay(opacity=0.5).draw(np.zeros((120, 160), np.uint8), mask=mask)
    >>> picture[90, 40].tolist(), picture[90, 120].tolist()
    ([128, 25, 25], [0, 0, 0])
    """

    def __init__(
        self, mask_color: Color = (255, 50, 50), opacity: float = 0.35, flow_gain: float = 4.0
    ) -> None:
        self.mask_color, self.opacity, self.flow_gain = mask_color, opacity, flow_gain

    def draw(
        self,
        x: Any,
        mask: np.ndarray | None = None,
        tracks: Iterable[Track] = (),
        flow: np.ndarray | Mapping[str, np.ndarray] | None = None,
        text: str = "",
        tracks_size: tuple[int, int] | None = None,
    ) -> np.ndarray:
        """`flow` is (h, w, 2) or a `DenseFlow` reading. `tracks_size` is that of the tracker's frames."""
        image = as_image(x, finite=False)
        if image is None:
            raise InputError("there is no picture to draw on. Give an array of (height, width[, channels]).")
        picture = to_rgb(to_dtype(image, np.uint8))
        if np.may_share_memory(picture, image):
            picture = picture.copy()
        if flow is not None:
            self._draw_flow(picture, np.dstack([flow["u"], flow["v"]]) if isinstance(flow, Mapping) else flow)
        if mask is not None and mask.size:
            self.draw_mask(picture, mask)
        for track in tracks:
            _draw_track(picture, track, tracks_size or picture.shape[1::-1])
        if text:
            banner(picture, text)
        return picture

    def draw_mask(self, picture: np.ndarray, mask: np.ndarray) -> None:
        """Tint and outline the mask on an RGB picture, in place."""
        inside: np.ndarray = (mask > 0).view(np.uint8)
        left, top, width, height = cv2.boundingRect(inside)
        if not width:
            return
        # Only the mask's box is worked on, with a margin of one of its pixels for the outline.
        left, top, right, bottom = max(left - 1, 0), max(top - 1, 0), left + width + 1, top + height + 1
        across, down = picture.shape[1] / mask.shape[1], picture.shape[0] / mask.shape[0]
        region = picture[
            int(top * down) : math.ceil(bottom * down), int(left * across) : math.ceil(right * across)
        ]
        inside = inside[top:bottom, left:right]
        if inside.shape != region.shape[:2]:  # interpolated, so that a small mask has no stairs
            inside = cv2.resize(inside, region.shape[1::-1], interpolation=cv2.INTER_LINEAR_EXACT)
        solid = _solid(picture.shape, tuple(self.mask_color))[: region.shape[0], : region.shape[1]]
        cv2.copyTo(cv2.addWeighted(solid, self.opacity, region, 1 - self.opacity, 0), inside, region)
        core = cv2.erode(inside, np.ones((2 * line_width(picture) + 1,) * 2, np.uint8))
        cv2.copyTo(solid, inside - core, region)

    def _draw_flow(self, picture: np.ndarray, flow: np.ndarray) -> None:
        if not flow.size:
            return
        step = max(1, round(flow.shape[1] / _FLOW_COLUMNS))
        rows, columns = np.mgrid[step // 2 : flow.shape[0] : step, step // 2 : flow.shape[1] : step]
        scale = np.divide(picture.shape[1::-1], flow.shape[1::-1])
        # As complex numbers, a turn is a product.
        tails = (np.dstack([columns, rows]) + 0.5) * scale @ (1, 1j)
        arrows = flow[rows, columns] * scale * self.flow_gain @ (1, 1j)
        shown = (abs(arrows) > _LEAST_ARROW * picture.shape[1]) & (abs(arrows) < picture.shape[1])
        tails, arrows = tails[shown, None], arrows[shown, None]
        barbs = 0.3 * np.minimum(1, 0.04 * picture.shape[1] / abs(arrows)) * (0, 0, -1 + 0.6j, 0, -1 - 0.6j)
        points = tails + arrows * (barbs + np.array([0, 1, 1, 1, 1]))
        lines = np.dstack([points.real, points.imag]).round().astype(np.int32)
        cv2.polylines(picture, list(lines), False, _FLOW, max(1, line_width(picture) // 2), cv2.LINE_AA)


@lru_cache(maxsize=2)
def _solid(shape: tuple[int, ...], color: Color) -> np.ndarray:
    return np.full(shape, color, np.uint8)


def _draw_track(picture: np.ndarray, track: Track, size: tuple[int, ...]) -> None:
    across, down = picture.shape[1] / size[0], picture.shape[0] / size[1]

    def pixel(x: float, y: float) -> tuple[int, int]:
        return round(x * across), round(y * down)

    (left, top, width, height), (x, y) = track.box, track.center
    corner, centre, thickness = pixel(left, top), pixel(x, y), line_width(picture)
    cv2.rectangle(picture, corner, pixel(left + width, top + height), _TRACK, max(1, thickness // 2))
    for (dx, dy), color in zip(track.axes, (_LONG_AXIS, _SHORT_AXIS), strict=True):
        cv2.line(picture, centre, pixel(x + dx, y + dy), color, thickness, cv2.LINE_AA)
    cv2.circle(picture, centre, thickness + 1, WHITE, cv2.FILLED, cv2.LINE_AA)
    tag(picture, str(track.id), corner, _TRACK)
