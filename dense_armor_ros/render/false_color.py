"""Depth and thermal pictures in colour, with a legend."""

import math

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.vision.quality.normalizer import FrameNormalizer, Limits, Stretch, valid_pixels

_COLORMAPS = {"turbo": cv2.COLORMAP_TURBO, "inferno": cv2.COLORMAP_INFERNO, "viridis": cv2.COLORMAP_VIRIDIS}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


class FalseColor(FrameNormalizer):
    """An RGB uint8 picture of the frame's size. Invalid pixels are black.

    The colours span `limits`, in the frame's own unit; without them they follow the 1st and 99th
    percentiles smoothly. The legend stands at the right edge of pictures of at least 96x64.

    >>> depth = np.array([[0.5, 4.0], [np.nan, 2.0]], np.float32)
    >>> FalseColor(limits=(0.5, 4.0)).transform_one(depth)[:, 0].tolist()
    [[48, 18, 59], [0, 0, 0]]
    """

    def __init__(
        self, colormap: str = "turbo", limits: Limits | None = None, unit: str = "", legend: bool = True
    ) -> None:
        if colormap not in _COLORMAPS:
            raise InputError(f"unknown colormap {colormap!r}: choose one of {', '.join(_COLORMAPS)}")
        if limits is not None and not -math.inf < limits[0] < limits[1] < math.inf:
            raise InputError(f"the limits are {limits}: give two finite numbers, the lower first")
        super().__init__(smoothing=0.9)
        self.limits, self.unit, self.legend = limits, unit, legend
        ramp = np.linspace(-1, 255, 256).clip(0).round().astype(np.uint8)[:, None]
        self._colors = cv2.applyColorMap(ramp, _COLORMAPS[colormap])[:, :, ::-1].copy()
        self._colors[0] = 0  # kept for invalid pixels

    def _compute(self, image: np.ndarray, t: float | None) -> Stretch:
        gray = to_gray(image)
        return Stretch(gray, self.limits or self._limits(gray))

    def _output(self, work: Stretch) -> np.ndarray:
        index = cv2.convertScaleAbs(super()._output(work), alpha=254, beta=1)
        index *= valid_pixels(work.image)
        picture = cv2.applyColorMap(index, self._colors)
        if self.legend and work.limits and picture.shape[0] >= 64 and picture.shape[1] >= 96:
            self._draw_legend(picture, work.limits)
        return picture

    def _draw_legend(self, picture: np.ndarray, limits: Limits) -> None:
        height, width = picture.shape[:2]
        margin = max(4, min(height, width) // 40)
        top, bottom, left, right = height // 4, 3 * height // 4, width - 2 * margin, width - margin
        picture[top - 1 : bottom + 1, left - 1 : right + 1] = 255
        picture[top:bottom, left:right] = cv2.resize(self._colors[:0:-1], (margin, bottom - top))
        scale, weight = max(0.3, margin / 26), max(1, margin // 12)
        # Enough digits to tell the limits apart, as with 300.1 and 300.4 kelvin.
        decimals = min(max(0, 1 - math.floor(math.log10(limits[1] - limits[0] or 1))), 6)
        for value, y in zip(limits, (bottom, top), strict=True):
            text = f"{value:.{decimals}f} {self.unit}".strip()
            (text_width, text_height), _ = cv2.getTextSize(text, _FONT, scale, weight)
            x, y = left - 4 - text_width, y + text_height // 2
            cv2.rectangle(picture, (x - 2, y - text_height - 1), (left - 3, y + 2), (0, 0, 0), cv2.FILLED)
            cv2.putText(picture, text, (x, y), _FONT, scale, (255, 255, 255), weight, cv2.LINE_AA)

    def _blank(self) -> np.ndarray:
        return np.zeros((*(self.shape_ or (0, 0))[:2], 3), np.uint8)
